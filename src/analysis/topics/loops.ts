import type { LoopVerdict } from '../../model/finding.ts';
import { Groups } from '../../model/groups.ts';
import { EMPTY_STRING, type LocationId, NO_LOCATION, type Row } from '../../model/ids.ts';
import type { MachineLoop } from '../../model/machine-code.ts';
import { LINK_TIME } from '../../model/remark-table.ts';
import { causeLookup } from '../advice/cause-lookup.ts';
import { gccLoopCopies } from '../findings/gcc-loops.ts';
import { type Fate, isLeft, type LoopCopy, loopCopies } from '../findings/loop-copies.ts';
import { placeCopies } from '../findings/loop-placement.ts';
import { type CompiledLoop, compiledLoops, isVectorBody } from '../findings/machine-loops.ts';
import { type FindingRecord, newRecord } from '../findings/record.ts';
import { SurvivingLoops } from '../findings/surviving-loops.ts';
import type { Evidence } from '../program/evidence.ts';
import { EventKind } from '../remarks/events.ts';
import type { CallSites } from './calls.ts';
import { EARLY_EXIT, LoopReasons, UNCOUNTABLE } from './loop-reasons.ts';

const FATES: Fate[] = ['vectorized', 'scalar', 'unrolled', 'replaced', 'unknown'];

export interface Loops {
  records: FindingRecord[];
  /** For the machine loops that were matched to a remark. */
  byMachineLoop: Map<MachineLoop, FindingRecord>;
}

/** One finding for each innermost source loop, from all its copies. */
export function loopFindings(evidence: Evidence, calls: CallSites): Loops {
  const loops = new Groups<LoopCopy>();
  const placed = placeCopies(evidence, loopCopies(evidence).concat(gccLoopCopies(evidence)));
  for (const copy of placed) {
    const scope = evidence.scopeOf(copy.site, copy.function);
    // Nothing says that copies without a line of their own are of one loop, so different fates stay apart.
    loops.add(copy.site, scope, scope === 0 ? 0 : 1 + FATES.indexOf(copy.fate), copy);
  }
  const judge = new LoopJudge(evidence, calls);
  const surviving = new SurvivingLoops(evidence, placed);
  const byMachineLoop = new Map<MachineLoop, FindingRecord>();
  const records = loops.all
    .filter((copies) => !surviving.isOuter(copies))
    .map((copies) => {
      const record = judge.recordFor(finalCopies(evidence, copies));
      if (surviving.mayBeOuter(copies)) Object.assign(record, { verdict: 'unknown', note: 'CopyRemoved' });
      for (const { compiled } of copies) for (const loop of compiled?.loops ?? []) byMachineLoop.set(loop, record);
      return record;
    });
  return { records, byMachineLoop };
}

/** Drops the copies that are only another's earlier stage or remainder. */
function finalCopies(evidence: Evidence, copies: LoopCopy[]): LoopCopy[] {
  if (copies.length === 1) return copies;
  const { remarks } = evidence;
  const isLinkTime = ({ outcomes }: LoopCopy): boolean => outcomes.some((row) => remarks.stages(row) & LINK_TIME);
  const vector = copies.filter(({ fate }) => fate === 'vectorized');
  const chainOf = ({ outcomes }: LoopCopy): number => remarks.inlining(outcomes[0]);
  const isLeftOver = (copy: LoopCopy): boolean =>
    copy.isFromGcc
      ? vector.some((other) => other.isFromGcc && other.function === copy.function && chainOf(other) === chainOf(copy))
      : vector.length > 0 && copy.reasons.some((row) => evidence.nameOf(row) === 'AllDisabled');
  // With full LTO the vectorizer runs twice: the linker retries each scalar loop, and passes over the vector ones.
  const isRetried = copies.some(isLinkTime);
  return copies.filter((copy) => copy.fate !== 'scalar' || !(isLeftOver(copy) || (isRetried && !isLinkTime(copy))));
}

function verdictOn(copies: LoopCopy[]): LoopVerdict {
  const has = (wanted: Fate): boolean => copies.some(({ fate }) => fate === wanted);
  if (has('unknown')) return 'unknown';
  if (has('vectorized')) return has('scalar') ? 'partly-vectorized' : 'vectorized';
  if (has('scalar')) return 'not-vectorized';
  return has('replaced') ? 'replaced' : 'unrolled';
}

class LoopJudge {
  private readonly reasons: LoopReasons;

  constructor(
    private readonly evidence: Evidence,
    private readonly calls: CallSites,
  ) {
    this.reasons = new LoopReasons(evidence);
  }

  recordFor(copies: LoopCopy[]): FindingRecord {
    const { evidence } = this;
    const [first] = copies;
    const scalarized = copies.filter((copy) => copy.fate === 'vectorized' && this.wasScalarized(copy));
    for (const copy of scalarized) copy.fate = 'scalar';
    const record = evidence.settle(newRecord('loop', verdictOn(copies), first.site, first.function), first.function);
    // A position in a library says less to the user than which of their functions the loop is in.
    if (!evidence.isUserLine(first.site) && evidence.isUserLine(record.definition)) record.location = record.definition;

    const left = copies.filter(isLeft);
    const counted = left.length > 0 ? left : copies;
    const scalar = copies.filter(({ fate }) => fate === 'scalar');
    // Each unit that uses an inline function compiles it again, which makes no further copy in the program.
    const distinct = (some: LoopCopy[]): number =>
      some.length < 2 ? some.length : new Set(some.map((copy) => copy.function)).size;
    record.depth = 1;
    record.within = first.compiled?.within ?? EMPTY_STRING;
    record.optimized = distinct(left.filter(({ fate }) => fate === 'vectorized'));
    record.count = left.length > 0 ? record.optimized + distinct(scalar) : distinct(copies);
    record.reasons = this.reasons.inOrder(scalar.flatMap(({ reasons }) => reasons));
    record.outcomes = [
      ...new Set(counted.filter((copy) => !scalarized.includes(copy)).flatMap((copy) => this.outcomesOf(copy, record))),
    ];
    for (const row of [...record.outcomes, ...record.reasons]) evidence.warm(record, row);

    if (record.verdict === 'unknown') record.note = record.outcomes.length > 0 ? 'SharedPosition' : 'NoRemark';
    else if (scalarized.length > 0) record.note = 'Scalarized';
    else if (scalar.length > 0 && record.outcomes.length === 0) this.explainSilence(record, first);
    else if (scalar.length > 0) this.explainByCalls(record, scalar);
    if (record.optimized > 0) this.checkInlining(record, left);
    return record;
  }

