import { HashIndex, mix, NOT_FOUND, stir } from '../../model/hash-index.ts';
import type { StringId } from '../../model/ids.ts';
import { grown } from '../../model/int-list.ts';
import type { RemarkSink } from '../sink.ts';
import { EntryDecoder, Role } from './entry.ts';

/** Scanning reads whole words, so this many bytes must follow the text, and must not be spaces. */
export const SLACK = 16;

// An entry's cells.
const START = 0;
export const LENGTH = 1;
export const LINES = 2;
export const ROLE = 3;
export const VALUE = 4;
/** Equal for entries that differ only in a value that varies, such as a callee. */
export const SHAPE = 5;
/** The cache's epoch when it was decoded. */
const EPOCH = 6;
const CELLS = 8;

const ALWAYS_CURRENT = 2 ** 30;
const FOUR_SPACES = 0x20202020;
const GUESSES = 1 << 13;
const MAX_TEXT_BYTES = 8 << 20;

/**
 * Decodes each distinct entry once: remark files repeat a few thousand lines millions of times.
 * Most entries are not even hashed, since what followed an entry last time usually follows it again.
 */
export class EntryCache {
  /** An entry is named by the offset of its cells. Offset 0 is unused. */
  cells: Int32Array = new Int32Array(1024);
  private cellsUsed = CELLS;
  private text: Uint8Array = new Uint8Array(1 << 14);
  private textView = new DataView(this.text.buffer);
  private textUsed = 0;
  private index = new HashIndex();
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
    if (this.textUsed < MAX_TEXT_BYTES) return;
    this.cellsUsed = CELLS;
    this.textUsed = 0;
    this.index = new HashIndex();
    this.guesses.fill(0);
  }

  /** The entry that starts at `at`. `context` is any number that tends to come before the same entry. */
  find(bytes: Buffer, view: DataView, at: number, end: number, context: number): number {
    const slot = context & (GUESSES - 1);
    let entry = this.guesses[slot];
    const after = at + this.cells[entry + LENGTH];
    if (entry === 0 || after > end || !this.isAt(entry, view, at) || view.getInt32(after, true) === FOUR_SPACES) {
      entry = this.lookUp(bytes, view, at);
      this.guesses[slot] = entry;
    }
    if (this.cells[entry + EPOCH] < this.epoch) this.decode(entry, bytes, at);
    return entry;
  }

  /** Compares eight bytes at a time, as doubles. Text makes no NaN, which could only cause a second decoding. */
  private isAt(entry: number, view: DataView, at: number): boolean {
    const known = this.textView;
    const start = this.cells[entry + START];
    const last = this.cells[entry + LENGTH] - 8;
    if (last < 0) {
      for (let i = 0; i < last + 8; i++) if (view.getUint8(at + i) !== known.getUint8(start + i)) return false;
      return true;
    }
    if (view.getFloat64(at + last, true) !== known.getFloat64(start + last, true)) return false;
    for (let i = 0; i < last; i += 8) {
      if (view.getFloat64(at + i, true) !== known.getFloat64(start + i, true)) return false;
    }
    return true;
  }

  private lookUp(bytes: Buffer, view: DataView, start: number): number {
    let hash = 0;
    let lines = 0;
    let at = start;
    for (;;) {
      const word = view.getInt32(at, true);
      // The lowest set bit of `newlines` marks the word's first newline.
      const zeroed = word ^ 0x0a0a0a0a;
      const newlines = ((zeroed - 0x01010101) | 0) & ~zeroed & 0x80808080;
      if (newlines === 0) {
        hash = stir(hash, word);
        at += 4;
        continue;
      }
      const unusedBits = Math.clz32(newlines & -newlines);
      hash = mix(hash, word << unusedBits);
      at += 4 - (unusedBits >> 3);
      lines++;
      if (view.getInt32(at, true) !== FOUR_SPACES) break;
    }
    const index = this.index;
    for (let entry = index.first(hash); entry !== NOT_FOUND; entry = index.next(hash)) {
      if (this.cells[entry + LENGTH] === at - start && this.isAt(entry, view, start)) return entry;
    }
    index.insert(hash, this.cellsUsed);
    return this.remember(view, start, at - start, lines, bytes);
  }

  private remember(view: DataView, start: number, length: number, lines: number, bytes: Buffer): number {
    const entry = this.cellsUsed;
    this.cellsUsed += CELLS;
    if (this.cellsUsed > this.cells.length) this.cells = grown(this.cells, this.cellsUsed);
    if (this.textUsed + length + SLACK > this.text.length) {
      this.text = grown(this.text, this.textUsed + length + SLACK);
      this.textView = new DataView(this.text.buffer);
    }
    const { textView, textUsed, cells } = this;
    for (let i = 0; i < length; i += 4) textView.setInt32(textUsed + i, view.getInt32(start + i, true), true);
    this.textUsed += length;
    cells[entry + START] = textUsed;
    cells[entry + LENGTH] = length;
    cells[entry + LINES] = lines;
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
