import { readFileSync } from 'node:fs';
import type { Fix } from '../../analysis/advice/catalogue.ts';
import { packagePath } from '../../system/package-root.ts';

/**
 * The lines of a fix's example, as a diff from before to after. The command comes first, behind a `$`.
 * Where there are several files, `@@ NAME @@` starts each.
 */
export const exampleOf = ({ id }: Fix): string[] =>
  readFileSync(packagePath(`examples/advice/${id}.diff`), 'utf8')
    .trimEnd()
    .split(/\r?\n/);

const LANGUAGE_NAMES = { c: 'C', 'c++': 'C++', rust: 'Rust', other: 'other languages' };

/** Such as "C and C++, with clang". */
export function audienceOf({ languages, compilers }: Fix): string {
  const names = languages.map((language) => LANGUAGE_NAMES[language]).join(' and ');
  return compilers ? `${names}, with ${compilers.join(' or ').replace('gcc', 'GCC')}` : names;
}
