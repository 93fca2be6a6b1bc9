import type { FileIndex } from '../source/source-index.ts';

/** A file, and those of the project's files that it includes. A name that fits several takes them all. */
export function withIncludes(
  name: string,
  all: readonly string[],
  indexOf: (name: string) => FileIndex | null,
): FileIndex[] {
  const names = new Set([name]);
  for (const each of names) {
    const file = indexOf(each);
    for (const directive of file?.source.directives ?? []) {
      const [, included] = /^#\s*include\s*["<](?:\.\.?\/)*([^">]+)/.exec(file?.text(directive) ?? '') ?? [];
      for (const other of included ? all : []) if (`/${other}`.endsWith(`/${included}`)) names.add(other);
    }
  }
  return [...names].flatMap((each) => indexOf(each) ?? []);
}
