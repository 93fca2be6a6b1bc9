import { Lines } from '../../analysis/source/lines.ts';
import { compareText } from '../../analysis/words.ts';
import type { Build } from '../../model/build.ts';
import type { TextPiece } from '../../model/report/report-index.ts';
import type { Language, SourceFile } from '../../model/source-file.ts';
import type { ReportFolder } from './folder.ts';

/**
 * Files share a script up to this size, since thousands of tiny files are slow to write and to publish.
 * A longer file is cut between lines, so that the viewer can show some of them before it has all.
 */
const SHARD_BYTES = 1 << 19;
const NEWLINE = 10;

const countLineEnds = (text: Buffer, language: Language): number =>
  new Lines(text, language === 'rust').lineAt(text.length) - 1;

/** Adds the text of each source that may be shown and that `keeps` accepts. Returns where each went. */
export async function addSources(
  folder: ReportFolder,
  build: Build,
  keeps: (name: string) => boolean,
): Promise<Map<SourceFile, TextPiece[]>> {
  const placed = new Map<SourceFile, TextPiece[]>();
  let texts: Uint8Array[] = [];
  let shard = 0;
  let size = 0;
  const flush = (): void => {
    if (texts.length > 0) folder.add(`sources-${shard++}`, texts.length === 1 ? texts[0] : Buffer.concat(texts));
    texts = [];
    size = 0;
  };

  function place(text: Buffer, language: Language, firstLine: number): TextPiece[] {
    const piece = text.subarray(0, text.indexOf(NEWLINE, SHARD_BYTES) + 1 || text.length);
    if (size + piece.length > SHARD_BYTES) flush();
    const slice = { shard, start: size, end: size + piece.length, firstLine };
    texts.push(piece);
    size += piece.length;
    if (piece.length === text.length)
      return [{ ...slice, lastLine: firstLine > 1 ? firstLine + countLineEnds(piece, language) : null }];
    const nextLine = firstLine + countLineEnds(piece, language);
    return [{ ...slice, lastLine: nextLine - 1 }, ...place(text.subarray(piece.length), language, nextLine)];
  }

  for (const source of [...build.sources.values()].sort((a, b) => compareText(a.name, b.name))) {
    const text =
      source.text === 'available' && !source.isOutsideRoots && keeps(source.name) ? build.readSource(source) : null;
    if (text !== null)
      placed.set(source, place(Buffer.from(text.buffer, text.byteOffset, text.length), source.language, 1));
    await folder.catchUp();
  }
  flush();
  return placed;
}
