import type { LocationId, Row, StringId, TypeId } from '../../model/ids.ts';
import { memoById } from '../../model/memo.ts';
import { TupleTable } from '../../model/tuple-table.ts';
import type { Cause } from '../advice/catalogue.ts';
import { causeOf } from '../advice/causes.ts';
import { numberArgument, textArgument, wordsOf } from './arguments.ts';
import type { CallSites } from './calls.ts';
import type { Context } from './context.ts';
import { countUpTo } from './functions.ts';
import { isFailurePath, isMathCall, isRuntimeCall } from './library-calls.ts';
import type { Loops } from './loops.ts';
import { Nesting } from './nesting.ts';
import type { FindingRecord } from './record.ts';
import { LARGE_FRAME_BYTES } from './registers.ts';
import { Role } from './roles.ts';

// The estimate is topic × nesting × fixability. docs/findings.md explains it; keep the two in step.
const TOPIC_WEIGHT = { loop: 1000, call: 400, memory: 400, registers: 300 };
const DEPTH_WEIGHT = [1, 20, 30, 40];
/** In a loop of more instructions than this, one call or load is a smaller share of the work. */
const TIGHT_LOOP = 30;
const UNKNOWN_CAUSE_FIXABILITY = 0.2;
/** LLVM's threshold for a call that it expects to run rarely is 45. */
const COLD_THRESHOLD = 70;
const MIN_LOADS_OUTSIDE_LOOPS = 3;

/** Sets the score of each finding that someone can act on. */
export function score(context: Context, records: FindingRecord[], loops: Loops, calls: CallSites): void {
  const ranker = new Ranker(context, loops, calls);
  const ranking: FindingRecord[] = [];
  for (const record of records) {
    if (record.reasons.length === 0 && record.note === null) continue;
    const estimate = TOPIC_WEIGHT[record.topic] * ranker.weigh(record);
    if (!(estimate > 0)) continue;
    record.score = Math.ceil(estimate);
    ranking.push(record);
  }
  discountRepeats(context, ranking);
}

/** Each further case of a cause tells the reader less, above all in the same function or for the same callee. */
function discountRepeats({ pools, remarks }: Context, ranking: FindingRecord[]): void {
  ranking.sort(
    (a, b) => b.score - a.score || pools.lineAt(a.location) - pools.lineAt(b.location) || a.idHigh - b.idHigh,
  );
  const keys = new TupleTable<number>();
  const seen = new Int32Array(2 * ranking.length + 1);
  for (const record of ranking) {
    const type = record.reasons.length > 0 ? remarks.type(record.reasons[0]) : 0;
    const owner = record.isUser ? 1 : 2;
    const nearby = seen[keys.intern(type, record.topic === 'call' ? record.callee : record.symbol, owner)]++;
    const anywhere = keys.intern(type, -1, owner);
    record.score = Math.ceil(record.score / (1 + 2 * nearby) / (1 + Math.min(seen[anywhere], 40) / 4));
    if (nearby === 0) seen[anywhere]++;
  }
}

class Ranker {
  private readonly nesting: Nesting | null;
  private readonly causes: (Cause | null)[] = [];
  /** By function: its loops, in the order of their lines. */
  private readonly loopsIn = new Map<StringId, { lines: number[]; records: FindingRecord[] }>();
  /** By position: the innermost loop in which the vectorizer found a call there. */
  private readonly loopAround = new Map<LocationId, FindingRecord>();

  constructor(
    private readonly context: Context,
    loops: Loops,
    private readonly calls: CallSites,
  ) {
    const { pools, build } = context;
    this.nesting = build.code && new Nesting(context, build.code);
    for (const loop of loops.records.toSorted((a, b) => pools.lineAt(a.location) - pools.lineAt(b.location))) {
      const own = this.loopsIn.get(loop.symbol) ?? { lines: [], records: [] };
      this.loopsIn.set(loop.symbol, own);
      own.lines.push(pools.lineAt(loop.location));
      own.records.push(loop);
      for (const row of this.callsIn(loop)) this.loopAround.set(context.siteOf(row), loop);
    }
    for (const [{ depth }, record] of loops.byMachineLoop) record.depth = Math.max(record.depth, depth);
  }

