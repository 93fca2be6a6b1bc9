import type { ContentKind } from '../../model/contents.ts';
import type { Advice, Topic, Verdict } from '../../model/finding.ts';
import { EMPTY_STRING, type LocationId, NO_LOCATION, type Row, type StringId, type TypeId } from '../../model/ids.ts';
import { memo, memoById, memoPerObject } from '../../model/memo.ts';
import type { Language } from '../../model/source-file.ts';
import type { SourceFunction } from '../../model/source-index.ts';
import { fixIdsFor, isMiss } from '../advice/advise.ts';
import type { Cause } from '../advice/catalogue.ts';
import { causeLookup } from '../advice/cause-lookup.ts';
import { type BuildSettings, settingsOf } from '../advice/facts/build-settings.ts';
import { type FunctionHead, headAt, wordsIn } from '../advice/facts/function-head.ts';
import { isMadeUp, type LibraryJob, libraryJobOf } from '../advice/facts/library-functions.ts';
import type { LoopFacts } from '../advice/facts/loop-facts.ts';
import { loopFactsAt, type Sources, userFiles, userIndexAt } from '../advice/facts/sources.ts';
import { adviceOfFix } from '../advice/fixes.ts';
import type { Callee, Compiler, Situation } from '../advice/situation.ts';
import { sourceAt } from '../describe.ts';
import { ownershipOf } from '../ownership.ts';
import { COLD_THRESHOLD } from '../program/library-calls.ts';
import { type Arguments, argumentsOf, isFromGcc, wordsOf } from '../remarks/arguments.ts';
import type { FileIndex } from '../source/source-index.ts';
import { contentsOf, type FindingRecord } from '../topics/finding-record.ts';
import { triedAdviceOf } from './tried-fixes.ts';

// A build has thousands of memory findings, too many to parse the function of each. These read one line, or one body.
const USED_RESULT = /(=|\breturn|\b(if|while)\s*\()[^;]*\w\s*\(/;
const STORE = /(?<![\w.>])(?:(\w+)\[[^;=]*\][\w.]*|\*(\w+)(?:\+\+)?)\s*[-+*/|&^]?=[^=]/;
const C_ARRAY = /\b(?!return|else)\w+[\s*]+\w+\s*\[[^\]]+\]\s*[;=[]|\barray\s*</;
const RUST_ARRAY = /(?<!vec!)\[[^\]]*;[^\]]*\]/;

/** What all findings of a build share, each part worked out once. */
class BuildFacts {
  readonly args: Arguments;
  readonly causeOf: (row: Row) => Cause | null;

  constructor(readonly set: Sources) {
    this.args = argumentsOf(set.remarks);
    this.causeOf = causeLookup(set.remarks);
  }

  readonly jobOf = memo((symbol: StringId) => libraryJobOf(this.set.demangle(this.set.remarks.pools.text(symbol))));
  readonly isMadeUp = memoById((symbol: StringId) => isMadeUp(this.set.remarks.pools.text(symbol)));

  readonly isGccType = memoById((type: TypeId) => {
    const { pools } = this.set.remarks;
    return isFromGcc({ pass: pools.text(pools.passOf(type)), name: pools.text(pools.nameOf(type)) });
  });

  readonly headAt = memo((location: LocationId) =>
    headAt(userIndexAt(this.set, location), this.set.remarks.pools.lineAt(location)),
  );
}

const factsOf = memoPerObject((set: Sources) => new BuildFacts(set));

const wordsOfFunctions = memoPerObject((file: FileIndex) =>
  memoPerObject(({ range }: SourceFunction) => {
    const pragmas = file.source.directives.filter(({ start }) => start > range.start && start < range.end);
    return wordsIn([file.code(range), ...pragmas.map((pragma) => file.text(pragma))].join());
  }),
);

