import type { LoopVerdict } from '../../model/finding.ts';
import { EMPTY_STRING, type LocationId, type Row } from '../../model/ids.ts';
import { memo } from '../../model/memo.ts';
import { causeLookup } from '../advice/cause-lookup.ts';
import type { Evidence } from '../program/evidence.ts';
import type { LoopCopy, LoopFate, LoopSite } from '../program/site.ts';
import { EventKind } from '../remarks/events.ts';
import { attribute } from './attribute.ts';
import type { CallFindings } from './calls.ts';
import { type FindingRecord, newRecord } from './finding-record.ts';
import { SiteContents } from './loop-contents.ts';
import { LoopExplainer } from './obstacles/explain-loop.ts';
import { vectorizerOf } from './vectorizer.ts';

/** Gives the one finding of a loop site. An outer loop is explained only if `isBusy`: its own code takes time. */
export function loopFindings(
  evidence: Evidence,
  calls: CallFindings,
  isBusy: (site: LoopSite) => boolean,
): (site: LoopSite) => FindingRecord {
  const topic = new LoopTopic(evidence, calls);
  const { code } = evidence.build;
  const contents = code && new SiteContents(evidence, code);
  return memo((site) => {
    const record = topic.recordOf(site, isBusy(site));
    if (contents) record.readContents = () => contents.of(site);
    return record;
  });
}

function verdictOn(copies: readonly LoopCopy[]): LoopVerdict {
  const has = (wanted: LoopFate): boolean => copies.some(({ fate }) => fate === wanted);
  if (has('vectorized')) return has('scalar') ? 'partly-vectorized' : has('unknown') ? 'unknown' : 'vectorized';
  if (has('outer')) return 'outer';
  if (has('scalar')) return 'not-vectorized';
  if (has('unknown')) return 'unknown';
  return has('replaced') ? 'replaced' : 'unrolled';
}

/** Each object file that uses an inline function has it again, which makes no further copy in the program. */
function distinct(copies: readonly LoopCopy[]): readonly LoopCopy[] {
  if (copies.length < 2) return copies;
  const firsts = new Map<string, LoopCopy>();
  return copies.filter((copy) => {
    const key = `${copy.function} ${copy.fate}`;
    const first = firsts.get(key);
    if (!first) firsts.set(key, copy);
    return !first || (copy.loops.length > 0 && first.loops[0]?.loop.function === copy.loops[0].loop.function);
  });
}

class LoopTopic {
  private readonly explainer: LoopExplainer;

  constructor(
    private readonly evidence: Evidence,
    calls: CallFindings,
  ) {
    this.explainer = new LoopExplainer(evidence, calls);
  }

  recordOf(site: LoopSite, isBusy: boolean): FindingRecord {
    const { evidence } = this;
    const copies = distinct(site.copies);
    const judged = verdictOn(copies);
    const vector = copies.filter(({ fate }) => fate === 'vectorized');
    const scalar = judged === 'outer' ? [] : copies.filter(({ fate }) => fate === 'scalar');
    const deferredCall = this.deferredCallIn(scalar);
    const record = newRecord('loop', deferredCall ? 'unknown' : judged, this.shownLocation(site), site.function);
    record.site = site;
    attribute(evidence, record, site.function);
    if (copies.length === 0) return record;

    const left = [...vector, ...scalar];
    record.within = site.within;
    record.depth = Math.max(1, ...copies.map(({ loops }) => loops[0]?.loop.depth ?? 0));
    record.optimized = vector.length;
    record.count = left.length || copies.length;
    if (scalar.length > 0) this.explainer.explain(record, scalar);
    else if (judged === 'outer' && isBusy) this.explainer.explainOuter(record, copies);
    record.outcomes = [
      ...new Set((left.length > 0 ? left : copies).flatMap((copy) => this.outcomesOf(copy, vector.length > 0))),
    ];
    record.hotness = evidence.hottest([...copies.flatMap(({ event }) => event?.outcomes ?? []), ...record.reasons]);
    if (judged === 'replaced')
      record.callee = copies.find(({ replacement }) => replacement)?.replacement ?? EMPTY_STRING;
    if (vector.length > 0) {
      record.lanes = Math.max(...vector.map((copy) => this.lanesOf(copy)));
      record.vectorizedBy = vectorizerOf(evidence, site, vector[0]);
    }
    if (judged === 'partly-vectorized') {
      const named = new Map(
        left.map(({ function: symbol, fate }) => [
          `${symbol} ${fate}`,
          { function: symbol, optimized: fate === 'vectorized' },
        ]),
      );
      record.copies = [...named.values()];
    }
    if (deferredCall) [record.note, record.noteAt] = ['DeferredCall', deferredCall.location];
    else if (judged === 'unknown') record.note = site.basis === 'remarks' ? 'CopyRemoved' : 'Undecoded';
    return record;
  }

  /** A position in a library says less to the user than which of their functions the loop is in. */
  private shownLocation({ location, function: symbol, basis, isUser }: LoopSite): LocationId {
    const { evidence } = this;
    if (basis === 'machine-code' || !isUser || evidence.isUserLine(location)) return location;
    const definition = evidence.functions.definitions.of(symbol);
    return evidence.isUserLine(definition) ? definition : location;
  }

  private lanesOf({ work, event }: LoopCopy): number {
    const { args } = this.evidence;
    const reported = event?.fate === 'vectorized' ? args.number(event.outcomes[0], args.VectorizationFactor) : 0;
    return reported || (work?.inLanes ? work.lanes : 0);
  }

  /** The remarks that agree with a copy's fate. */
  private outcomesOf({ fate, event, loops }: LoopCopy, isBesideVectors: boolean): Row[] {
    if (!event || fate === 'outer') return [];
    if (fate === 'unrolled' && event.unrolledBy !== null) return [event.unrolledBy];
    if (event.fate !== fate && fate !== 'unknown') return [];
    // A vector loop and its remainder share their position, and either may be the one that was unrolled.
    const hasNoRemainder = fate === 'vectorized' && loops.length === 1;
    const isUnrolling = (row: Row): boolean => this.evidence.events.kindOf(row) === EventKind.PartlyUnrolled;
    return isBesideVectors && !hasNoRemainder ? event.outcomes.filter((row) => !isUnrolling(row)) : event.outcomes;
  }

  /** A call that alone keeps a copy scalar, and that the linker may still inline. */
  private deferredCallIn(scalar: readonly LoopCopy[]): FindingRecord | null {
    const [{ remarks }, causeOf] = [this.explainer, causeLookup(this.evidence.remarks)];
    for (const copy of scalar) {
      const blockers = remarks
        .rowsOf(copy.event)
        .filter((row) => causeOf(row)?.id === 'call-in-loop')
        .map((row) => remarks.callAt(row));
      if (blockers.length > 0 && blockers.every((call) => call?.verdict === 'deferred')) return blockers[0];
    }
    return null;
  }
}
