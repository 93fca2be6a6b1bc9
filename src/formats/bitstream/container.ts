import { Corrupt, type Cursor } from './cursor.ts';
import { type Abbreviation, Block, Code, Entry, InfoCode, MAGIC, TOP_LEVEL_WIDTH } from './layout.ts';

/** A block opens with two words: its id and width, then its length. */
export const BLOCK_HEADER_BYTES = 8;

/** A sound container has three. Damaged ones can overlap, so reading all of them would not take linear time. */
const MAX_OTHER_BLOCKS = 16;

/** What a container says outside its remark blocks. */
export interface Container {
  version: number | null;
  type: number | null;
  remarkVersion: number;
  strings: Buffer | null;
  externalFile: string | null;
  abbreviations: Map<number, Abbreviation[]>;
  /** Where the input ends, or another container follows. */
  end: number;
  /** Damage in the blocks that were read for this. */
  problems: { offset: number; reason: string }[];
}

export const widthOf = (header: number): number => header >> (TOP_LEVEL_WIDTH + 8);

/** The id of the block that a top-level word opens, or -1 if it opens none. */
export function blockOf(header: number): number {
  const id = (header >> TOP_LEVEL_WIDTH) & 0xff;
  const width = widthOf(header);
  return (header & 3) === Entry.EnterBlock && id < 0x80 && width >= 2 && width < 8 ? id : -1;
}

export const endOfBlock = (cursor: Cursor, start: number): number =>
  start + BLOCK_HEADER_BYTES + (cursor.word(start + 4) >>> 0) * 4;

/** Whether a block, another container or the input's end is there. */
export function isBoundary(cursor: Cursor, offset: number): boolean {
  const { length } = cursor.bytes;
  return offset < length ? blockOf(cursor.word(offset)) >= 0 || cursor.word(offset) === MAGIC : offset === length;
}

/** After damage: the next place that looks like the start of a remark or meta block, or `end`. */
export function nextBlock(cursor: Cursor, from: number, end: number): number {
  for (let at = from; at + BLOCK_HEADER_BYTES <= end; at += 4) {
    const block = blockOf(cursor.word(at));
    if ((block === Block.Remark || block === Block.Meta) && isBoundary(cursor, endOfBlock(cursor, at))) return at;
  }
  return end;
}

/** Hops over the remark blocks to read all others, since version 1 keeps its strings at the end. */
export function readContainer(cursor: Cursor, start: number): Container {
  const { length } = cursor.bytes;
  const container: Container = {
    version: null,
    type: null,
    remarkVersion: 0,
    strings: null,
    externalFile: null,
    abbreviations: new Map(),
    end: length,
    problems: [],
  };
  let at = start + 4;
  let blocksRead = 0;
  while (at + BLOCK_HEADER_BYTES <= length && cursor.word(at) !== MAGIC) {
    const block = blockOf(cursor.word(at));
    const end = endOfBlock(cursor, at);
    const wantsBlock = block === Block.Info ? container.version === null : block === Block.Meta && !container.strings;
    if (wantsBlock && blocksRead++ < MAX_OTHER_BLOCKS) readBlock(cursor, at, Math.min(end, length), container);
    at = block >= 0 && isBoundary(cursor, end) ? end : nextBlock(cursor, at + 4, length);
  }
  if (at < length && cursor.word(at) === MAGIC) container.end = at;
  return container;
}

function readBlock(cursor: Cursor, start: number, end: number, container: Container): void {
  const block = blockOf(cursor.word(start));
  const width = widthOf(cursor.word(start));
  const abbreviations = [...(container.abbreviations.get(block) ?? [])];
  // BLOCKINFO defines abbreviations for the block that it last selected.
  let defined = abbreviations;
  cursor.enter(start + BLOCK_HEADER_BYTES, end);
  try {
    for (let id = cursor.short(width); id !== Entry.EndBlock; id = cursor.short(width)) {
      cursor.checkEnd();
      if (id === Entry.Define) {
        defined.push(cursor.abbreviation());
        continue;
      }
      const { code, operands, blob } = cursor.record(id, abbreviations);
      const [first, second] = operands.map(Number);
      if (block === Block.Info) {
        if (code !== InfoCode.SelectBlock) continue;
        defined = container.abbreviations.get(first) ?? [];
        container.abbreviations.set(first, defined);
      } else if (code === Code.Container) [container.version, container.type] = [first ?? null, second ?? null];
      else if (code === Code.RemarkVersion) container.remarkVersion = first;
      else if (code === Code.Strings) container.strings = blob;
      else if (code === Code.ExternalFile && end === endOfBlock(cursor, start))
        container.externalFile = blob?.toString() ?? null;
    }
  } catch (error) {
    if (!(error instanceof Corrupt)) throw error;
    if (container.problems.length === 0) container.problems.push({ offset: start, reason: error.reason });
  }
}
