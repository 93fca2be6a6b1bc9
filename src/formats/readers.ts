import { isMachO, remarkSections } from './binary/mach-o-commands.ts';
import type { ReadAt } from './binary/object-file.ts';
import { bitstreamMetadata, isBitstream, readBitstream } from './bitstream/reader.ts';
import { GccReader, isGccJson } from './gcc/reader.ts';
import type { InputContext, Metadata } from './metadata.ts';
import { isGzip, profileKindOf } from './profile/kinds.ts';
import type { ChunkReader, RemarkSink } from './sink.ts';
import { hasRemarksHeader, headerMetadata, isIndexedYaml, openIndexedYaml, readWithHeader } from './strtab.ts';
import { padded, wholeInput } from './whole-input.ts';
import { YamlReader } from './yaml/reader.ts';

/** How many leading bytes decide an input's format. */
export const HEAD_BYTES = 64;

/** Metadata in a file of its own is a path and a string table. Larger files are not searched for it. */
const MAX_METADATA_BYTES = 256 << 20;

export interface Format {
  matches(head: Buffer): boolean;
  open(sink: RemarkSink, inputContext: InputContext): ChunkReader;
}

const startsWith = (text: string) => (head: Buffer) => head.toString('latin1', 0, text.length) === text;

export { isGzip };
export const isDatabase = startsWith('SQLite format 3\0');

const binary = (matches: Format['matches'], read: typeof readBitstream): Format => ({
  matches,
  open: (sink, inputContext) => wholeInput(sink, inputContext.size, (bytes) => read(bytes, sink, inputContext)),
});

/** A file that users may well take for an input, with the reason why it is none. */
const refused = (matches: Format['matches'], reason: string): Format => ({
  matches,
  open: (sink) => ({ push() {}, hasRefused: () => true, end: () => sink.damage({ line: null, offset: null, reason }) }),
});

/** It takes whatever no other format claims, so that YAML with a damaged start still gives its other records. */
export const YAML: Format = { matches: () => true, open: (sink) => new YamlReader(sink) };

/** YAML whose lines end in a bare carriage return. */
const CR_YAML: Format = {
  matches: (head) => /^(\xEF\xBB\xBF)?[-#%!][^\r\n]*\r[^\n]+$/.test(head.toString('latin1')),
  open(sink) {
    const reader = new YamlReader(sink);
    return {
      push: (chunk) => reader.push(Uint8Array.from(chunk, (byte) => (byte === 0x0d ? 0x0a : byte))),
      end: () => reader.end(),
    };
  },
};

const FORMATS: Format[] = [
  binary(isBitstream, readBitstream),
  binary(hasRemarksHeader, readWithHeader),
  binary(isMachO, readMachO),
  { matches: isIndexedYaml, open: openIndexedYaml },
  { matches: isGccJson, open: (sink) => new GccReader(sink) },
  refused(isDatabase, 'it is a database, which only `optlens sql` reads, as its only input'),
  refused(
    (head) => profileKindOf(head) !== null,
    'it is a profile, which holds no remarks. Name its file to `optlens hot`',
  ),
  refused(startsWith('PAR1'), 'it is a Parquet file. Query it with DuckDB or Spark'),
  refused(startsWith('\x7fELF'), 'an ELF file holds no remarks. Name the *.opt.* file that was written with it'),
  CR_YAML,
];

export const formatOf = (head: Buffer): Format => FORMATS.find((format) => format.matches(head)) ?? YAML;

function metadataOf(bytes: Buffer): Metadata | null {
  return isBitstream(bytes) ? bitstreamMetadata(padded(bytes)) : hasRemarksHeader(bytes) ? headerMetadata(bytes) : null;
}

/** What an object, or a section that was copied out of one, points at. Nothing for any other file. */
export function metadataIn(readAt: ReadAt): Metadata[] {
  const head = readAt(0, HEAD_BYTES);
  if (isMachO(head))
    return remarkSections(readAt).flatMap((section) => ('bytes' in section && metadataOf(section.bytes)) || []);
  const metadata = isBitstream(head) || hasRemarksHeader(head) ? metadataOf(readAt(0, MAX_METADATA_BYTES)) : null;
  return metadata ? [metadata] : [];
}

function readMachO(bytes: Buffer, sink: RemarkSink, inputContext: InputContext): void {
  const sections = remarkSections((offset, length) => bytes.subarray(offset, offset + length));
  if (sections.length === 0) {
    const reason =
      'it has no remarks section. Name its *.opt.* file or dSYM bundle, or compile with -fsave-optimization-record';
    sink.damage({ line: null, offset: null, reason });
  }
  for (const section of sections) {
    const metadata = 'bytes' in section && metadataOf(section.bytes);
    const reason = 'reason' in section ? section.reason : 'the remarks section is damaged';
    if (metadata) inputContext.follow(metadata);
    else sink.damage({ line: null, offset: Math.min(section.offset, bytes.length), reason });
  }
}
