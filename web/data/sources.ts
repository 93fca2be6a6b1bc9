import { memo } from '../../src/model/memo.ts';
import { fileNamed, loadBytes } from './scripts.ts';

const loadShard = memo((shard: number) => loadBytes(`sources-${shard}`));

/** The lines of a source, or null if the report does not hold its text. */
export const loadLines = memo(async (name: string): Promise<string[] | null> => {
  const slice = fileNamed(name)?.bytes;
  if (!slice) return null;
  const bytes = (await loadShard(slice.shard)).subarray(slice.start, slice.end);
  return new TextDecoder().decode(bytes).split(/\r?\n/);
});

/** What comes before `column` on a line. Columns count bytes, and each that was not UTF-8 has become U+FFFD. */
export function textBefore(line: string, column: number): string {
  let bytes = 1;
  let length = 0;
  for (const character of line) {
    if (bytes >= column) break;
    bytes += character < '\x80' || character === '\ufffd' ? 1 : new TextEncoder().encode(character).length;
    length += character.length;
  }
  return line.slice(0, length);
}
