import { isMangled } from '../../src/analysis/demangle.ts';
import { memo } from '../../src/model/memo.ts';
import { groupBy } from '../../src/model/multimap.ts';
import type {
  AssemblySection,
  AssemblyShard,
  FunctionCode,
  LinesWithCode,
  ListedFunction,
} from '../../src/model/report/assembly-section.ts';
import { loadDemangler } from '../data/names.ts';
import { index, loadJson } from '../data/scripts.ts';
import { href, type Params } from '../route.ts';
import type { Place } from '../ui/places.tsx';

export const hasAssembly = 'assembly' in index.sections;

/** The value of `asm` in the URL that names no function, and so leaves the choice to the marked line. */
export const ANY_FUNCTION = '1';

export interface NamedFunction extends ListedFunction {
  number: number;
  /** Its name in the URL: its symbol, and a count if several functions have that symbol. */
  key: string;
  name: string;
}

export interface Functions {
  all: NamedFunction[];
  byKey: Map<string, NamedFunction>;
  bySymbol: Map<string, NamedFunction[]>;
  leftOut: number;
}

const loadOnce = memo(async (): Promise<Functions> => {
  const { functions, leftOut } = (await loadJson('assembly')) as AssemblySection;
  const demangle = await loadDemangler(functions.some(({ symbol }) => isMangled(symbol)));
  const all = functions.map((listed, number) => ({
    ...listed,
    number,
    key: listed.symbol,
    name: demangle(listed.symbol),
  }));
  const bySymbol = groupBy(all, ({ symbol }) => symbol);
  for (const namesakes of bySymbol.values())
    for (const [i, each] of namesakes.entries()) if (i > 0) each.key += `~${i + 1}`;
  return { all, byKey: new Map(all.map((each) => [each.key, each])), bySymbol, leftOut };
});

export const loadFunctions = (): Promise<Functions> => loadOnce(null);

/** The lines of a file that each function has code from. */
export async function loadLinesWithCode(file: string): Promise<Map<NamedFunction, Set<number>>> {
  const [{ all }, byFile] = await Promise.all([loadFunctions(), loadJson('assembly-lines') as Promise<LinesWithCode>]);
  return new Map(
    (byFile.find(([name]) => name === file)?.[1] ?? []).map(([number, lines]) => [all[number], new Set(lines)]),
  );
}

export const loadCode = async ({ number, shard }: NamedFunction): Promise<FunctionCode> =>
  ((await loadJson(`assembly-${shard}`)) as AssemblyShard)[number];

/** A link to the source with assembly beside it: that of the function `key`, or of one that holds the place. */
export const assemblyHref = ({ file, line, params }: Place, key = ANY_FUNCTION, more?: Params): string =>
  href('source', { file, line, ...params, asm: key, ...more });

export const hrefOfFunction = ({ file, line, key }: NamedFunction): string => assemblyHref({ file, line }, key);
