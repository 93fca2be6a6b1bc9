import type { Build } from '../model/build.ts';
import { memo, memoPerObject } from '../model/memo.ts';
import { splitLines } from './columns.ts';

type Texts = Pick<Build, 'sources' | 'readSource'>;

export const sourcesByName = memoPerObject(
  ({ sources }: Pick<Build, 'sources'>) => new Map([...sources.values()].map((source) => [source.name, source])),
);

/** A reader of source files by their names in findings; it gives null for those whose text is not at hand. */
export const sourceText = memoPerObject((build: Texts): ((file: string) => string | null) =>
  memo((file: string) => {
    const source = sourcesByName(build).get(file);
    const bytes = source && build.readSource(source);
    return bytes ? new TextDecoder().decode(bytes) : null;
  }),
);

/** The same, as lines. */
export const sourceLines = memoPerObject((build: Texts): ((file: string) => string[] | null) =>
  memo((file: string) => {
    const [text, source] = [sourceText(build)(file), sourcesByName(build).get(file)];
    return source && text !== null ? splitLines(text, source.language) : null;
  }),
);
