import type { LoopVerdict } from '../../model/finding.ts';
import { EMPTY_STRING, type LocationId, NO_LOCATION, type Row, type StringId } from '../../model/ids.ts';
import { memoPerObject } from '../../model/memo.ts';
import { causeLookup } from '../advice/cause-lookup.ts';
import { type FindingRecord, type Note, newRecord } from '../findings/record.ts';
import type { Evidence } from '../program/evidence.ts';
import type { Program } from '../program/program.ts';
import type { LoopCopy, LoopFate, LoopSite } from '../program/site.ts';
import { EventKind } from '../remarks/events.ts';
import { attribute } from './attribute.ts';
import type { CallFindings } from './calls.ts';
import { SiteContents } from './loop-contents.ts';
import { LoopReasons, reasonsIn } from './loop-reasons.ts';
import { vectorizerOf } from './vectorizer.ts';

const SERIAL_NOTES = {
  'in-order-sum': 'InOrderSum',
  'scalar-call': 'ScalarCall',
  'scalar-operation': 'ScalarOperation',
} as const;

/** One finding for each loop site. */
export function loopFindings({ evidence, loops }: Program, calls: CallFindings): FindingRecord[] {
  const topic = new LoopTopic(evidence, calls);
  const { code } = evidence.build;
  const contents = code && new SiteContents(evidence, code);
  return loops.map((site) => {
    const record = topic.recordOf(site);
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
  private readonly reasons: LoopReasons;

  constructor(
    private readonly evidence: Evidence,
    private readonly calls: CallFindings,
  ) {
    this.reasons = new LoopReasons(evidence);
  }

  recordOf(site: LoopSite): FindingRecord {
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
    record.reasons = this.reasons.inOrder(scalar.flatMap((copy) => this.reasonsOf(copy)));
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
    else if (scalar.length > 0) this.explain(record, scalar);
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

  private reasonsOf({ event }: LoopCopy): Row[] {
    return event?.fate === 'scalar' ? reasonsIn(this.evidence, event) : [];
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

  private isCall(row: Row): boolean {
    return causeLookup(this.evidence.remarks)(row)?.id === 'call-in-loop';
  }

  private callAt(row: Row): FindingRecord | null {
    const { evidence } = this;
    return this.calls.leftAt(evidence.locationOf(row), evidence.remarks.function(row), evidence.events.isFromGcc(row));
  }

  /** A call that alone keeps a copy scalar, and that the linker may still inline. */
  private deferredCallIn(scalar: readonly LoopCopy[]): FindingRecord | null {
    for (const copy of scalar) {
      const blockers = this.reasonsOf(copy)
        .filter((row) => this.isCall(row))
        .map((row) => this.callAt(row));
      if (blockers.length > 0 && blockers.every((call) => call?.verdict === 'deferred')) return blockers[0];
    }
    return null;
  }

  /** Adds what the machine code tells about why copies are scalar, and names the call that is in the way. */
  private explain(record: FindingRecord, scalar: readonly LoopCopy[]): void {
    const [main] = record.reasons;
    const call = main !== undefined && this.isCall(main) ? this.callAt(main) : null;
    if (call) [record.callee, record.calleeAt] = [call.callee, call.calleeAt];
    const serial = scalar.find(({ work }) => work?.serial);
    if (serial?.work?.serial && main === undefined) {
      const { cause, instruction, callee } = serial.work.serial;
      record.note = SERIAL_NOTES[cause];
      record.callee = callee;
      record.noteAt = this.userLocationIn(serial, instruction);
    } else if (main === undefined && scalar.some(({ event }) => event?.fate === 'vectorized'))
      record.note = 'Scalarized';
    else if (main === undefined && scalar.every(({ event, loops }) => !event || loops.length > 0))
      record.note = this.whySilent(scalar[0].function);
    else if (main !== undefined && this.reasons.isAboutExits(main)) {
      record.noteAt = scalar.map((copy) => this.boundsCheckIn(copy)).find(Boolean) ?? NO_LOCATION;
      if (record.noteAt !== NO_LOCATION) record.note = 'BoundsCheck';
    }
  }

  private userLocationIn({ loops }: LoopCopy, instruction: number): LocationId {
    const { build } = this.evidence;
    const frames = build.code?.frames;
    if (!frames || loops.length === 0) return NO_LOCATION;
    const chain = frames.chain(loops[0].loop.function.file.frames[instruction]).map((frame) => frames.location(frame));
    return chain.find((location) => this.evidence.isUserLine(location)) ?? NO_LOCATION;
  }

  /** Where an exit of a copy leads to a panic for an index. */
  private boundsCheckIn(copy: LoopCopy): LocationId {
    const { evidence } = this;
    const loop = copy.loops[0]?.loop;
    if (!loop) {
      const start = copy.event?.start ?? NO_LOCATION;
      return this.checkedIndexes(evidence).has(start) ? start : NO_LOCATION;
    }
    const { calls, file } = loop.function;
    const isCheck = (target: StringId): boolean => evidence.functions.plainName(target) === 'panic_bounds_check';
    const checks = new Set(
      calls.filter(({ target }) => isCheck(target)).map(({ instruction }) => file.frames[instruction]),
    );
    const exit = loop.exits.find((instruction) => checks.has(file.frames[instruction]));
    return exit === undefined ? NO_LOCATION : this.userLocationIn(copy, exit);
  }

  private readonly checkedIndexes = memoPerObject((evidence: Evidence): Set<LocationId> => {
    const rows = Array.from(evidence.events.all(EventKind.NoDefinition));
    const checks = rows.filter((row) => evidence.functions.plainName(evidence.calleeOf(row)) === 'panic_bounds_check');
    return new Set(checks.map((row) => evidence.locationOf(row)));
  });

  private whySilent(symbol: StringId): Note {
    const unit = this.evidence.functions.unitOf(symbol);
    const level = unit?.flags.findLast((flag) => /^-O|opt-level=/.test(flag)) ?? '';
    return unit?.optimized === false ? 'NotOptimized' : /[1gsz]$|^-O$/.test(level) ? 'VectorizerOff' : 'NoRemark';
  }
}
