import type { Build } from '../model/build.ts';
import { memo, memoPerObject } from '../model/memo.ts';

type Texts = Pick<Build, 'sources' | 'readSource'>;

/** A reader of source files by their names in findings; it gives null for those whose text is not at hand. */
export const sourceText = memoPerObject((build: Texts): ((file: string) => string | null) => {
  const byName = new Map([...build.sources.values()].map((source) => [source.name, source]));
  return memo((file: string) => {
    const source = byName.get(file);
    const bytes = source && build.readSource(source);
    return bytes ? new TextDecoder().decode(bytes) : null;
  });
});

/** The same, as lines. */
export const sourceLines = memoPerObject((build: Texts): ((file: string) => string[] | null) =>
  memo((file: string) => sourceText(build)(file)?.replaceAll('\r\n', '\n').split('\n') ?? null),
);
