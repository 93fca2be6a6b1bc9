import { type InputContext, internStrings, LOST_STRINGS, type Metadata } from '../metadata.ts';
import type { RemarkSink } from '../sink.ts';
import {
  BLOCK_HEADER_BYTES,
  blockOf,
  type Container,
  endOfBlock,
  isBoundary,
  nextBlock,
  readContainer,
  widthOf,
} from './container.ts';
import { Corrupt, Cursor } from './cursor.ts';
import { Block, ContainerType, MAGIC, NEWEST_VERSION } from './layout.ts';
import { MISSING_STRING, RemarkDecoder } from './remark-block.ts';

const CUT_SHORT = 'the file is cut short';
/** How far back from the bad bits an intact block is looked for. The bound keeps recovery linear. */
const RECOVERY_WINDOW = 1024;
const MAX_NAMED_DAMAGES = 1000;

type Report = (offset: number, reason: string) => void;

export const isBitstream = (head: Buffer): boolean => head.length >= 4 && head.readInt32LE(0) === MAGIC;

/** What a metadata container points at; null for any other. `bytes` is padded, as for a Cursor. */
export function bitstreamMetadata(bytes: Buffer): Metadata | null {
  const { type, strings, externalFile } = readContainer(new Cursor(bytes), 0);
  return type === ContainerType.Metadata && externalFile !== null ? { strings, externalFile } : null;
}

/** Reads a container of either version and any type, or several that were joined. `bytes` is padded, as for a Cursor. */
export function readBitstream(bytes: Buffer, sink: RemarkSink, inputContext: InputContext): void {
  const cursor = new Cursor(bytes);
  let damages = 0;
  const report: Report = (offset, reason) => {
    if (++damages <= MAX_NAMED_DAMAGES) sink.damage({ line: null, offset, reason });
  };
  for (let start = 0; start < bytes.length; ) {
    const container = readContainer(cursor, start);
    const { version, type, remarkVersion, externalFile, problems, end } = container;
    if (version === null) report(problems[0]?.offset ?? start, 'the bitstream header is damaged or cut short');
    else if (version > NEWEST_VERSION || remarkVersion !== 0) {
      report(start, `container version ${version} with remark version ${remarkVersion} needs a newer optlens`);
    } else if (type === ContainerType.Metadata) {
      if (externalFile === null) report(end, 'the metadata is damaged or cut short: it names no remarks file');
      else inputContext.follow({ strings: container.strings, externalFile });
    } else {
      for (const { offset, reason } of problems) report(offset, reason);
      const isSeparate = version === 0 && type === ContainerType.Remarks;
      const strings = isSeparate ? inputContext.findStrings() : container.strings;
      if (strings) readRemarks(cursor, start, container, strings, sink, report);
      else if (isSeparate) sink.damage({ line: null, offset: null, reason: LOST_STRINGS });
      else report(end, `${CUT_SHORT} or damaged, and its string table is lost. Compile again to rebuild it`);
    }
    start = end;
  }
  if (damages > MAX_NAMED_DAMAGES) {
    sink.damage({ line: null, offset: null, reason: `${damages - MAX_NAMED_DAMAGES} more places are damaged` });
  }
}

function readRemarks(
  cursor: Cursor,
  start: number,
  container: Container,
  strings: Buffer,
  sink: RemarkSink,
  report: Report,
): void {
  const abbreviations = container.abbreviations.get(Block.Remark) ?? [];
  const decoder = new RemarkDecoder(cursor, abbreviations, internStrings(strings, sink.pools), sink);
  const { end } = container;
  let unnamed = 0;
  let firstUnnamed = 0;
  for (let at = start + 4; at < end; ) {
    cursor.enter(at, at);
    try {
      at = readBlock(cursor, decoder, at, end);
    } catch (error) {
      if (!(error instanceof Corrupt)) throw error;
      if (error !== MISSING_STRING) report(at, error.reason);
      else if (unnamed++ === 0) firstUnnamed = at;
      at = nextBlock(cursor, Math.max(at + 4, (cursor.offset - RECOVERY_WINDOW) & ~3), end);
    }
  }
  if (unnamed > 0) {
    const reason = `${unnamed} of the remarks from here on name strings that are not in the string table`;
    sink.damage({ line: null, offset: firstUnnamed, reason });
  }
}

/** Returns where the block ends. */
function readBlock(cursor: Cursor, decoder: RemarkDecoder, start: number, limit: number): number {
  const header = cursor.word(start);
  const block = blockOf(header);
  const end = endOfBlock(cursor, start);
  if (block < 0 && start + BLOCK_HEADER_BYTES <= limit) throw new Corrupt('no block starts here');
  if (end > limit) throw new Corrupt(`${CUT_SHORT}, or a block's length is wrong`);
  if (block === Block.Remark) decoder.read(start, end, widthOf(header));
  else if (block !== Block.Info && block !== Block.Meta) throw new Corrupt('unknown block');
  else if (!isBoundary(cursor, end)) throw new Corrupt("a block's length is wrong");
  return end;
}