  weigh(record: FindingRecord): number {
    if (record.topic === 'loop') return this.weighLoop(record);
    // What happens within a library is not for the user to change, even in their own function.
    if (record.isUser && !this.context.isUserLine(record.location) && record.location !== 0) return 0;
    if (record.topic === 'call') return this.weighCall(record);
    return record.topic === 'memory' ? this.weighMemory(record) : this.weighRegisters(record);
  }

  private readonly needsText = memoById((type: TypeId) =>
    /^([a-z]|NeverInline|NotInlined|LoadClobbered)/.test(this.context.pools.text(this.context.pools.nameOf(type))),
  );

  private causeOf(row: Row): Cause | null {
    const { remarks } = this.context;
    const type = remarks.type(row);
    if (this.needsText(type)) return causeOf(wordsOf(remarks, row));
    if (this.causes[type] === undefined) this.causes[type] = causeOf(wordsOf(remarks, row));
    return this.causes[type];
  }

  private callsIn({ reasons }: FindingRecord): Row[] {
    return reasons.filter((row) => this.causeOf(row)?.id === 'call-in-loop');
  }

  /** Sets a finding's depth from a position in it, and weighs that. */
  private nest(record: FindingRecord, site: LocationId, callsInLoop = 0): number {
    record.depth = Math.max(record.depth, this.nesting?.depthAt(site) ?? 0);
    if (record.depth === 0) return DEPTH_WEIGHT[0];
    // Without assembly, a loop's calls are the only measure of its size.
    const size = this.nesting?.loopSizeAt(site) || TIGHT_LOOP * (callsInLoop || 10);
    return Math.max(DEPTH_WEIGHT[0], DEPTH_WEIGHT[Math.min(record.depth, 3)] * Math.min(1, TIGHT_LOOP / size));
  }

  private weighLoop(loop: FindingRecord): number {
    const { context } = this;
    if (loop.verdict === 'unknown' || loop.note === 'NoRemark' || loop.note === 'NotOptimized') return 0;
    loop.depth = Math.max(loop.depth, this.nesting?.depthAt(loop.location) ?? 0);
    const depth = DEPTH_WEIGHT[Math.min(loop.depth, 3)];
    if (loop.reasons.some((row) => context.roles.of(row) === Role.FailedRequest)) return 2 * depth;
    const isMath = loop.callee !== 0 && isMathCall(context, loop);
    const causes = new Set(loop.reasons.map((row) => this.causeOf(row)));
    // Each cause has to go before the loop is vectorized.
    let fixability = 1 / Math.max(1, this.callsIn(loop).length);
    for (const cause of causes) {
      if (cause?.id === 'call-in-loop') fixability *= isMath ? 1 : this.callFixability(loop) * cause.fixability;
      else if (loop.note === 'BoundsCheck' && /early-exit|trip-count/.test(cause?.id ?? '')) fixability *= 0.8;
      // The cost model has looked at this very loop, and is usually right.
      else if (cause?.id === 'not-worth-it') fixability *= 0.1;
      else fixability *= (cause?.fixability ?? UNKNOWN_CAUSE_FIXABILITY) ** 2;
    }
    if (causes.size === 0) fixability = UNKNOWN_CAUSE_FIXABILITY;
    const isInLibrary = loop.isUser && loop.location === loop.definition;
    return (depth * fixability * (isInLibrary ? 0.3 : 1) * (loop.count - loop.optimized)) / loop.count;
  }

  /** A loop around a call that was never going to be inlined is no candidate for vectors. */
  private callFixability(loop: FindingRecord): number {
    const call = this.calls.remainingAt(this.context.siteOf(loop.reasons[0]));
    return Math.max(0.02, call ? this.inlinability(call) / 2 : 0);
  }

