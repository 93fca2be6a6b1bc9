import { memoPerObject } from '../../model/memo.ts';
import type { FileIndex } from '../source/source-index.ts';

/** Most directives are a `#define`, an `#else` or an `#endif`. */
const [LETTER_D, LETTER_E] = [100, 101];

const includesOf = memoPerObject((file: FileIndex): string[] =>
  file.source.directives
    .filter(({ start }) => file.source.bytes[start + 1] !== LETTER_D && file.source.bytes[start + 1] !== LETTER_E)
    .flatMap((directive) => /^#\s*include\s*["<](?:\.\.?\/)*([^">]+)/.exec(file.text(directive))?.[1] ?? []),
);

/** A file, and those of the project's files that it includes. A name that fits several takes them all. */
export function withIncludes(
  name: string,
  all: readonly string[],
  indexOf: (name: string) => FileIndex | null,
): FileIndex[] {
  const names = new Set([name]);
  for (const each of names) {
    const file = indexOf(each);
    for (const included of file && all.length > 1 ? includesOf(file) : [])
      for (const other of all) if (`/${other}`.endsWith(`/${included}`)) names.add(other);
  }
  return [...names].flatMap((each) => indexOf(each) ?? []);
}
