import type { Row, StringId } from '../../model/ids.ts';
import { LINK_TIME } from '../../model/remark-table.ts';
import type { Evidence } from '../program/evidence.ts';
import { COLD_THRESHOLD, isRuntimeCall } from '../program/library-calls.ts';
import { EventKind } from '../remarks/events.ts';
import type { CallCopies } from './call-copies.ts';
import { CodegenUnits, LAST_CALL_BONUS } from './codegen-units.ts';
import type { FindingRecord } from './record.ts';

/** LTO optimizes a function again before it weighs it again, by when it can have shrunk this much. */
const SHRINKAGE = 1.3;
/** A handful of instructions. */
const TINY_COST = 30;
/** From this share of the threshold, a function may be too big once the calls in it stay calls. */
const NARROW_FIT = 0.6;
const VECTORIZER_ROLES = [
  EventKind.Vectorized,
  EventKind.LeftScalar,
  EventKind.Declined,
  EventKind.LoopReason,
  EventKind.LatePass,
];

/** Keeps verdicts on calls to what also holds in the user's own build, whose units and LTO differ from a capture's. */
export class ShippedCalls {
  /** Whether remark files that come with no manifest are from a build that goes on optimizing after them. */
  private readonly endsEarly: boolean;
  private readonly units: CodegenUnits;

  constructor(
    private readonly evidence: Evidence,
    private readonly copies: CallCopies,
  ) {
    const { events, build, functions } = evidence;
    const isVectorizerRun = VECTORIZER_ROLES.some((role) => events.all(role).length > 0);
    const hasSeveralUnits = build.files.some(({ path }) => /-cgu\.0*[1-9]\d*\.opt\./.test(path));
    const isLinked = build.files.some(({ linkTime }) => linkTime);
    this.endsEarly = isLinked || !functions.knowsEmitted || (hasSeveralUnits && !isVectorizerRun);
    this.units = new CodegenUnits(evidence);
  }

  qualify(record: FindingRecord, inlined: readonly Row[], misses: readonly Row[]): void {
    const shipped = record.unit?.shipped;
    const hasLto = shipped?.lto === 'thin' || shipped?.lto === 'fat';
    const isDeferred = shipped
      ? hasLto && misses.some((row) => this.mayLinkerInline(record, row))
      : this.endsEarly && misses.some((row) => this.isLeftOpen(record, row));
    if (isDeferred) {
      record.verdict = 'deferred';
      record.note = 'Deferred';
    } else if (shipped && shipped.codegenUnits > 1) {
      const isShaky =
        inlined.some((row) => this.needsOneUnit(row, shipped.lto)) || misses.some((row) => this.mayFitWhenSplit(row));
      if (isShaky) {
        record.verdict = 'unknown';
        record.note = 'SingleUnit';
      }
    }
  }

  private isLeftOpen({ callee }: FindingRecord, miss: Row): boolean {
    const { events, remarks, functions } = this.evidence;
    return (
      events.kindOf(miss) === EventKind.NoDefinition &&
      !(remarks.stages(miss) & LINK_TIME) &&
      functions.isDefined(callee)
    );
  }

  private mayLinkerInline(record: FindingRecord, miss: Row): boolean {
    const { evidence, copies } = this;
    if (!copies.lacksDefinition(miss)) {
      if (copies.isFromGcc(miss)) return evidence.textOf(miss).includes('limit reached');
      return this.isNearThreshold(miss) || this.mayBecomeLastCall(miss);
    }
    if (evidence.functions.isDefined(record.callee)) return true;
    // The C and C++ libraries come as machine code, whereas Rust's takes part in LTO.
    if (record.unit?.compiler.family === 'rustc') return /^_+[RZ]/.test(evidence.pools.text(record.callee));
    return !isRuntimeCall(evidence, record);
  }

  private isNearThreshold(miss: Row, saving = 0): boolean {
    const { args } = this.evidence;
    return args.number(miss, args.Cost) - saving < SHRINKAGE * args.number(miss, args.Threshold);
  }

  /** A function that is too big is inlined all the same once it is local and no other call to it is in sight. */
  private mayBecomeLastCall(miss: Row): boolean {
    const { remarks, build, args } = this.evidence;
    if (!(args.number(miss, args.Cost) - args.number(miss, args.Threshold) < LAST_CALL_BONUS)) return false;
    const callee = this.calleeOf(miss);
    const calls = build.code?.functionsNamed(remarks.function(miss))[0]?.calls ?? [];
    return calls.filter(({ target }) => target === callee).length < 2;
  }

  /** Whether a function that is too big in one unit may not be in several. */
  private mayFitWhenSplit(miss: Row): boolean {
    const { args } = this.evidence;
    if (Number.isNaN(args.number(miss, args.Cost))) return false;
    if (this.isNearThreshold(miss, this.units.borrowedCost(this.calleeOf(miss)))) return true;
    return this.units.isCopiedToEach(miss) && this.mayBecomeLastCall(miss);
  }

  /** Whether an inlining may depend on caller and callee being in one unit. */
  private needsOneUnit(row: Row, lto: string): boolean {
    const { args } = this.evidence;
    const [cost, threshold] = [this.units.costOnMerit(row), args.number(row, args.Threshold)];
    if (lto === 'fat' || Number.isNaN(cost)) return false;
    // ThinLTO brings the smallest functions over from the other units, but not to calls that run rarely.
    if (!this.units.isTogether(row)) return lto === 'none' || cost > TINY_COST || threshold < COLD_THRESHOLD;
    const isNarrow = cost < threshold && (cost > NARROW_FIT * threshold || threshold < COLD_THRESHOLD);
    return isNarrow && this.units.borrowedCost(this.calleeOf(row)) > 0;
  }

  private calleeOf(row: Row): StringId {
    return this.evidence.pools.argumentValue(this.copies.calleeOf(row));
  }
}
