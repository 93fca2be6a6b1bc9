import type { Build, RemarkSet } from '../../model/build.ts';
import type { ContentKind } from '../../model/contents.ts';
import type { Advice, Topic, Verdict } from '../../model/finding.ts';
import { EMPTY_STRING, type LocationId, type StringId, type TypeId } from '../../model/ids.ts';
import { memo, memoById, memoPerObject } from '../../model/memo.ts';
import type { Pools } from '../../model/pools.ts';
import type { Language } from '../../model/source-file.ts';
import type { SourceFunction } from '../../model/source-index.ts';
import { adviceFor, isMiss } from '../advice/advise.ts';
import { causeLookup } from '../advice/cause-lookup.ts';
import { type BuildSettings, settingsOf } from '../advice/facts/build-settings.ts';
import { type FunctionHead, headAt, wordsIn } from '../advice/facts/function-head.ts';
import { isMadeUp, type LibraryJob, libraryJobOf } from '../advice/facts/library-functions.ts';
import type { LoopFacts } from '../advice/facts/loop-facts.ts';
import { loopFactsAt, type Sources, userFiles, userIndexAt } from '../advice/facts/sources.ts';
import type { Callee, Compiler, Situation } from '../advice/situation.ts';
import { sourceAt } from '../describe.ts';
import { COLD_THRESHOLD } from '../program/library-calls.ts';
import { argumentsOf, isFromGcc, wordsOf } from '../remarks/arguments.ts';
import type { FileIndex } from '../source/source-index.ts';
import { contentsOf, type FindingRecord } from '../topics/finding-record.ts';
import { triedAdviceOf } from './tried-fixes.ts';

// A build has thousands of memory findings, too many to parse the function of each. These read one line, or one body.
const USED_RESULT = /(=|\breturn|\b(if|while)\s*\()[^;]*\w\s*\(/;
const STORE = /(?<![\w.>])(?:(\w+)\[[^;=]*\][\w.]*|\*(\w+)(?:\+\+)?)\s*[-+*/|&^]?=[^=]/;
const C_ARRAY = /\b(?!return|else)\w+[\s*]+\w+\s*\[[^\]]+\]\s*[;=[]|\barray\s*</;
const RUST_ARRAY = /(?<!vec!)\[[^\]]*;[^\]]*\]/;

const libraryOf = memoPerObject(({ remarks, demangle }: RemarkSet) =>
  memo((symbol: StringId) => {
    const text = remarks.pools.text(symbol);
    return { job: libraryJobOf(demangle(text)), isMadeUp: isMadeUp(text) };
  }),
);

const isGccType = memoPerObject((pools: Pools) =>
  memoById((type: TypeId) => isFromGcc({ pass: pools.text(pools.passOf(type)), name: pools.text(pools.nameOf(type)) })),
);

const wordsOfFunctions = memoPerObject((file: FileIndex) =>
  memoPerObject(({ range }: SourceFunction) => {
    const pragmas = file.source.directives.filter(({ start }) => start > range.start && start < range.end);
    return wordsIn([file.code(range), ...pragmas.map((pragma) => file.text(pragma))].join());
  }),
);

