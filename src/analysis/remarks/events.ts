import type { Ids, Row, TypeId } from '../../model/ids.ts';
import { asIds } from '../../model/ids.ts';
import type { Pools } from '../../model/pools.ts';
import type { Kind } from '../../model/remark.ts';
import type { RemarkTable } from '../../model/remark-table.ts';
import { isFromGcc } from './arguments.ts';

/** The events that remarks report, whatever each compiler and version calls them. */
export const EventKind = {
  None: 0,
  Inlined: 1,
  NotInlined: 2,
  NoDefinition: 3,
  Vectorized: 4,
  /** Ends the vectorizer's account of a loop that stays scalar, and gives no reason. */
  LeftScalar: 5,
  /** Ends it too, and is the reason. */
  Declined: 6,
  LoopReason: 7,
  FailedRequest: 8,
  FullyUnrolled: 9,
  PartlyUnrolled: 10,
  LoopDeleted: 11,
  LoopIdiom: 12,
  LoadClobbered: 13,
  LoadNotHoisted: 14,
  LoadOptimized: 15,
  LoopSpills: 16,
  StackSize: 17,
  /** Shows that its function reached the code generator. */
  Emitted: 18,
  /** Shows that the pipeline went past the point where a build with LTO stops. */
  LatePass: 19,
  GccLoop: 20,
  GccLoopGone: 21,
  /** The SLP vectorizer packed statements into vector instructions. */
  Packed: 22,
} as const;
export type EventKind = (typeof EventKind)[keyof typeof EventKind];
const KIND_COUNT = Object.keys(EventKind).length;

/** These do not decide anything: the verdict on interleaving, and a note that follows a success. */
const VECTORIZER_ASIDES = /^(Interleaving\w+|VectorMixedPrecision|ScalableVF\w+|Scalable\w+Disabled)$/;

function vectorizerEvent(kind: Kind, name: string): EventKind {
  if (kind === 'passed') return name === 'Vectorized' ? EventKind.Vectorized : EventKind.LeftScalar;
  if (name === 'MissedDetails') return EventKind.LeftScalar;
  if (VECTORIZER_ASIDES.test(name)) return EventKind.LatePass;
  return kind === 'missed' || name === 'AllDisabled' ? EventKind.Declined : EventKind.LoopReason;
}

const BY_NAME: Record<string, EventKind | undefined> = {
  'loop-unroll FullyUnrolled': EventKind.FullyUnrolled,
  'loop-unroll PartialUnrolled': EventKind.PartlyUnrolled,
  'loop-delete Invariant': EventKind.LoopDeleted,
  'transform-warning FailedRequestedVectorization': EventKind.FailedRequest,
  'sil-inliner sil.Inlined': EventKind.Inlined,
  'sil-inliner sil.NoInlinedCost': EventKind.NotInlined,
  'gvn LoadClobbered': EventKind.LoadClobbered,
  'gvn LoadElim': EventKind.LoadOptimized,
  'gvn LoadPRE': EventKind.LoadOptimized,
  'licm Hoisted': EventKind.LoadOptimized,
  'licm PromoteLoopAccessesToScalar': EventKind.LoadOptimized,
  'licm LoadWithLoopInvariantAddressInvalidated': EventKind.LoadNotHoisted,
  'regalloc LoopSpillReloadCopies': EventKind.LoopSpills,
  'prologepilog StackSize': EventKind.StackSize,
  'prolog-epilog StackSize': EventKind.StackSize,
  'asm-printer InstructionCount': EventKind.Emitted,
};

function eventOf(pools: Pools, type: TypeId): EventKind {
  const kind = pools.kindOf(type);
  const pass = pools.text(pools.passOf(type));
  const name = pools.text(pools.nameOf(type));
  // A pragma makes the vectorizer file its reasons under no pass.
  if (pass === 'loop-vectorize' || pass === '') return vectorizerEvent(kind, name);
  if (pass === 'inline' && /^[A-Z]/.test(name)) {
    if (kind === 'passed') return EventKind.Inlined;
    if (kind === 'missed') return name === 'NoDefinition' ? EventKind.NoDefinition : EventKind.NotInlined;
  }
  if (pass === 'inline' || pass === 'einline') {
    if (kind === 'passed') return EventKind.Inlined;
    // GCC's other misses are followed by this one, or by a success.
    return pass === 'inline' && name === 'report_inline_failed_reason' ? EventKind.NotInlined : EventKind.None;
  }
  if (pass === 'vect') return EventKind.GccLoop;
  if (kind === 'passed' && /^(cunrolli?|ldist)$/.test(pass)) return EventKind.GccLoopGone;
  if (pass === 'loop-idiom' && kind === 'passed') return EventKind.LoopIdiom;
  if (kind === 'passed' && /^slp(-vectorizer|\d?)$/.test(pass)) return EventKind.Packed;
  if (pass === 'slp-vectorizer') return EventKind.LatePass;
  return BY_NAME[`${pass} ${name}`] ?? EventKind.None;
}

/** A table's rows, sorted by kind in one pass. */
export class EventIndex {
  private readonly byType: Uint8Array;
  private readonly gccTypes: Uint8Array;
  private readonly rows: Int32Array;
  private readonly starts = new Int32Array(KIND_COUNT + 1);

  constructor(private readonly remarks: RemarkTable) {
    const { pools, length } = remarks;
    const byType = Uint8Array.from({ length: pools.types.length }, (_, type) =>
      type === 0 ? EventKind.None : eventOf(pools, type as TypeId),
    );
    this.gccTypes = Uint8Array.from(byType, (_, id) => {
      const [pass, name] = [pools.passOf(id as TypeId), pools.nameOf(id as TypeId)].map((text) => pools.text(text));
      return Number(isFromGcc({ pass, name }));
    });
    const { starts } = this;
    const kinds = new Uint8Array(length);
    for (let row = 0 as Row; row < length; row++) {
      const kind = byType[remarks.type(row)];
      kinds[row] = kind;
      if (kind !== EventKind.None) starts[kind + 1]++;
    }
    for (let kind = 1; kind <= KIND_COUNT; kind++) starts[kind] += starts[kind - 1];
    const next = starts.slice();
    const rows = new Int32Array(starts[KIND_COUNT]);
    for (let row = 0; row < length; row++) if (kinds[row] !== EventKind.None) rows[next[kinds[row]]++] = row;
    this.byType = byType;
    this.rows = rows;
  }

  kindOf(row: Row): EventKind {
    return this.byType[this.remarks.type(row)] as EventKind;
  }

  isFromGcc(row: Row): boolean {
    return this.gccTypes[this.remarks.type(row)] === 1;
  }

  /** The rows of a kind, or of a run of kinds; within each kind, in order of first occurrence. */
  all(first: EventKind, last: EventKind = first): Ids<Row> {
    return asIds(this.rows.subarray(this.starts[first], this.starts[last + 1]));
  }
}
