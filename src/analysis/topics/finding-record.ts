import type { ContentKind, Frequency } from '../../model/contents.ts';
import type { Basis, ShareKind, Topic, Vectorizer, Verdict } from '../../model/finding.ts';
import type { FixSummary } from '../../model/fix.ts';
import {
  EMPTY_STRING,
  type HotnessId,
  type LocationId,
  NO_HOTNESS,
  NO_LOCATION,
  type Row,
  type StringId,
} from '../../model/ids.ts';
import type { FrameId } from '../../model/machine-code.ts';
import type { CompileSettings } from '../advice/facts/build-settings.ts';
import type { Site } from '../program/site.ts';

/** Reasons that no single remark states. Each is shown as a reason's `name`. */
export const NOTES = [
  null,
  'Deferred',
  'DeferredCall',
  'NoRemark',
  'Undecoded',
  'IndirectCall',
  'CallRemoved',
  'OnlyCall',
  'Recursive',
  'Scalarized',
  'CopyRemoved',
] as const;
export type Note = (typeof NOTES)[number];

/** One thing that keeps a loop scalar. */
export interface Obstacle {
  /** Its id in the catalogue; null for a remark that the catalogue does not know. */
  cause: string | null;
  /** The name of the remark that reports it or, where only the code shows it, the cause's own. */
  name: string;
  at: LocationId;
  /** What is particular to this loop, such as the two accesses of a dependence. Without a cause, the compiler's words. */
  detail: string;
  /** The functions that it is about, with EMPTY_STRING for an indirect call. A report keeps the first. */
  callees: StringId[];
  /** The remarks that report it. A report keeps none. */
  rows: Row[];
}

export interface ContentRecord {
  kind: ContentKind;
  location: LocationId;
  callee: StringId;
  mnemonic: StringId;
  when: Frequency;
  frame: FrameId;
}

/** A finding as numbers and ids. `describeFinding` makes its texts, for the few that are shown. */
export interface FindingRecord {
  readonly topic: Topic;
  readonly verdict: Verdict;
  basis: Basis;
  /** The loop or call that it judges. Null in a report, and for the other topics. */
  site: Site | null;
  /** In the user's code wherever the evidence leads there. */
  readonly location: LocationId;
  /** The function in whose text the location lies, rather than one that it was inlined into. */
  symbol: StringId;
  /** Where that function starts, if known. */
  definition: LocationId;
  /** The target of a call, of the call that is in the way of a loop or a load, or of the one that replaced a loop. */
  callee: StringId;
  /** Where that is defined or, with line 0, declared. */
  calleeAt: LocationId;
  /** The machine instructions of a callee that was not inlined; 0 if unknown. */
  calleeSize: number;
  /** The library function, called at `location`, that holds a loop. */
  within: StringId;
  hotness: HotnessId;
  /** Null without a profile. */
  share: number | null;
  shareKind: ShareKind;
  isUser: boolean;
  /** The time that it could save, measured or estimated. What has 0 does not rank. */
  score: number;
  /** How many loops it is known to be in; a loop counts itself. */
  depth: number;
  /** Copies of a loop or call; loads of a memory finding; spills and reloads, or bytes of a stack frame. */
  count: number;
  /** How many of the copies were vectorized or inlined. */
  optimized: number;
  /** Where the copies differ, some of the functions that hold each kind. */
  copies: readonly { function: StringId; optimized: boolean }[];
  /** Of a vectorized loop's widest copy; 0 if unknown. */
  lanes: number;
  vectorizedBy: Vectorizer;
  /** Reads a loop's contents from the machine code, which is left until they are wanted. Use `contentsOf`. */
  readContents: (() => readonly ContentRecord[]) | null;
  /** Why a loop stays scalar, main cause first. They stand in for its `reasons` wherever those are shown. */
  obstacles: readonly Obstacle[];
  /** The remarks that say why, main cause first. */
  reasons: readonly Row[];
  /** The remarks that tell what became of the copies. */
  outcomes: readonly Row[];
  /** Comes before `reasons`. */
  note: Note;
  noteAt: LocationId;
  /** Null in a report: flags can hold secrets. */
  unit: CompileSettings | null;
  /** In a report, the ids of its fixes. Otherwise empty: `adviceOf` works them out on demand. */
  fixes: readonly string[];
  /** Likewise only in a report. */
  provenFixes: readonly FixSummary[];
  /** The two halves of its id. */
  idHigh: number;
  idLow: number;
}

export const NO_ROWS: readonly Row[] = [];
const NO_COPIES: FindingRecord['copies'] = [];
const NO_OBSTACLES: readonly Obstacle[] = [];
const NO_CONTENTS: readonly ContentRecord[] = [];
const NO_FIXES: readonly never[] = [];

export function newRecord(topic: Topic, verdict: Verdict, location: LocationId, symbol: StringId): FindingRecord {
  return {
    topic,
    verdict,
    basis: 'remarks',
    site: null,
    location,
    symbol,
    definition: NO_LOCATION,
    callee: EMPTY_STRING,
    calleeAt: NO_LOCATION,
    calleeSize: 0,
    within: EMPTY_STRING,
    hotness: NO_HOTNESS,
    share: null,
    shareKind: 'own',
    isUser: true,
    score: 0,
    depth: 0,
    count: 1,
    optimized: 0,
    copies: NO_COPIES,
    lanes: 0,
    vectorizedBy: null,
    readContents: null,
    obstacles: NO_OBSTACLES,
    reasons: NO_ROWS,
    outcomes: NO_ROWS,
    note: null,
    noteAt: NO_LOCATION,
    unit: null,
    fixes: NO_FIXES,
    provenFixes: NO_FIXES,
    idHigh: 0,
    idLow: 0,
  };
}

/** What a loop contains, and what was hoisted from it. */
export const contentsOf = ({ readContents }: FindingRecord): readonly ContentRecord[] =>
  readContents?.() ?? NO_CONTENTS;

const hex = (half: number): string => (half >>> 0).toString(16).padStart(8, '0');

export const idOf = ({ idHigh, idLow }: FindingRecord): string => hex(idHigh) + hex(idLow);
