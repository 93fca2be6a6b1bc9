import { mix } from '../../model/hash-index.ts';
import type { ArgumentListId, HotnessId, LocationId, Row, StringId, TypeId } from '../../model/ids.ts';
import { NO_ARGUMENTS } from '../../model/ids.ts';
import { zeros } from '../../model/int-list.ts';
import type { RemarkSink } from '../sink.ts';

const CELLS = 8;
const START = 0;
const HASH = 1;
const FIELDS = 2;
const ROW = 7;
/** Repeats lie close together, and a table of this size stays in the processor's cache. */
const MAX_SLOTS = 1 << 13;
/** Enough to tell blocks apart; a damaged length can be anything. */
const HASHED_WORDS = 64;

/** The remarks of recent blocks. Most blocks repeat an earlier one word for word, and need no decoding. */
export class RecentBlocks {
  private readonly cells: Int32Array;
  private slot = 0;
  private start = 0;
  private hash = 0;

  constructor(
    private readonly words: Int32Array,
    private readonly sink: RemarkSink,
  ) {
    this.cells = zeros(Math.min(MAX_SLOTS, 1 << (32 - Math.clz32(words.length >> 4))) * CELLS);
  }

  /** If the block in these words is known, gives the sink its remark again. */
  replay(start: number, end: number): boolean {
    const { words, cells } = this;
    const hashedEnd = Math.min(end, start + HASHED_WORDS);
    let sum = 0;
    for (let at = start + 2; at < hashedEnd; at++) sum = (Math.imul(sum, 0x01000193) + words[at]) | 0;
    const hash = mix(mix(1, sum), 0);
    const slot = Math.imul(hash, CELLS) & (cells.length - 1);
    if (cells[slot + HASH] === hash) {
      let at = start;
      for (let known = cells[slot + START]; at < end && words[known] === words[at]; known++) at++;
      if (at === end) {
        if (this.sink.repeat) this.sink.repeat(cells[slot + ROW] as Row);
        else this.deliver(slot);
        return true;
      }
    }
    this.slot = slot;
    this.start = start;
    this.hash = hash;
    return false;
  }

  /** Gives the sink the remark of the block that `replay` did not know. */
  add(type: TypeId, symbol: StringId, location: LocationId, args: ArgumentListId, hotness: HotnessId): void {
    const { cells, slot } = this;
    cells[slot + START] = this.start;
    cells[slot + HASH] = this.hash;
    cells[slot + FIELDS] = type;
    cells[slot + FIELDS + 1] = symbol;
    cells[slot + FIELDS + 2] = location;
    cells[slot + FIELDS + 3] = args;
    cells[slot + FIELDS + 4] = hotness;
    this.deliver(slot);
    cells[slot + ROW] = this.sink.lastRow ?? 0;
  }

  private deliver(slot: number): void {
    const { cells } = this;
    this.sink.add(
      cells[slot + FIELDS] as TypeId,
      cells[slot + FIELDS + 1] as StringId,
      cells[slot + FIELDS + 2] as LocationId,
      cells[slot + FIELDS + 3] as ArgumentListId,
      cells[slot + FIELDS + 4] as HotnessId,
      NO_ARGUMENTS,
    );
  }
}