const virtualMethods = memoPerObject((set: Sources): Set<string> => {
  const code = userFiles(set, 'c++').map((file) => file.source.code);
  return new Set([...code.join().matchAll(/\bvirtual\b[^;(]*?(\w+)\s*\(/g)].map(([, name]) => name));
});

const NO_FIXES: readonly string[] = [];

/** The ids of the fixes that fit a finding. This reads the source and the build's flags, so the report's viewer never runs it. */
export function fixIdsOf(set: Sources, record: FindingRecord): readonly string[] {
  const { topic, verdict, callee, shareKind } = record;
  const isLeft = topic === 'loop' && (verdict === 'vectorized' || verdict === 'outer');
  if (!(isMiss(verdict) || isLeft) || shareKind === 'library') return NO_FIXES;
  const facts = factsOf(set);
  if (topic !== 'loop' && callee !== EMPTY_STRING && facts.isMadeUp(callee)) return NO_FIXES;
  return fixIdsFor(new RecordSituation(facts, record), triedAdviceOf(set, record));
}

export const adviceOf = (set: Sources, record: FindingRecord): Advice[] => fixIdsOf(set, record).map(adviceOfFix);

function causesOf({ causeOf }: BuildFacts, { topic, verdict, obstacles, reasons, note }: FindingRecord): string[] {
  if (note === 'IndirectCall') return ['indirect-call'];
  // Without its obstacles, an outer loop would still have loops in it.
  if (verdict === 'outer') return [];
  const causes: string[] = [];
  for (let i = 0; i < (topic === 'loop' ? obstacles : reasons).length; i++) {
    const id = topic === 'loop' ? obstacles[i].cause : causeOf(reasons[i])?.id;
    if (id && !causes.includes(id)) causes.push(id);
  }
  return causes;
}

/** The target of a finding's call. Each answer is worked out when a fix asks for it. */
class RecordCallee implements Callee {
  private readonly miss: Row | undefined;

  constructor(
    private readonly facts: BuildFacts,
    private readonly record: FindingRecord,
    private readonly situation: Situation,
  ) {
    this.miss = record.topic === 'call' ? record.reasons[0] : undefined;
  }

  get job(): LibraryJob | null {
    return this.facts.jobOf(this.record.callee);
  }

  get isForeign(): boolean {
    const { set, isMadeUp } = this.facts;
    const { callee, calleeAt, calleeSize, unit, topic } = this.record;
    const home = set.remarks.pools.lineAt(calleeAt) === 0 ? undefined : sourceAt(set, calleeAt);
    // A capture has code for each of the user's functions that another crate can call.
    const isElsewhere = home
      ? home.owner !== 'user'
      : unit !== null && this.situation.language === 'rust' && topic === 'call' && calleeSize === 0;
    return isElsewhere || isMadeUp(callee) === 1 || this.job !== null;
  }

  get size(): number {
    return this.record.calleeSize;
  }

  get cost(): number {
    const { args } = this.facts;
    return (this.miss !== undefined && args.number(this.miss, args.Cost)) || 0;
  }

  get isCalledRarely(): boolean {
    const { miss } = this;
    const { args, set } = this.facts;
    if (miss === undefined) return false;
    const isUnlikely =
      this.situation.compiler === 'gcc' && /call is (cold|unlikely)/.test(wordsOf(set.remarks, miss).text);
    return isUnlikely || args.number(miss, args.Threshold) < COLD_THRESHOLD;
  }

  get head(): FunctionHead {
    const { calleeAt, callee } = this.record;
    // Rust has no declarations, so its remark on a function of another crate gives no place.
    const isElsewhere = calleeAt === NO_LOCATION && this.situation.language === 'rust';
    return this.facts.headAt(isElsewhere ? ownershipOf(this.facts.set).definitionOf(callee) : calleeAt);
  }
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
  readonly callee: Callee | null;
  private readonly set: Sources;
  private knownLoop?: LoopFacts;

  constructor(
    private readonly facts: BuildFacts,
    private readonly record: FindingRecord,
  ) {
    const { set } = facts;
    const { unit } = record;
    this.set = set;
    this.topic = record.topic;
    this.verdict = record.verdict;
    this.language = (sourceAt(set, record.definition) ?? sourceAt(set, record.location))?.language ?? 'other';
    const first = record.reasons.length > 0 ? record.reasons[0] : record.outcomes.at(0);
    const isGcc = first !== undefined && facts.isGccType(set.remarks.type(first)) === 1;
    this.compiler = unit?.compiler.family ?? (this.language === 'rust' ? 'rustc' : isGcc ? 'gcc' : 'clang');
    this.settings = settingsOf(unit);
    this.causes = causesOf(facts, record);
    this.isInLoop = record.depth > 0;
    this.hasMachineCode = record.basis === 'machine-code';
    this.callee = record.callee === EMPTY_STRING ? null : new RecordCallee(facts, record, this);
  }

  has(...causes: string[]): boolean {
    return causes.some((cause) => this.causes.includes(cause));
  }

  callsOnly(causes: string[], ...jobs: (LibraryJob | null)[]): boolean {
    const callees = this.record.obstacles.flatMap(({ cause, callees }) =>
      causes.includes(cause ?? '') ? callees : [],
    );
    return callees.length > 0 && callees.every((callee) => jobs.includes(this.facts.jobOf(callee)));
  }

  contains(wanted: ContentKind): boolean {
    return contentsOf(this.record).some(
      ({ kind, when }) => kind === wanted && (when === 'always' || when === 'conditional'),
    );
  }

  get caller(): FunctionHead {
    return this.facts.headAt(this.record.location);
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

  get dispatch(): Situation['dispatch'] {
    const { set, record, language } = this;
    const call = record.obstacles.find(({ callees }) => callees.includes(EMPTY_STRING));
    if (language === 'c' || (!call && record.note !== 'IndirectCall')) return null;
    const at = call?.at || record.location;
    const { pools } = set.remarks;
    const name = userIndexAt(set, at)?.callAt(pools.lineAt(at), pools.columnAt(at))?.callee ?? '';
    const { words } = this.facts.headAt(at);
    if (language === 'rust') return words.has('dyn') || words.has(name) ? 'parameter' : null;
    return virtualMethods(set).has(name) ? 'virtual' : words.has(name) ? 'parameter' : null;
  }
}