const virtualMethods = memoPerObject((set: Sources): Set<string> => {
  const code = userFiles(set, 'c++').map((file) => file.code({ start: 0, end: file.source.code.length }));
  return new Set([...code.join().matchAll(/\bvirtual\b[^;(]*?(\w+)\s*\(/g)].map(([, name]) => name));
});

/** The fixes that fit a finding. This reads the source and the build's flags, so the report's viewer never runs it. */
export function adviceOf(set: RemarkSet & Pick<Build, 'sourceIndex'>, record: FindingRecord): Advice[] {
  const { topic, verdict, callee, shareKind } = record;
  const isLeft = topic === 'loop' && (verdict === 'vectorized' || verdict === 'outer');
  if (!(isMiss(verdict) || isLeft) || shareKind === 'library') return [];
  if (topic !== 'loop' && callee !== EMPTY_STRING && libraryOf(set)(callee).isMadeUp) return [];
  return adviceFor(new RecordSituation(set, record), triedAdviceOf(set, record));
}

class RecordSituation implements Situation {
  readonly topic: Topic;
  readonly verdict: Verdict;
  readonly language: Language;
  readonly compiler: Compiler;
  readonly settings: BuildSettings;
  readonly causes: string[];
  readonly isInLoop: boolean;
  readonly hasMachineCode: boolean;
  private knownCallee?: Callee | null;
  private knownLoop?: LoopFacts;

  constructor(
    private readonly set: Sources,
    private readonly record: FindingRecord,
  ) {
    const { topic, unit, reasons, obstacles, note } = record;
    this.topic = topic;
    this.verdict = record.verdict;
    this.language = (sourceAt(set, record.definition) ?? sourceAt(set, record.location))?.language ?? 'other';
    const first = reasons[0] ?? record.outcomes[0];
    const isGcc = (): boolean => first !== undefined && isGccType(set.remarks.pools)(set.remarks.type(first)) === 1;
    this.compiler = unit?.compiler.family ?? (this.language === 'rust' ? 'rustc' : isGcc() ? 'gcc' : 'clang');
    this.settings = settingsOf(unit);
    const causeOf = causeLookup(set.remarks);
    // Without its obstacles, an outer loop would still have loops in it.
    const inTheWay = record.verdict === 'outer' ? [] : obstacles;
    const ids = topic === 'loop' ? inTheWay.map(({ cause }) => cause) : reasons.map((row) => causeOf(row)?.id);
    this.causes = note === 'IndirectCall' ? ['indirect-call'] : [...new Set(ids)].flatMap((id) => id ?? []);
    this.isInLoop = record.depth > 0;
    this.hasMachineCode = record.basis === 'machine-code';
  }

  has(...causes: string[]): boolean {
    return causes.some((cause) => this.causes.includes(cause));
  }

  callsOnly(causes: string[], ...jobs: (LibraryJob | null)[]): boolean {
    const callees = this.record.obstacles.flatMap(({ cause, callees }) =>
      causes.includes(cause ?? '') ? callees : [],
    );
    return callees.length > 0 && callees.every((callee) => jobs.includes(libraryOf(this.set)(callee).job));
  }

  contains(wanted: ContentKind): boolean {
    return contentsOf(this.record).some(
      ({ kind, when }) => kind === wanted && (when === 'always' || when === 'conditional'),
    );
  }

  private headAt(location: LocationId): FunctionHead {
    return headAt(userIndexAt(this.set, location), this.set.remarks.pools.lineAt(location));
  }

  get caller(): FunctionHead {
    return this.headAt(this.record.location);
  }

  get usesResult(): boolean {
    return USED_RESULT.test(this.line);
  }

  get storedPointer(): string {
    const [, indexed, pointed] = STORE.exec(this.line) ?? [];
    return indexed ?? pointed ?? '';
  }

  private get line(): string {
    const file = userIndexAt(this.set, this.record.location);
    return file?.code(file.lineRange(this.set.remarks.pools.lineAt(this.record.location))) ?? '';
  }

  get declaresArray(): boolean {
    const file = userIndexAt(this.set, this.record.location);
    const body = file?.functionAt(this.set.remarks.pools.lineAt(this.record.location), 0)?.body;
    return Boolean(file && body && (this.language === 'rust' ? RUST_ARRAY : C_ARRAY).test(file.code(body)));
  }

  functionMentions(...words: string[]): boolean {
    const { location } = this.record;
    const file = userIndexAt(this.set, location);
    const holder = file?.functionAt(this.set.remarks.pools.lineAt(location), 0);
    return Boolean(file && holder && words.some((word) => wordsOfFunctions(file)(holder).has(word)));
  }

  get loop(): LoopFacts {
    this.knownLoop ??= loopFactsAt(this.set, this.record);
    return this.knownLoop;
  }

  get callee(): Callee | null {
    if (this.knownCallee === undefined)
      this.knownCallee = this.record.callee === EMPTY_STRING ? null : this.readCallee();
    return this.knownCallee;
  }

  private readCallee(): Callee {
    const { set, record, language } = this;
    const { callee, calleeAt, calleeSize, reasons, unit, topic } = record;
    const args = argumentsOf(set.remarks);
    const miss = topic === 'call' ? reasons[0] : undefined;
    const { job, isMadeUp } = libraryOf(set)(callee);
    const home = set.remarks.pools.lineAt(calleeAt) === 0 ? undefined : sourceAt(set, calleeAt);
    // A capture has code for each of the user's functions that another crate can call.
    const isElsewhere = home
      ? home.owner !== 'user'
      : unit !== null && language === 'rust' && topic === 'call' && calleeSize === 0;
    const isUnlikely =
      miss !== undefined && this.compiler === 'gcc' && /call is (cold|unlikely)/.test(wordsOf(set.remarks, miss).text);
    const readHead = (): FunctionHead => this.headAt(calleeAt);
    return {
      job,
      isForeign: job !== null || isMadeUp || isElsewhere,
      size: calleeSize,
      cost: (miss !== undefined && args.number(miss, args.Cost)) || 0,
      isCalledRarely: isUnlikely || (miss !== undefined && args.number(miss, args.Threshold) < COLD_THRESHOLD),
      get head() {
        return readHead();
      },
    };
  }

  get dispatch(): Situation['dispatch'] {
    const { set, record, language } = this;
    const call = record.obstacles.find(({ callees }) => callees.includes(EMPTY_STRING));
    if (language === 'c' || (!call && record.note !== 'IndirectCall')) return null;
    const at = call?.at || record.location;
    const { pools } = set.remarks;
    const name = userIndexAt(set, at)?.callAt(pools.lineAt(at), pools.columnAt(at))?.callee ?? '';
    const { words } = this.headAt(at);
    if (language === 'rust') return words.has('dyn') || words.has(name) ? 'parameter' : null;
    return virtualMethods(set).has(name) ? 'virtual' : words.has(name) ? 'parameter' : null;
  }
}
