// The layouts are those of include/uapi/linux/perf_event.h and tools/perf/Documentation/perf.data-file-format.txt in Linux.

export const RECORD = {
  mmap: 1,
  lost: 2,
  comm: 3,
  fork: 7,
  sample: 9,
  mmap2: 10,
  attr: 64,
  tracingData: 66,
  buildId: 67,
  finishedRound: 68,
  auxtrace: 71,
  compressed: 81,
  compressed2: 83,
} as const;

export const FIELD = {
  ip: 1 << 0,
  tid: 1 << 1,
  time: 1 << 2,
  addr: 1 << 3,
  read: 1 << 4,
  callchain: 1 << 5,
  id: 1 << 6,
  cpu: 1 << 7,
  period: 1 << 8,
  streamId: 1 << 9,
  raw: 1 << 10,
  branchStack: 1 << 11,
  userRegisters: 1 << 12,
  userStack: 1 << 13,
  identifier: 1 << 16,
} as const;

/** The fields of 8 bytes with which a sample starts, in their order. */
const LEADING = ['identifier', 'ip', 'tid', 'time', 'addr', 'id', 'streamId', 'cpu', 'period'] as const;
/** Those that follow the time at the end of every other record. */
const AFTER_TIME = FIELD.id | FIELD.streamId | FIELD.cpu | FIELD.identifier;

const HARDWARE = 0;
const SOFTWARE = 1;
const DUMMY_EVENT = 9;
const X86_64_REGISTERS = 0xff0fff;

export const RECORD_HEADER_BYTES = 8;

/** These give 0 past the end. Buffer's own readers check more, which doubles the time for a sample. */
export const u16 = (bytes: Buffer, at: number): number => bytes[at] | (bytes[at + 1] << 8);
export const u32 = (bytes: Buffer, at: number): number => (u16(bytes, at) | (u16(bytes, at + 2) << 16)) >>> 0;
/** User addresses, sizes and times are all below 2^53. */
export const u64 = (bytes: Buffer, at: number): number => u32(bytes, at) + u32(bytes, at + 4) * 2 ** 32;

export const bitCount = (bits: number): number => (bits >>> 0).toString(2).replaceAll('0', '').length;

/** One event of a profile, and where its samples have their fields. */
export interface PerfEvent {
  /** Equal for the same counter on the different cores of a hybrid CPU. */
  counter: string;
  measures: 'time' | 'other' | 'nothing';
  fields: number;
  /** From the record's start; 0 for a field that it lacks. */
  offsets: Record<(typeof LEADING)[number] | 'rest', number>;
  /** From the end of a record that is no sample; 0 if those have no time. */
  timeFromEnd: number;
  readFormat: number;
  hasBranchIndex: boolean;
  /** How many user registers a sample has, if they are those of x86-64; otherwise 0. */
  registerCount: number;
}

/** Reads a `perf_event_attr`. Older kernels have shorter ones. */
export function readEvent(attr: Buffer): PerfEvent {
  const word = (at: number): number => u32(attr, at);
  const [type, config, fields] = [word(0), word(8), word(24)];
  const offsets = { rest: RECORD_HEADER_BYTES } as PerfEvent['offsets'];
  for (const name of LEADING) {
    offsets[name] = fields & FIELD[name] ? offsets.rest : 0;
    if (offsets[name]) offsets.rest += 8;
  }
  const isTime = (type === HARDWARE && (config === 0 || config === 9)) || (type === SOFTWARE && config <= 1);
  const hasTrailer = (word(40) & (1 << 18)) !== 0 && offsets.time !== 0;
  return {
    counter: `${type} ${config}`,
    measures: isTime ? 'time' : type === SOFTWARE && config === DUMMY_EVENT ? 'nothing' : 'other',
    fields,
    offsets,
    timeFromEnd: hasTrailer ? 8 * (1 + bitCount(fields & AFTER_TIME)) : 0,
    readFormat: word(32),
    hasBranchIndex: (word(72) & (1 << 17)) !== 0,
    registerCount: word(80) === X86_64_REGISTERS && word(84) === 0 ? bitCount(X86_64_REGISTERS) : 0,
  };
}

/** The size of the counter values that a sample has at `at`. */
export function counterBytes({ readFormat }: PerfEvent, bytes: Buffer, at: number): number {
  const [times, each] = [bitCount(readFormat & 0b11), 1 + bitCount(readFormat & 0b10100)];
  return 8 * (readFormat & 0b1000 ? 1 + times + u64(bytes, at) * each : times + each);
}
