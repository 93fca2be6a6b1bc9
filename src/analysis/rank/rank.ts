import type { LocationId, StringId } from '../../model/ids.ts';
import { countUpTo } from '../../model/sorted.ts';
import { TupleTable } from '../../model/tuple-table.ts';
import type { FindingRecord } from '../findings/record.ts';
import type { Evidence } from '../program/evidence.ts';
import type { Program } from '../program/program.ts';
import { EventKind } from '../remarks/events.ts';
import type { CallFindings } from '../topics/calls.ts';
import { LARGE_FRAME_BYTES } from '../topics/registers.ts';
import { scoreByProfile } from './by-profile.ts';
import { Fixability } from './fixability.ts';
import { Nesting } from './nesting.ts';

// The estimate is topic × nesting × fixability. docs/findings.md explains it; keep the two in step.
const TOPIC_WEIGHT = { loop: 1000, call: 400, memory: 400, registers: 300 };
const DEPTH_WEIGHT = [1, 20, 30, 40];
/** In a loop that runs more instructions than this, one call or load is a smaller share of the work. */
const TIGHT_LOOP = 30;
const MIN_LOADS_OUTSIDE_LOOPS = 3;
const MAX_REPEATS_COUNTED = 40;
// How much each repeat of a cause adds to its discount. One change to a callee mends all calls to it.
const SAME_FUNCTION = 2;
const SAME_CALLEE = 20;
/** Beside formatting a message, or on the way out with an error, a call costs next to nothing. */
const REPORTING =
  /\b(e?print(ln)?|writeln|format|bail|warn|error|debug|trace|\w*message)!|\bErr\(|printf\s*\(|\bc(err|out)\s*<</;

const depthWeight = (depth: number): number => DEPTH_WEIGHT[Math.min(depth, DEPTH_WEIGHT.length - 1)];

/** Scores the findings that someone can act on, and returns them: by hotness where there is any, else by score. */
export function rank(
  program: Program,
  records: FindingRecord[],
  loops: FindingRecord[],
  calls: CallFindings,
): FindingRecord[] {
  const { evidence, build } = program;
  const { pools } = evidence;
  if (build.profile) {
    const fixability = new Fixability(evidence, calls);
    scoreByProfile(program, build.profile, records, (record) => {
      if (record.reasons.length === 0) return 0;
      return record.topic === 'loop'
        ? fixability.ofLoop(record)
        : record.topic === 'call'
          ? fixability.ofCall(record)
          : record.depth > 0
            ? 0.5
            : 0;
    });
    return sortedBy(
      records.filter(({ score }) => score > 0),
      ({ score }) => -score,
    );
  }
  const estimator = new Estimator(evidence, loops, new Fixability(evidence, calls));
  const ranking: FindingRecord[] = [];
  for (let i = 0; i < records.length; i++) {
    const record = records[i];
    if (record.reasons.length === 0 && record.note === null) continue;
    record.score = Math.ceil(TOPIC_WEIGHT[record.topic] * estimator.weigh(record)) | 0;
    if (record.score > 0) ranking.push(record);
  }
  const byLine = sortedBy(ranking, ({ location }) => pools.lineAt(location));
  const byHotness = (a: FindingRecord, b: FindingRecord): number =>
    pools.roughHotness(b.hotness) - pools.roughHotness(a.hotness);
  function inOrder(): FindingRecord[] {
    const byScore = sortedBy(byLine, ({ score }) => -score);
    return pools.hotness.length > 1 ? byScore.sort(byHotness) : byScore;
  }
  discountRepeats(evidence, inOrder());
  return inOrder();
}

const MAX_ITEMS = 2 ** 26;

/** A stable sort by a whole number. It sorts plain numbers, which needs no call for each comparison. */
function sortedBy<Item>(items: Item[], keyOf: (item: Item) => number): Item[] {
  const keys = new Float64Array(items.length);
  for (let i = 0; i < items.length; i++) keys[i] = Math.min(keyOf(items[i]), MAX_ITEMS) * MAX_ITEMS + i;
  keys.sort();
  const sorted: Item[] = [];
  for (let i = 0; i < keys.length; i++) sorted.push(items[keys[i] - Math.floor(keys[i] / MAX_ITEMS) * MAX_ITEMS]);
  return sorted;
}

/** Each further case of a cause tells the reader less, above all in the same function or for the same callee. */
function discountRepeats({ remarks }: Evidence, ranking: FindingRecord[]): void {
  const keys = new TupleTable<number>();
  const seen = new Int32Array(2 * ranking.length + 1);
  for (let i = 0; i < ranking.length; i++) {
    const record = ranking[i];
    const type = record.reasons.length > 0 ? remarks.type(record.reasons[0]) : 0;
    const owner = record.isUser ? 1 : 2;
    const nearby = seen[keys.intern(type, record.topic === 'call' ? record.callee : record.symbol, owner)]++;
    const anywhere = keys.intern(type, -1, owner);
    const discount =
      (1 + (record.topic === 'call' ? SAME_CALLEE : SAME_FUNCTION) * nearby) *
      (1 + Math.min(seen[anywhere], MAX_REPEATS_COUNTED) / 4);
    record.score = Math.ceil(record.score / discount) | 0;
    if (nearby === 0) seen[anywhere]++;
  }
}

class Estimator {
  private readonly nesting: Nesting | null;
  private readonly store: StringId;
  /** By function: its loops, in the order of their lines. */
  private readonly loopsIn = new Map<StringId, { lines: number[]; records: FindingRecord[] }>();
  /** By the position of a call in an innermost loop: how many calls that loop has. */
  private readonly callsBeside = new Map<LocationId, number>();

  constructor(
    private readonly evidence: Evidence,
    loops: FindingRecord[],
    private readonly fixability: Fixability,
  ) {
    const { pools, build } = evidence;
    this.store = pools.strings.intern('store');
    this.nesting = build.code && new Nesting(evidence, build.code);
    for (const loop of sortedBy(loops, ({ location }) => pools.lineAt(location))) {
      const own = this.loopsIn.get(loop.symbol) ?? { lines: [], records: [] };
      this.loopsIn.set(loop.symbol, own);
      own.lines.push(pools.lineAt(loop.location));
      own.records.push(loop);
      const calls = fixability.callsIn(loop);
      for (const row of calls) this.callsBeside.set(evidence.userLocationOf(row), calls.length);
    }
  }

  weigh(record: FindingRecord): number {
    if (record.topic === 'loop') return this.weighLoop(record);
    // What happens within a library is not for the user to change, even in their own function.
    if (record.isUser && !this.evidence.isUserLine(record.location) && record.location !== 0) return 0;
    if (record.topic === 'call') return this.weighCall(record);
    return record.topic === 'memory' ? this.weighMemory(record) : this.weighRegisters(record);
  }

  /** Sets a finding's depth from a position in it, and weighs that. Without assembly, `guessedSize` has to do. */
  private nest(record: FindingRecord, site: LocationId, guessedSize: number): number {
    record.depth = Math.max(record.depth, this.nesting?.depthAt(site) ?? 0);
    if (record.depth === 0) return 1;
    const size = this.nesting?.workAt(site) || guessedSize;
    return Math.max(1, depthWeight(record.depth) * Math.min(1, TIGHT_LOOP / size));
  }

  private weighLoop(loop: FindingRecord): number {
    const { events } = this.evidence;
    if (loop.verdict === 'unknown' || loop.note === 'NoRemark' || loop.note === 'NotOptimized') return 0;
    loop.depth = Math.max(loop.depth, this.nesting?.depthAt(loop.location) ?? 0);
    if (loop.reasons.some((row) => events.kindOf(row) === EventKind.FailedRequest)) return 2 * depthWeight(loop.depth);
    const share = (loop.count - loop.optimized) / loop.count;
    return depthWeight(loop.depth) * this.fixability.ofLoop(loop) * share * this.roomToGain(loop);
  }

  /** Little is left to gain where the machine code has vectors anyway, or calls that no reason names. */
  private roomToGain(loop: FindingRecord): number {
    const { nesting } = this;
    if (!nesting) return 1;
    const sites = [loop.location, ...loop.reasons.map((row) => this.evidence.locationOf(row))];
    const site = sites.find((each) => nesting.depthAt(each) > 0 && this.evidence.isUserLine(each)) ?? loop.location;
    if (loop.optimized === 0 && nesting.isBesideVectors(site) && loop.note !== 'Scalarized') return 0.1;
    return nesting.isBesideCalls(site) && this.fixability.callsIn(loop).length === 0 ? 0.2 : 1;
  }

  private weighCall(call: FindingRecord): number {
    if (call.reasons.length === 0 || call.note !== null) return 0;
    const calls = this.callsBeside.get(call.location) ?? 0;
    call.depth = Math.min(calls, 1);
    const share = (call.count - call.optimized) / call.count;
    const weight = this.nest(call, call.location, TIGHT_LOOP * calls) * share * this.fixability.ofCall(call);
    return weight > 0 && REPORTING.test(this.evidence.syntax.lineAt(call.location)) ? weight / 50 : weight;
  }

  /** The last loop of a function that starts at or before a line: the one that it is in, if any. */
  private loopBefore(symbol: StringId, site: LocationId): FindingRecord | undefined {
    const own = this.loopsIn.get(symbol);
    return own?.records[countUpTo(own.lines, this.evidence.pools.lineAt(site)) - 1];
  }

  /** Whether a position is in a short loop of the user's own that makes no call. */
  private isInTightLoop(site: LocationId, loop: FindingRecord): boolean {
    const { pools } = this.evidence;
    if (loop.within !== 0 || pools.lineAt(site) - pools.lineAt(loop.location) >= TIGHT_LOOP) return false;
    if (this.nesting && (this.nesting.depthAt(site) === 0 || this.nesting.isBesideCalls(site))) return false;
    return this.fixability.callsIn(loop).length === 0;
  }

  private weighMemory(record: FindingRecord): number {
    const { evidence } = this;
    const { remarks, functions, args, pools } = evidence;
    const isHot = pools.roughHotness(record.hotness) > 0;
    if (record.depth === 0 && record.count < MIN_LOADS_OUTSIDE_LOOPS && !isHot) return 0;
    // In Rust, only a load in a loop has a fix.
    if (record.depth === 0 && !isHot && evidence.languageAt(record.location) === 'rust') return 0;
    const main = record.reasons[record.reasons.length - 1];
    const clobber = args.find(main, args.ClobberedBy);
    const isStore = pools.argumentValue(clobber) === this.store;
    const isUsers =
      evidence.isUserLine(remarks.location(main)) || (isStore && evidence.isUserLine(pools.argumentLocation(clobber)));
    if (record.isUser && !isUsers && record.location !== 0) return 0;

    const load = evidence.userLocationOf(main);
    const inFunction = remarks.function(main);
    const holder = functions.holding(load, inFunction);
    const loop = this.loopBefore(holder, load);
    const other = this.loopBefore(record.symbol, record.location);
    // Where the load came in with an inlined function, any loop of the caller may be the one around it.
    const possible = loop || other ? [loop, other] : (this.loopsIn.get(inFunction)?.records ?? []);
    if (possible.some((around) => around && !around.verdict.endsWith('-vectorized'))) return 0;

    // Next to a call, a load costs little.
    const fixability = (isStore ? 0.5 : 0.02) * Math.min(1.5, 0.75 + record.count / 4);
    if (record.depth === 0) return fixability / 10;
    const isTight = loop && loop === other && holder === inFunction && this.isInTightLoop(record.location, loop);
    if (!isTight) return this.nest(record, load, 10 * TIGHT_LOOP) * fixability * 0.05;
    // Where the load is what keeps the loop scalar, this finding would only repeat the loop's.
    return this.fixability.isBlockedByReload(loop)
      ? fixability
      : this.nest(record, load, 2 * TIGHT_LOOP) * fixability * this.fixability.suitability(loop);
  }

  private weighRegisters(record: FindingRecord): number {
    if (record.depth === 0) return Math.min(8, Math.max(0.02, Math.log2(record.count / LARGE_FRAME_BYTES) - 1));
    const { evidence } = this;
    const loop = this.loopBefore(record.symbol, record.location);
    // Values are saved around calls as a matter of course, and an outer loop's count includes its inner loops'.
    const start = evidence.locationOf(record.reasons[0]);
    const isOwn =
      loop?.outcomes.some((row) => evidence.locationOf(row) === start) &&
      evidence.isSameLine(loop.location, record.location);
    if (!loop || !isOwn || !this.isInTightLoop(record.location, loop)) return 0;
    // An outer loop can borrow the position of a small inner one, which has too few values to fill the registers.
    if (this.nesting && this.nesting.workAt(record.location) < TIGHT_LOOP + record.count) return 0;
    record.depth = loop.depth;
    return depthWeight(record.depth) * 0.3 * Math.min(1, record.count / 10);
  }
}
