import { stripVTControlCharacters } from 'node:util';
import { excerptsOfLine } from '../analysis/listing/excerpts.ts';
import { listingOf } from '../analysis/listing/listing.ts';
import { sourceLines } from '../analysis/source-text.ts';
import { listingText } from '../output/terminal/listing.ts';
import type { OpenFile } from './open-file.ts';

/** How many compiled functions are shown for one that was inlined in many. */
const MAX_COPIES = 8;

/** The machine code of the function around a line of the editor's, as `optlens asm` prints it. Null if there is none. */
export function assemblyAt({ compiled, edits }: OpenFile, line: number): string | null {
  const { build, source, index, lines } = compiled;
  // The line itself may be new, so take the nearest one above it that was compiled.
  const compiledLine = lines.findLastIndex((_, at) => at + (edits.shiftOf(at) ?? Infinity) <= line) + 1;
  const holder = index.functionAt(compiledLine, 0);
  if (!holder || !build.code) return null;
  const excerpts = excerptsOfLine(build, build.code, source.name, compiledLine);
  const functions = [...new Set(excerpts.map(({ code }) => code))].slice(0, MAX_COPIES);
  const texts = functions.map((code) => [...listingText(listingOf(build, { code }, {}), sourceLines(build))].join(''));
  return texts.length > 0 ? stripVTControlCharacters(texts.join('\n')) : null;
}
