import { compareText } from '../../analysis/words.ts';
import type { Build } from '../../model/build.ts';
import type { Slice } from '../../model/report/report-index.ts';
import type { SourceFile } from '../../model/source-file.ts';
import type { ReportFolder } from './folder.ts';

/** Files share a script up to this size, since thousands of tiny files are slow to write and to publish. */
const SHARD_BYTES = 1 << 20;

/** Adds the text of each source that may be shown and that `keeps` accepts. Returns where each went. */
export function addSources(
  folder: ReportFolder,
  build: Build,
  keeps: (name: string) => boolean,
): Map<SourceFile, Slice> {
  const slices = new Map<SourceFile, Slice>();
  let texts: Uint8Array[] = [];
  let shard = 0;
  let size = 0;
  const flush = (): void => {
    if (texts.length > 0) folder.add(`sources-${shard++}`, texts.length === 1 ? texts[0] : Buffer.concat(texts));
    texts = [];
    size = 0;
  };
  for (const source of [...build.sources.values()].sort((a, b) => compareText(a.name, b.name))) {
    const text =
      source.text === 'available' && !source.isOutsideRoots && keeps(source.name) ? build.readSource(source) : null;
    if (text === null) continue;
    if (size + text.length > SHARD_BYTES) flush();
    slices.set(source, { shard, start: size, end: size + text.length });
    texts.push(text);
    size += text.length;
  }
  flush();
  return slices;
}
