// LLVM's `REMARKS` header, and YAML whose values are positions in a string table (yaml-strtab, up to LLVM 19).
import { type InputContext, internStrings, LOST_STRINGS, type Metadata } from './metadata.ts';
import type { ChunkReader, RemarkSink } from './sink.ts';
import { YamlReader } from './yaml/reader.ts';

const MAGIC = 'REMARKS\0';
const VERSION_AT = 8;
const TABLE_SIZE_AT = 16;
const TABLE_AT = 24;
const CHUNK_BYTES = 1 << 18;

export const hasRemarksHeader = (head: Buffer): boolean => head.toString('latin1', 0, MAGIC.length) === MAGIC;

/** LLVM would quote a pass whose name was a number. */
export const isIndexedYaml = (head: Buffer): boolean =>
  /^(\xEF\xBB\xBF)?--- !\w+\r?\nPass: +\d+\r?\n/.test(head.toString('latin1'));

type Header = { offset: number; reason: string } | { strings: Buffer | null; rest: Buffer };

function readHeader(bytes: Buffer): Header {
  if (bytes.length < TABLE_AT) return { offset: bytes.length, reason: 'the file is cut short' };
  const version = bytes.readBigUInt64LE(VERSION_AT);
  if (version !== 0n) return { offset: VERSION_AT, reason: `remark version ${version} needs a newer optlens` };
  const end = TABLE_AT + Number(bytes.readBigUInt64LE(TABLE_SIZE_AT));
  if (end > bytes.length) return { offset: TABLE_SIZE_AT, reason: 'the string table is longer than the file' };
  return { strings: end > TABLE_AT ? bytes.subarray(TABLE_AT, end) : null, rest: bytes.subarray(end) };
}

/** What the header points at; null if the documents themselves follow it. */
export function headerMetadata(bytes: Buffer): Metadata | null {
  const header = readHeader(bytes);
  if ('reason' in header || header.rest.at(-1) !== 0 || header.rest.toString('latin1', 0, 3) === '---') return null;
  return { strings: header.strings, externalFile: header.rest.toString('utf8', 0, header.rest.indexOf(0)) };
}

export function readWithHeader(bytes: Buffer, sink: RemarkSink, inputContext: InputContext): void {
  const header = readHeader(bytes);
  const metadata = headerMetadata(bytes);
  if ('reason' in header) sink.damage({ line: null, ...header });
  else if (metadata) inputContext.follow(metadata);
  else {
    const { strings, rest } = header;
    const reader = new YamlReader(sink, strings ? internStrings(strings, sink.pools) : undefined);
    for (let at = 0; at < rest.length; at += CHUNK_BYTES) reader.push(rest.subarray(at, at + CHUNK_BYTES));
    reader.end();
  }
}

export function openIndexedYaml(sink: RemarkSink, inputContext: InputContext): ChunkReader {
  const strings = inputContext.findStrings();
  if (strings) return new YamlReader(sink, internStrings(strings, sink.pools));
  return { push() {}, end: () => sink.damage({ line: null, offset: null, reason: LOST_STRINGS }) };
}
