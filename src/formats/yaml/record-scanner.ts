import { HashIndex, mix, NOT_FOUND, stir } from '../../model/hash-index.ts';
import {
  type HotnessId,
  type LocationId,
  NO_ARGUMENTS,
  NO_HOTNESS,
  NO_LOCATION,
  type StringId,
} from '../../model/ids.ts';
import { newlinesIn } from '../../model/newlines.ts';
import type { RemarkSink } from '../sink.ts';
import { type EntryDecoder, Role } from './entry.ts';

/** Scanning reads whole words, so this many bytes must follow the text, and must not be spaces. */
export const SLACK = 16;

// An entry's cells. Its text follows them, so that one cache miss brings both.
const LENGTH = 0;
const LINES = 1;
const ROLE = 2;
const VALUE = 3;
/** Equal for entries that differ only in a value that varies, such as a callee. */
const SHAPE = 4;
/** The decoder's epoch when it was decoded. */
const EPOCH = 5;
/** The entry that was there instead, the last time that this one was a wrong guess. */
const SUCCESSOR = 6;
const TEXT = 8;

const FIRST_ENTRY = 8;
const NOT_DECODED = -1;
const ALWAYS_CURRENT = 2 ** 30 - 1;
const FOUR_SPACES = 0x20202020;
const GUESSES = 1 << 13;
const MAX_CELLS = 2 << 20;
const REQUIRED = (1 << Role.Tag) | (1 << Role.Pass) | (1 << Role.Name) | (1 << Role.Function);

/** Reads the records in LLVM's layout from its buffer. It serves one reader at a time. */
export interface RecordScanner {
  readonly bytes: Buffer;
  /** The lines and the records that the last `scan` read. */
  readonly counts: { lines: number; records: number };
  /** Reads records and blank lines into the decoder's sink. Returns where anything else starts, or `end`. */
  scan(decoder: EntryDecoder, start: number, end: number): number;
}

/**
 * Remark files repeat a few thousand lines millions of times, so each distinct entry is decoded once. Most entries are
 * not even hashed, since what followed an entry last time usually follows it again.
 *
 * This is a closure over arrays that never move, because V8 then compiles their addresses and bounds in. That makes it a
 * fifth quicker than a class, for as long as a thread has made only one.
 */
