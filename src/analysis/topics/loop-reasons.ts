import type { Row, TypeId } from '../../model/ids.ts';
import { memoById } from '../../model/memo.ts';
import { causeOf } from '../advice/causes.ts';
import type { Evidence } from '../program/evidence.ts';
import { wordsOf } from '../remarks/arguments.ts';
import type { LoopEvent } from '../remarks/loop-event.ts';

/** LLVM lists every check that fails, though one cause fails several. Causes come before their consequences here. */
const PRECEDENCE = [
  /Disabled$|^MissedForceOnly|OptForSize$|^NoImplicitFloat/,
  /^CantVectorize(Libcall|Call|Intrinsic)$/,
  /^NonSimple|Switch$|Terminator$/,
  /EarlyExit|^PotentiallyFaulting/,
  /Uncountable|^CantComputeNumberOfIterations/,
  /^UnsafeDep|^CantIdentifyArrayBounds|^CantReorder|LoopInvariantAddress$/,
  /^NoCFGForSelect/,
  /UsedOutsideLoop$/,
  /^(?!FailedRequested)/,
];
const CALL_IN_LOOP = 1;
const EARLY_EXIT = 3;
const UNCOUNTABLE = 4;
const BRANCHES = 6;

export class LoopReasons {
  private readonly byType: (type: TypeId) => number;

  constructor(private readonly evidence: Evidence) {
    const { pools } = evidence;
    this.byType = memoById((type: TypeId) => {
      const place = PRECEDENCE.findIndex((names) => names.test(pools.text(pools.nameOf(type))));
      return place < 0 ? PRECEDENCE.length : place;
    });
  }

  private precedenceOf(row: Row): number {
    return this.byType(this.evidence.remarks.type(row));
  }

  isAboutExits(row: Row): boolean {
    return [EARLY_EXIT, UNCOUNTABLE].includes(this.precedenceOf(row));
  }

  /** Main cause first, without the remarks that only repeat another. */
  inOrder(rows: Row[]): Row[] {
    const { evidence } = this;
    const has = (precedence: number): boolean => rows.some((row) => this.precedenceOf(row) === precedence);
    const [hasCall, hasExit, isUncountable] = [has(CALL_IN_LOOP), has(EARLY_EXIT), has(UNCOUNTABLE)];
    const isEcho = (row: Row): boolean => {
      const name = evidence.nameOf(row);
      if (name === 'CantVectorizeInstruction' || this.precedenceOf(row) === BRANCHES) return hasCall;
      if (name === 'NoInductionVariable') return isUncountable;
      return name === 'CantComputeNumberOfIterations' && hasExit;
    };
    const isElsewhere = (row: Row): number => Number(!evidence.isUserLine(evidence.remarks.location(row)));
    return [...new Set(rows)]
      .filter((row) => !isEcho(row))
      .sort((a, b) => this.precedenceOf(a) - this.precedenceOf(b) || isElsewhere(a) - isElsewhere(b));
  }
}

/** GCC tries each vector size and reports the last failure. For the smallest size that says only "no vectype". */
export function reasonsIn({ remarks, pools }: Evidence, { reasons, isFromGcc }: LoopEvent): Row[] {
  if (!isFromGcc) return reasons;
  const reported = reasons.findLast((row) => pools.kindOf(remarks.type(row)) === 'missed');
  if (reported !== undefined && !wordsOf(remarks, reported).text.includes('no vectype')) return [reported];
  const first = reasons.find((row) => causeOf(wordsOf(remarks, row)) !== null) ?? reported;
  return first === undefined ? [] : [first];
}
