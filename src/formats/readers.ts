import type { ChunkReader, RemarkSink } from './sink.ts';
import { YamlReader } from './yaml/reader.ts';

/** How many leading bytes decide an input's format. */
export const HEAD_BYTES = 64;

export interface Format {
  matches(head: Buffer): boolean;
  /** `path` is the input's, for formats that point at other files. */
  open(sink: RemarkSink, path: string): ChunkReader;
}

/** It takes whatever no other format claims, so that YAML with a damaged start still gives its other records. */
export const YAML: Format = { matches: () => true, open: (sink) => new YamlReader(sink) };

const FORMATS: Format[] = [YAML];

export const formatOf = (head: Buffer): Format => FORMATS.find((format) => format.matches(head)) ?? YAML;

export const isGzip = (head: Uint8Array): boolean => head[0] === 0x1f && head[1] === 0x8b;