export function recordScanner(capacity: number): RecordScanner {
  const bytes = Buffer.allocUnsafeSlow(capacity);
  const view = new DataView(bytes.buffer);
  /** An entry is named by the offset of its cells. Entry 0 is empty, and matches nothing. */
  const cells = new Int32Array(MAX_CELLS + 2 * (TEXT + (capacity >> 3)));
  const doubles = new Float64Array(cells.buffer);
  const index = new HashIndex();
  const guesses = new Int32Array(GUESSES);
  const fields = new Int32Array(Role.Argument);
  const args = new Int32Array(capacity >> 2);
  const counts = { lines: 0, records: 0 };
  let used = FIRST_ENTRY;
  /** Whose ids the entries hold. */
  let lastDecoder: WeakRef<EntryDecoder> | undefined;

  // An entry of under eight bytes is kept as two words, which may overlap.
  const firstWord = (at: number, length: number): number =>
    view.getInt32(at, true) << (length < 4 ? 32 - 8 * length : 0);
  const lastWord = (at: number, length: number): number => (length < 4 ? 0 : view.getInt32(at + length - 4, true));

  /**
   * A longer one is kept as doubles: its last eight bytes, where values differ, and then the others. Text makes no NaN,
   * which could only cause a second decoding.
   */
  function hasText(entry: number, at: number, length: number): boolean {
    const last = (length - 8) | 0;
    if (last < 0)
      return firstWord(at, length) === cells[entry + TEXT] && lastWord(at, length) === cells[entry + TEXT + 1];
    const text = (entry + TEXT) >> 1;
    if (view.getFloat64((at + last) | 0, true) !== doubles[text]) return false;
    for (let i = 0; i < last; i = (i + 8) | 0) {
      if (view.getFloat64((at + i) | 0, true) !== doubles[(text + 1 + (i >> 3)) | 0]) return false;
    }
    return true;
  }

  function keepText(entry: number, at: number, length: number): void {
    if (length < 8) {
      cells[entry + TEXT] = firstWord(at, length);
      cells[entry + TEXT + 1] = lastWord(at, length);
      return;
    }
    const text = (entry + TEXT) >> 1;
    doubles[text] = view.getFloat64(at + length - 8, true);
    for (let i = 0; i < length - 8; i += 8) doubles[text + 1 + (i >> 3)] = view.getFloat64(at + i, true);
  }

  function isAt(entry: number, at: number, end: number): boolean {
    const length = cells[entry + LENGTH];
    const next = (at + length) | 0;
    return length > 0 && next <= end && hasText(entry, at, length) && view.getInt32(next, true) !== FOUR_SPACES;
  }

  function forget(): void {
    used = FIRST_ENTRY;
    index.clear();
    guesses.fill(0);
    cells[SUCCESSOR] = 0;
  }

  /**
   * Tries the entry that took the place of this guess last time. Code that is optimized again, or inlined elsewhere,
   * brings its places and callees in the same order, and other entries take turns.
   */
  function surprise(guess: number, at: number, end: number): number {
    const successor = cells[guess + SUCCESSOR];
    if (isAt(successor, at, end)) return successor;
    if (used >= MAX_CELLS) {
      // This bounds the memory on huge inputs.
      forget();
      return lookUp(at);
    }
    const entry = lookUp(at);
    cells[guess + SUCCESSOR] = entry;
    return entry;
  }

  function lookUp(start: number): number {
    let hash = 0;
    let lines = 0;
    let at = start;
    do {
      let word = view.getInt32(at, true);
      let newlines = newlinesIn(word);
      while (newlines === 0) {
        hash = stir(hash, word);
        at = (at + 4) | 0;
        word = view.getInt32(at, true);
        newlines = newlinesIn(word);
      }
      const unusedBits = Math.clz32(newlines & (~newlines + 1));
      hash = mix(hash, word << unusedBits);
      at += 4 - (unusedBits >> 3);
      lines++;
    } while (view.getInt32(at, true) === FOUR_SPACES);

    const length = at - start;
    for (let entry = index.first(hash); entry !== NOT_FOUND; entry = index.next(hash)) {
      if (cells[entry + LENGTH] === length && hasText(entry, start, length)) return entry;
    }
    index.insert(hash, used);
    return remember(start, length, lines);
  }

  function remember(start: number, length: number, lines: number): number {
    const entry = used;
    used += TEXT + (((length + 7) >> 3) << 1);
    keepText(entry, start, length);
    cells[entry + LENGTH] = length;
    cells[entry + LINES] = lines;
    cells[entry + EPOCH] = NOT_DECODED;
    cells[entry + SUCCESSOR] = 0;
    return entry;
  }

  function decode(decoder: EntryDecoder, entry: number, start: number): void {
    const role = decoder.decode(bytes, start, start + cells[entry + LENGTH]);
    const isFixedText = role === Role.Argument ? decoder.key === decoder.plainTextKey : role <= Role.Name;
    cells[entry + ROLE] = role;
    cells[entry + VALUE] = decoder.value;
    cells[entry + SHAPE] = mix(mix(1, role), isFixedText ? ~decoder.value : role === Role.Argument ? decoder.key : 0);
    cells[entry + EPOCH] = decoder.hasLocation ? decoder.epoch : ALWAYS_CURRENT;
  }

  /** Returns where the record or the blank line ends; `start` if neither is there. */
  function readRecord(decoder: EntryDecoder, epoch: number, start: number, end: number): number {
    let seen = 0;
    let count = 0;
    let lines = 0;
    let shape = 0;
    let name = 0;
    let context = 0;
    for (let at = start; at < end; ) {
      const slot = context & (GUESSES - 1);
      let entry = guesses[slot];
      if (!isAt(entry, at, end)) {
        entry = surprise(entry, at, end);
        guesses[slot] = entry;
      }
      if (cells[entry + EPOCH] < epoch) decode(decoder, entry, at);
      const role = cells[entry + ROLE];
      at = (at + cells[entry + LENGTH]) | 0;
      lines = (lines + cells[entry + LINES]) | 0;
      // What follows a location is the function, which stays the same through remarks of many names.
      context = role === Role.Location ? 1 : (shape >> 4) ^ cells[entry + SHAPE] ^ name;
      shape = cells[entry + SHAPE];
      if (role === Role.Argument && seen & (1 << Role.Arguments)) {
        args[count++] = cells[entry + VALUE];
      } else if (role < Role.Argument) {
        if (seen & (1 << role) || (seen === 0 && role !== Role.Tag)) break;
        seen |= 1 << role;
        fields[role] = cells[entry + VALUE];
        if (role === Role.Name) name = shape >> 8;
      } else if (seen === 0 ? role === Role.Blank || role === Role.End : role === Role.End) {
        if (seen !== 0 && (seen & REQUIRED) !== REQUIRED) break;
        if (seen !== 0) addRecord(decoder.sink, seen, count);
        counts.lines += lines;
        return at;
      } else if (role !== Role.Blank) break;
    }
    return start;
  }

  function addRecord(sink: RemarkSink, seen: number, argumentCount: number): void {
    const { pools } = sink;
    counts.records++;
    const kind = fields[Role.Tag] + 1;
    const change = seen & (1 << Role.Added) ? fields[Role.Added] : 0;
    sink.add(
      pools.internNumberedType(kind, fields[Role.Pass] as StringId, fields[Role.Name] as StringId, change),
      fields[Role.Function] as StringId,
      seen & (1 << Role.Location) ? (fields[Role.Location] as LocationId) : NO_LOCATION,
      pools.internArgumentList(args, argumentCount),
      seen & (1 << Role.Hotness) ? (fields[Role.Hotness] as HotnessId) : NO_HOTNESS,
      NO_ARGUMENTS,
    );
  }

  function scan(decoder: EntryDecoder, start: number, end: number): number {
    if (lastDecoder?.deref() !== decoder) {
      forget();
      lastDecoder = new WeakRef(decoder);
    }
    counts.lines = counts.records = 0;
    const epoch = decoder.currentEpoch();
    for (let at = start, next = start; ; at = next) {
      next = readRecord(decoder, epoch, at, end);
      if (next === at) return at;
    }
  }

  return { bytes, counts, scan };
}
