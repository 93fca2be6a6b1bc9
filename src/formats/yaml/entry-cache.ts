import { HashIndex, mix, NOT_FOUND, stir } from '../../model/hash-index.ts';
import type { StringId } from '../../model/ids.ts';
import { grown } from '../../model/int-list.ts';
import { newlinesIn } from '../../model/newlines.ts';
import type { RemarkSink } from '../sink.ts';
import { EntryDecoder, Role } from './entry.ts';

/** Scanning reads whole words, so this many bytes must follow the text, and must not be spaces. */
export const SLACK = 16;

// An entry's cells. Its text follows them, so that one cache miss brings both.
export const LENGTH = 0;
export const LINES = 1;
export const ROLE = 2;
export const VALUE = 3;
/** Equal for entries that differ only in a value that varies, such as a callee. */
export const SHAPE = 4;
/** The cache's epoch when it was decoded. */
const EPOCH = 5;
/** The entry that was there instead, the last time that this one was a wrong guess. */
const SUCCESSOR = 6;
const TEXT = 7;

const FIRST_ENTRY = 8;
const ALWAYS_CURRENT = 2 ** 30;
const FOUR_SPACES = 0x20202020;
const GUESSES = 1 << 13;
const MAX_CELLS = 2 << 20;

/**
 * Decodes each distinct entry once: remark files repeat a few thousand lines millions of times.
 * Most entries are not even hashed, since what followed an entry last time usually follows it again.
 */
export class EntryCache {
  /** An entry is named by the offset of its cells. Entry 0 is empty, and matches nothing. */
  cells: Int32Array = new Int32Array(1 << 14);
  private text: DataView = new DataView(this.cells.buffer);
  private used = FIRST_ENTRY;
  private readonly index = new HashIndex();
  private readonly guesses = new Int32Array(GUESSES);
  private readonly decoder: EntryDecoder;
  private readonly plainTextKey: StringId;
  /** Advances when recorded names start to mean other files, which outdates the entries with locations. */
  private epoch = 0;
  private resolveFile: RemarkSink['resolveFile'];

  constructor(
    private readonly sink: RemarkSink,
    stringTable?: readonly StringId[],
  ) {
    this.decoder = new EntryDecoder(sink, stringTable);
    this.plainTextKey = sink.pools.strings.intern('String');
    this.resolveFile = sink.resolveFile;
  }

  /** Call between records: it may forget every entry, which bounds the memory on huge inputs. */
  refresh(): void {
    if (this.resolveFile !== this.sink.resolveFile) this.epoch++;
    this.resolveFile = this.sink.resolveFile;
    if (this.used < MAX_CELLS) return;
    this.used = FIRST_ENTRY;
    this.index.clear();
    this.guesses.fill(0);
    this.cells[SUCCESSOR] = 0;
  }

  /** The entry that starts at `at`. `context` is any number that tends to come before the same entry. */
  find(bytes: Buffer, view: DataView, at: number, end: number, context: number): number {
    const slot = context & (GUESSES - 1);
    let entry = this.guesses[slot];
    if (!this.isAt(entry, view, at, end)) {
      entry = this.surprise(entry, bytes, view, at, end);
      this.guesses[slot] = entry;
    }
    if (this.cells[entry + EPOCH] < this.epoch) this.decode(entry, bytes, at);
    return entry;
  }

  /**
   * Tries the entry that took the place of this guess last time. Code that is optimized again, or inlined elsewhere,
   * brings its places and callees in the same order, and other entries take turns.
   */
  private surprise(guess: number, bytes: Buffer, view: DataView, at: number, end: number): number {
    const successor = this.cells[guess + SUCCESSOR];
    if (this.isAt(successor, view, at, end)) return successor;
    const entry = this.lookUp(bytes, view, at);
    this.cells[guess + SUCCESSOR] = entry;
    return entry;
  }

  private isAt(entry: number, view: DataView, at: number, end: number): boolean {
    const length = this.cells[entry + LENGTH];
    return (
      length > 0 &&
      at + length <= end &&
      areEqual(view, at, this.text, (entry + TEXT) << 2, length) &&
      view.getInt32(at + length, true) !== FOUR_SPACES
    );
  }

  private lookUp(bytes: Buffer, view: DataView, start: number): number {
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

    const { index, cells, text } = this;
    const length = at - start;
    for (let entry = index.first(hash); entry !== NOT_FOUND; entry = index.next(hash)) {
      if (cells[entry + LENGTH] === length && areEqual(view, start, text, (entry + TEXT) << 2, length)) return entry;
    }
    index.insert(hash, this.used);
    return this.remember(view, start, length, lines, bytes);
  }

  private remember(view: DataView, start: number, length: number, lines: number, bytes: Buffer): number {
    const entry = this.used;
    this.used += TEXT + ((length + 3) >> 2);
    if (this.used >= this.cells.length) {
      this.cells = grown(this.cells, this.used + 1);
      this.text = new DataView(this.cells.buffer);
    }
    const { text, cells } = this;
    for (let i = 0; i < length; i += 4) text.setInt32(((entry + TEXT) << 2) + i, view.getInt32(start + i, true), true);
    cells[entry + LENGTH] = length;
    cells[entry + LINES] = lines;
    cells[entry + SUCCESSOR] = 0;
    this.decode(entry, bytes, start);
    return entry;
  }

  private decode(entry: number, bytes: Buffer, start: number): void {
    const { cells, decoder } = this;
    const role = decoder.decode(bytes, start, start + cells[entry + LENGTH]);
    const isFixedText = role === Role.Argument ? decoder.key === this.plainTextKey : role <= Role.Name;
    cells[entry + ROLE] = role;
    cells[entry + VALUE] = decoder.value;
    cells[entry + SHAPE] = mix(mix(1, role), isFixedText ? ~decoder.value : role === Role.Argument ? decoder.key : 0);
    cells[entry + EPOCH] = decoder.hasLocation ? this.epoch : ALWAYS_CURRENT;
  }
}

/** Compares eight bytes at a time, as doubles. Text makes no NaN, which could only cause a second decoding. */
function areEqual(a: DataView, startA: number, b: DataView, startB: number, length: number): boolean {
  const last = length - 8;
  if (last < 0) {
    if (length < 4)
      return a.getInt32(startA, true) << (32 - length * 8) === b.getInt32(startB, true) << (32 - length * 8);
    return (
      a.getInt32(startA, true) === b.getInt32(startB, true) &&
      a.getInt32(startA + length - 4, true) === b.getInt32(startB + length - 4, true)
    );
  }
  if (a.getFloat64(startA + last, true) !== b.getFloat64(startB + last, true)) return false;
  for (let i = 0; i < last; i += 8) if (a.getFloat64(startA + i, true) !== b.getFloat64(startB + i, true)) return false;
  return true;
}