  private inlinability(call: FindingRecord): number {
    const { context } = this;
    const { remarks, functions, build } = context;
    const [miss] = call.reasons;
    if (miss === undefined || isRuntimeCall(context, call) || isFailurePath(context, call)) return 0;
    const fixability = this.causeOf(miss)?.fixability ?? UNKNOWN_CAUSE_FIXABILITY;
    if (this.calls.undefinedCalls.has(call)) {
      if (functions.isDefined(call.callee))
        return fixability * Math.min(1, TIGHT_LOOP / (functions.sizeOf(call.callee) || 1));
      // A capture has all of a C or C++ project, so the callee is in a library that comes compiled.
      const isRustCrate = context.languageAt(call.location) === 'rust' && functions.pathOf(call.callee).length > 1;
      return build.captures.length > 0 && !isRustCrate ? 0 : fixability / 4;
    }
    const [cost, threshold] = [numberArgument(remarks, miss, 'Cost'), numberArgument(remarks, miss, 'Threshold')];
    if (threshold < COLD_THRESHOLD || fixability < 0.1) return 0;
    return fixability * (cost > threshold ? (threshold / cost) ** 2 : 0.5);
  }

  private weighCall(call: FindingRecord): number {
    if (call.note !== null) return 0;
    const site = this.context.siteOf(call.reasons[0]);
    const loop = this.loopAround.get(site);
    call.depth = loop ? 1 : 0;
    return this.nest(call, site, loop ? this.callsIn(loop).length : 0) * this.inlinability(call);
  }

  /** The last loop of a function that starts at or before a line: the one that it is in, if any. */
  private loopBefore(symbol: StringId, site: LocationId): FindingRecord | undefined {
    const own = this.loopsIn.get(symbol);
    return own?.records[countUpTo(own.lines, this.context.pools.lineAt(site)) - 1];
  }

  private isInLoop(site: LocationId, loop: FindingRecord): boolean {
    const { pools } = this.context;
    const isNear = pools.lineAt(site) - pools.lineAt(loop.location) < TIGHT_LOOP;
    return isNear && (!this.nesting || this.nesting.depthAt(site) > 0);
  }

  private weighMemory(record: FindingRecord): number {
    const { context } = this;
    const { remarks, functions } = context;
    const main = record.reasons[record.reasons.length - 1];
    if (
      record.depth === 0 &&
      record.count < MIN_LOADS_OUTSIDE_LOOPS &&
      !(context.pools.roughHotness(record.hotness) > 0)
    )
      return 0;
    const load = context.userSiteOf(main);
    const inFunction = remarks.function(main);
    const holder = functions.holding(load, inFunction);
    const around = [this.loopBefore(holder, load), this.loopBefore(record.symbol, record.location)];
    // Where the load came in with an inlined function, any loop of the caller may be the one around it.
    const possible = around.some(Boolean) ? around : (this.loopsIn.get(inFunction)?.records ?? []);
    if (possible.some((loop) => loop && !loop.verdict.endsWith('-vectorized'))) return 0;
    // Next to a call, a load costs little.
    const isStore = textArgument(remarks, main, 'ClobberedBy') === 'store';
    const fixability = (isStore ? 0.5 : 0.02) * Math.min(1.5, 0.75 + record.count / 4);
    if (record.depth === 0) return fixability / 10;
    const [loop] = around;
    const isOwnLoop = loop !== undefined && loop === around[1] && holder === inFunction;
    const isTight = isOwnLoop && this.callsIn(loop).length === 0 && this.isInLoop(record.location, loop);
    // Where the loop's own finding names the stores as its cause, this one would only repeat it.
    if (isTight && this.causeOf(loop.reasons[0] ?? main)?.id === 'may-overlap') return fixability;
    return this.nest(record, context.siteOf(main), isTight ? 2 : 0) * fixability * (isTight ? 1 : 0.05);
  }

  private weighRegisters(record: FindingRecord): number {
    if (record.depth === 0) return Math.min(8, Math.log2(record.count / LARGE_FRAME_BYTES) + 0.5);
    const loop = this.loopBefore(record.symbol, record.location);
    // Values are saved around calls as a matter of course, and an outer loop's count includes its inner loops'.
    const isTight =
      loop !== undefined && this.context.isSameLine(loop.location, record.location) && this.callsIn(loop).length === 0;
    record.depth = Math.max(record.depth, isTight ? loop.depth : 0);
    return isTight ? DEPTH_WEIGHT[Math.min(record.depth, 3)] * 0.3 * Math.min(1, record.count / 10) : 0;
  }
}
