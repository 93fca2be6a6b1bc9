import { on } from 'node:events';
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import type { InputContext, Metadata } from '../formats/metadata.ts';
import { formatOf, HEAD_BYTES, isGzip, YAML } from '../formats/readers.ts';
import type { ChunkReader, RemarkSink } from '../formats/sink.ts';
import { isSystemError, systemReason } from '../system/system-error.ts';
import { findTarget, stringsBeside } from './companions.ts';
import { STDIN } from './discover.ts';

/** A whole input, or a run of whole records in a YAML file. */
export interface Span {
  path: string;
  start: number;
  /** Infinity for the rest of the file. */
  end: number;
}

type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** Small enough that a chunk is still in the processor's cache when it is scanned. */
const CHUNK_BYTES = 1 << 18;
/** Fresh memory is slow to touch, so buffers are reused. Reads that overlap in time each take their own. */
const spareBuffers: Buffer[] = [];
const MAX_GZIP_DEPTH = 2;

function* fileChunks({ path, start, end }: Span): Generator<Uint8Array> {
  const file = openSync(path, 'r');
  const chunkBuffer = spareBuffers.pop() ?? Buffer.allocUnsafeSlow(CHUNK_BYTES);
  try {
    for (let at = start; at < end; ) {
      // A pipe has no positions, so a read from the start goes on from wherever the file is.
      const count = readSync(file, chunkBuffer, 0, Math.min(CHUNK_BYTES, end - at), start === 0 ? null : at);
      if (count === 0) return;
      at += count;
      yield chunkBuffer.subarray(0, count);
    }
  } finally {
    spareBuffers.push(chunkBuffer);
    closeSync(file);
  }
}

/** Yields all that can be inflated before it reports a cut or corrupt stream. */
async function* gunzipped(chunks: Chunks, sink: RemarkSink): AsyncGenerator<Uint8Array> {
  const gunzip = (await import('node:zlib')).createGunzip({ chunkSize: 1 << 18 });
  const { Readable } = await import('node:stream');
  const compressed = Readable.from(chunks);
  const inflated = on(gunzip, 'data', { close: ['end'], highWaterMark: 4 });
  compressed.on('error', (error) => gunzip.destroy(error)).pipe(gunzip);
  try {
    for await (const [chunk] of inflated) yield chunk;
  } catch (error) {
    sink.damage({ line: null, offset: gunzip.bytesWritten, reason: `gzip: ${(error as Error).message}` });
  }
}

/** The same chunks, of which the first holds the head that tells the format. */
async function* withWholeHead(chunks: Chunks): AsyncGenerator<Uint8Array> {
  let head: Uint8Array | null = new Uint8Array(0);
  for await (const chunk of chunks) {
    const joined: Uint8Array = head?.length ? Buffer.concat([head, chunk]) : chunk;
    head = head && joined.length < HEAD_BYTES ? Buffer.from(joined) : null;
    if (!head) yield joined;
  }
  if (head?.length) yield head;
}

async function* startingWith(first: Uint8Array, rest: Chunks): AsyncGenerator<Uint8Array> {
  yield first;
  yield* rest;
}

async function readChunks(chunks: Chunks, span: Span, sink: RemarkSink, gzipDepth: number): Promise<number> {
  const rest = withWholeHead(chunks);
  const first = await rest.next();
  if (first.done) return 0;
  const head = Buffer.from(first.value.subarray(0, HEAD_BYTES));
  if (isGzip(head) && gzipDepth < MAX_GZIP_DEPTH) {
    return readChunks(gunzipped(startingWith(Buffer.from(first.value), copied(rest)), sink), span, sink, gzipDepth + 1);
  }
  const { path } = span;
  const reader: ChunkReader = (span.start > 0 ? YAML : formatOf(head)).open(sink, {
    size: path === STDIN || gzipDepth > 0 ? null : statSync(path).size,
    findStrings: () => stringsBeside(path),
    follow: (metadata) => follow(path, metadata, sink),
  });
  reader.push(first.value);
  for await (const chunk of rest) {
    if (reader.hasRefused?.()) break;
    reader.push(chunk);
  }
  reader.end();
  return reader.lines ?? 0;
}

/** Reads the remarks file that `holder` points at, with the strings that `holder` has for it. */
function follow(holder: string, { strings, externalFile }: Metadata, sink: RemarkSink): void {
  const path = findTarget(holder, externalFile);
  const refuse = (reason: string): void => sink.damage({ line: null, offset: null, reason });
  if (path === null) {
    refuse(`its remarks are in ${externalFile}, which is missing. Put that file beside it, or compile again`);
    return;
  }
  const targetSink: RemarkSink = {
    pools: sink.pools,
    resolveFile: sink.resolveFile,
    add: sink.add.bind(sink),
    damage: (damage) => sink.damage({ ...damage, file: path }),
  };
  const inputContext: InputContext = {
    size: statSync(path).size,
    findStrings: () => strings,
    follow: () => refuse(`it points at ${path}, which holds no remarks but points further`),
  };
  let reader: ChunkReader | undefined;
  for (const chunk of fileChunks({ path, start: 0, end: Infinity })) {
    reader ??= formatOf(Buffer.from(chunk.subarray(0, HEAD_BYTES))).open(targetSink, inputContext);
    reader.push(chunk);
  }
  reader?.end();
}

/** For a consumer that keeps chunks, whose memory the file reader reuses. */
async function* copied(chunks: Chunks): AsyncGenerator<Uint8Array> {
  for await (const chunk of chunks) yield Buffer.from(chunk);
}

/** Reads a span of any format into `sink`, and returns how many lines it has. */
export async function readInput(span: Span, sink: RemarkSink): Promise<number> {
  try {
    return await readChunks(span.path === STDIN ? process.stdin : fileChunks(span), span, sink, 0);
  } catch (error) {
    if (!isSystemError(error) || !['open', 'read'].includes(error.syscall ?? '')) throw error;
    sink.damage({ line: null, offset: null, reason: systemReason(error) });
    return 0;
  }
}
