import { IntList } from '../../model/int-list.ts';
import { SampleCollector, type Samples, UNKNOWN_BINARY } from '../../model/samples.ts';
import { UserError } from '../../model/user-error.ts';
import { AddressSpaces } from './address-spaces.ts';
import { FIELD, type PerfEvent, RECORD, RECORD_HEADER_BYTES, readEvent, u16, u32, u64 } from './perf-layout.ts';
import { PerfStacks, type Unwinding } from './perf-stacks.ts';

const MISC = { dataMapping: 1 << 13, exec: 1 << 13, hasBuildId: 1 << 14, hasBuildIdSize: 1 << 15 };
const BUILD_ID_BYTES = 20;
/** A profile without rounds is taken in parts of this many samples. */
const MAX_WAITING_SAMPLES = 1 << 14;
const NOTABLE_LOSS = 0.02;

/** Samples that wait in a chunk of the input. */
interface Batch {
  bytes: Buffer;
  starts: IntList;
}

const textAt = (record: Buffer, at: number): string => record.toString('utf8', at).replace(/\0.*/s, '');

/** Reads the records of a perf.data, in chunks that are cut anywhere. It keeps a chunk for a while after `push`. */
export class PerfRecords {
  private readonly collector = new SampleCollector();
  private readonly spaces = new AddressSpaces();
  private readonly stacks: PerfStacks;
  private readonly events: PerfEvent[] = [];
  private readonly eventsById = new Map<number, PerfEvent>();
  private readonly buildIds = new Map<string, string>();
  /** The event that counts: a measure of time, if there is one. */
  private chosen: PerfEvent | undefined;
  /** The mapping that a sample needs can come as late as the round after it. */
  private earlier: Batch[] = [];
  private current: Batch[] = [];
  private waiting = 0;
  private rest: Buffer = Buffer.alloc(0);
  private toSkip = 0;
  private count = 0;
  private periods = 0;
  private lost = 0;
  private damaged = 0;
  private isUnreadable = false;

  constructor(unwinding: Unwinding) {
    this.stacks = new PerfStacks(this.collector, this.spaces, unwinding);
  }

  addEvent(attr: Buffer, ids: Buffer): void {
    const event = readEvent(attr);
    this.events.push(event);
    for (let at = 0; at + 8 <= ids.length; at += 8) this.eventsById.set(u64(ids, at), event);
    const usable = this.events.filter(({ fields }) => fields & FIELD.ip && fields & FIELD.tid);
    this.chosen = ['time', 'other'].flatMap((kind) => usable.filter(({ measures }) => measures === kind))[0];
  }

  addBuildId(record: Buffer): void {
    const size = u16(record, 4) & MISC.hasBuildIdSize ? record[32] : BUILD_ID_BYTES;
    this.buildIds.set(textAt(record, 36), record.toString('hex', 12, 12 + Math.min(size, BUILD_ID_BYTES)));
  }

  push(chunk: Buffer): void {
    if (this.isUnreadable) return;
    const bytes = this.rest.length > 0 ? Buffer.concat([this.rest, chunk]) : chunk;
    let at = this.toSkip;
    while (at + RECORD_HEADER_BYTES <= bytes.length) {
      const size = u16(bytes, at + 6);
      this.isUnreadable = size < RECORD_HEADER_BYTES;
      if (this.isUnreadable || at + size > bytes.length) break;
      const type = u32(bytes, at);
      if (type === RECORD.sample) this.hold(bytes, at);
      else at += this.read(type, bytes.subarray(at, at + size));
      at += size;
    }
    this.toSkip = Math.max(0, at - bytes.length);
    this.rest = bytes.subarray(at);
  }

  end(isCutShort = false): Samples {
    this.finishRound();
    this.finishRound();
    const { collector, count, lost, damaged } = this;
    const warn = (text: string): number => collector.warnings.push(text);
    if (this.isUnreadable) warn('the profile is damaged, and was read only up to the damage.');
    else if (isCutShort || this.rest.length > 0) warn('the profile is cut short, and was read up to its end.');
    if (damaged > 0) warn(`skipped damaged records of the profile: ${damaged}.`);
    if (lost > count * NOTABLE_LOSS) warn(`perf lost ${lost} samples, since the machine was too busy.`);
    if (this.chosen?.measures === 'other')
      warn('the profile counts an event other than time, and shares are of that event.');
    const samples = collector.finish({ profiler: 'perf', unit: 'samples', addressing: 'file' });
    // Each sample weighs as much as its period, which perf varies to keep up its rate.
    return {
      ...samples,
      weights: samples.weights.map((weight) => (weight * count) / (this.periods || 1)),
      total: count,
    };
  }

