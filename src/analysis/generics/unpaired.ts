// A program has legacy symbols, and the compile that counts copies has v0 symbols. An instance that this compile merged
// or optimized away, or that a dependency made, is known by its legacy symbol alone. Its bytes still belong to its item.
import type { RemarkSet } from '../../model/build.ts';
import { groupBy } from '../../model/multimap.ts';
import { sourceAt } from '../describe.ts';
import { parseRustName, type RustName } from '../symbols/rust-name.ts';
import { type Definition, sampleNames } from './definitions.ts';
import { NO_MATCH, scoreName } from './name-match.ts';

/** Legacy names do not number their closures. */
const unnumbered = (name: RustName): RustName => ({
  ...name,
  path: name.path.map((segment) => segment.replace(/^\{closure#\d+\}$/, '{{closure}}')),
});

/** Each definition that only a binary's legacy symbols show, with the v0 definition of its line and name. */
export function unpairedDefinitions(set: RemarkSet, definitions: readonly Definition[]): [Definition, Definition][] {
  const unpaired = definitions.filter(
    ({ mangling, instances }) => mangling === 'legacy' && instances.every(({ copies }) => copies === 0),
  );
  if (unpaired.length === 0) return [];
  const { pools } = set.remarks;
  const placeOf = ({ location }: Definition): string => `${sourceAt(set, location)?.name}:${pools.lineAt(location)}`;
  const byPlace = groupBy(
    definitions.filter(({ mangling, location }) => mangling === 'v0' && pools.lineAt(location) > 0),
    placeOf,
  );
  return unpaired.flatMap((legacy): [Definition, Definition][] => {
    // One line of a macro defines many functions, and one line of code several closures.
    const fitting = (byPlace.get(placeOf(legacy)) ?? []).filter((v0) => {
      const sample = unnumbered(sampleNames(set, v0, v0.instances).next().value);
      return scoreName(parseRustName(legacy.name), sample, v0.module, { crate: '', isCertain: true }) > NO_MATCH;
    });
    return fitting.length === 1 ? [[legacy, fitting[0]]] : [];
  });
}