  /**
   * A vector loop and its scalar remainder share their position, and either may be the one that was unrolled. So an
   * unroll factor stands beside a width only where the machine code has no remainder.
   */
  private outcomesOf(copy: LoopCopy, { optimized }: FindingRecord): Row[] {
    const others = copy.outcomes.filter((row) => this.evidence.events.kindOf(row) !== EventKind.PartlyUnrolled);
    if (optimized === 0 || others.length === copy.outcomes.length) return copy.outcomes;
    const loops = copy.fate === 'vectorized' ? this.compiledFrom(copy).flatMap((compiled) => compiled.loops) : [];
    return loops.length > 0 && loops.every(isVectorBody) ? copy.outcomes : others;
  }

  private compiledFrom(copy: LoopCopy): CompiledLoop[] {
    const { evidence } = this;
    const { code } = evidence.build;
    const machine = code?.functionsNamed(copy.function)[0];
    if (copy.compiled || !code || !machine) return copy.compiled ? [copy.compiled] : [];
    return compiledLoops(evidence, code, machine).filter(({ site }) => evidence.isSameLine(site, copy.site));
  }

  /** The target lacks every operation at the chosen width, so that the vector loop is only an unrolled one. */
  private wasScalarized(copy: LoopCopy): boolean {
    const machine = this.evidence.build.code?.functionsNamed(copy.function)[0];
    if (!machine || machine.file.dialect === 'other') return false;
    if (!machine.loops.some((loop) => isVectorBody(loop) && loop.vectorUse === 'none')) return false;
    const compiled = this.compiledFrom(copy);
    return compiled.length > 0 && compiled.every(({ isVector, loops }) => !isVector && loops.some(isVectorBody));
  }

  private explainSilence(record: FindingRecord, copy: LoopCopy): void {
    const unit = this.evidence.functions.unitOf(copy.function);
    const level = unit?.flags.findLast((flag) => /^-O|opt-level=/.test(flag)) ?? '';
    record.note =
      unit?.optimized === false ? 'NotOptimized' : /[1gsz]$|^-O$/.test(level) ? 'VectorizerOff' : 'NoRemark';
  }

  /** Names the call that is in the way, and withdraws the verdict if the user's own build may inline it. */
  private explainByCalls(record: FindingRecord, scalar: LoopCopy[]): void {
    const { evidence, calls, reasons } = this;
    const causeOf = causeLookup(evidence.remarks);
    const isCall = (row: Row): boolean => causeOf(row)?.id === 'call-in-loop';
    const callAt = (row: Row): FindingRecord | null =>
      calls.remainingAt(evidence.siteOf(row), evidence.remarks.function(row), evidence.events.isFromGcc(row));
    const blockers = scalar.map((copy) => copy.reasons.filter(isCall).map(callAt));
    const main = record.reasons.length > 0 && isCall(record.reasons[0]) ? callAt(record.reasons[0]) : null;
    if (main) {
      record.callee = main.callee;
      record.calleeAt = main.calleeAt;
    }
    const isOpen = (call: FindingRecord | null): boolean => call?.note === 'Deferred' || call?.note === 'SingleUnit';
    const open = blockers.find((ofCopy) => ofCopy.length > 0 && ofCopy.every(isOpen));
    if (open) {
      record.verdict = 'unknown';
      record.note = 'DeferredCall';
      record.noteAt = open[0]?.location ?? NO_LOCATION;
    } else if (
      record.reasons.length > 0 &&
      [EARLY_EXIT, UNCOUNTABLE].includes(reasons.precedenceOf(record.reasons[0]))
    ) {
      const exits = scalar.flatMap(({ compiled, start }) => [...(compiled?.branches ?? []), [start, start]]);
      const check = exits.find(([site]) => calls.boundsChecks.has(site));
      if (check !== undefined) Object.assign(record, { note: 'BoundsCheck', noteAt: check[1] });
    }
  }

  /** A vector loop holds no call, so it is only as certain as the inlining of the calls that its source has. */
  private checkInlining(record: FindingRecord, copies: LoopCopy[]): void {
    const { singleUnitInlinings } = this.calls;
    if (singleUnitInlinings.size === 0) return;
    const { pools, sourceLoops } = this.evidence;
    // Of a call that the whole loop is in, the loop is as well off without.
    const isInBody = (site: LocationId, { compiled }: LoopCopy): boolean =>
      compiled
        ? compiled.locations.has(site) &&
          (!compiled.branches.has(site) || pools.lineAt(site) === pools.lineAt(record.location))
        : pools.pathAt(site) === pools.pathAt(record.location) && sourceLoops.around(site) === record.location;
    for (const site of singleUnitInlinings) {
      if (!copies.some((copy) => copy.fate === 'vectorized' && isInBody(site, copy))) continue;
      Object.assign(record, { verdict: 'unknown', note: 'SingleUnit', noteAt: site });
      return;
    }
  }
}