  /** Returns how many bytes follow the record without being part of it. */
  private read(type: number, record: Buffer): number {
    const misc = u16(record, 4);
    if (type === RECORD.finishedRound) this.finishRound();
    else if ((type === RECORD.mmap || type === RECORD.mmap2) && !(misc & MISC.dataMapping)) this.map(type, record);
    else if (type === RECORD.comm && misc & MISC.exec) this.spaces.exec(u32(record, 8), this.timeOf(record));
    else if (type === RECORD.fork) this.fork(record);
    else if (type === RECORD.lost) this.lost += u64(record, 16);
    else if (type === RECORD.buildId) this.addBuildId(record);
    else if (type === RECORD.attr) {
      const end = RECORD_HEADER_BYTES + u32(record, 12);
      this.addEvent(record.subarray(RECORD_HEADER_BYTES, end), record.subarray(end));
    } else if (type === RECORD.compressed || type === RECORD.compressed2) {
      throw new UserError('it is compressed. Record it again without -z.');
    }
    return type === RECORD.tracingData ? u32(record, 8) : type === RECORD.auxtrace ? u64(record, 8) : 0;
  }

  private fork(record: Buffer): void {
    const [pid, parent] = [u32(record, 8), u32(record, 12)];
    // A new thread has its process's pid. For a process that ran before the recording, perf makes up a fork without a time.
    if (pid !== parent && this.timeOf(record) > 0) this.spaces.fork(pid, parent, this.timeOf(record));
  }

  private map(type: number, record: Buffer): void {
    const isLong = type === RECORD.mmap2;
    const name = textAt(record, isLong ? 72 : 40);
    const isFile = /^\/(?!\/anon|memfd:)/.test(name);
    const hasBuildId = isLong && u16(record, 4) & MISC.hasBuildId;
    const buildId = hasBuildId ? record.toString('hex', 44, 44 + record[40]) : this.buildIds.get(name);
    const start = u64(record, 16);
    this.spaces.map(u32(record, 8), {
      time: this.timeOf(record),
      start,
      end: start + u64(record, 24),
      fileOffset: isFile ? u64(record, 32) : 0,
      binary: this.collector.binary(isFile || name === '[vdso]' ? name : UNKNOWN_BINARY, buildId),
    });
  }

  private timeOf(record: Buffer): number {
    const [first] = this.events;
    const own = first?.offsets.identifier ? this.eventsById.get(u64(record, record.length - 8)) : undefined;
    const fromEnd = (own ?? first)?.timeFromEnd;
    return fromEnd ? u64(record, record.length - fromEnd) : 0;
  }

  private hold(bytes: Buffer, start: number): void {
    if (this.current[this.current.length - 1]?.bytes !== bytes) this.current.push({ bytes, starts: new IntList() });
    this.current[this.current.length - 1].starts.push(start);
    if (++this.waiting === MAX_WAITING_SAMPLES) this.finishRound();
  }

  private finishRound(): void {
    for (const { bytes, starts } of this.earlier) {
      for (let i = 0; i < starts.length; i++) this.addSample(bytes, starts.at(i));
    }
    [this.earlier, this.current, this.waiting] = [this.current, [], 0];
  }

  private addSample(bytes: Buffer, start: number): void {
    const first = this.events[0];
    const idAt = this.events.length > 1 ? first.offsets.identifier || first.offsets.id : 0;
    const event = idAt ? this.eventsById.get(u64(bytes, start + idAt)) : first;
    if (!event || event.counter !== this.chosen?.counter) return;
    if (u16(bytes, start + 6) < event.offsets.rest) {
      this.damaged++;
      return;
    }
    const period = event.offsets.period ? u64(bytes, start + event.offsets.period) || 1 : 1;
    this.collector.add(this.stacks.stackOf(event, bytes, start), period);
    this.periods += period;
    this.count++;
  }
}
