import { createDemangler, isMangled } from '../../src/analysis/demangle.ts';
import type { Demangle } from '../../src/model/build.ts';
import type { StringId } from '../../src/model/ids.ts';
import { memo } from '../../src/model/memo.ts';
import type { StringTable } from '../../src/model/string-table.ts';
import { index, loadBytes, loadJson } from './scripts.ts';

const unchanged: Demangle = (symbol) => symbol;

const loadOnce = memo(async (): Promise<Demangle> => {
  const [code, given] = await Promise.all([loadBytes('demangler'), 'names' in index.scripts ? loadJson('names') : []]);
  const names = new Map(given as [string, string][]);
  const demangle = createDemangler(() => code);
  return (symbol) => names.get(symbol) ?? demangle(symbol);
});

/** The demangler, which a report of plain C never has to load. */
export const loadDemangler = async (isNeeded = true): Promise<Demangle> =>
  isNeeded || 'names' in index.scripts ? loadOnce(null) : unchanged;

const SIGILS = [...'_?'].map((sigil) => sigil.charCodeAt(0));

export function hasMangledNames(strings: StringTable): boolean {
  for (let id = 1 as StringId; id < strings.length; id++) {
    if (SIGILS.includes(strings.items[strings.offsets[id]]) && isMangled(strings.text(id))) return true;
  }
  return false;
}
