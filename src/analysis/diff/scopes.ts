import { groupBy } from '../../model/multimap.ts';
import { compareText } from '../words.ts';
import { calleeName } from './names.ts';
import { areAsMany, areSingle, Pairing, pairFiles } from './pairing.ts';
import { shingles, similarity } from './similarity.ts';
import type { CodeOf, Site } from './site.ts';

/** How alike the code of two functions must be for one to count as the other, renamed and edited. */
const RENAMED_SIMILARITY = 0.8;

/** One function's sites, in source order. */
export interface Scope {
  /** On the old side, the name that the file has now. */
  file: string;
  name: string;
  line: number | null;
  sites: Site[];
  above: Scope | null;
  below: Scope | null;
}

export const bySourceOrder = (a: Site, b: Site): number =>
  (a.line ?? 0) - (b.line ?? 0) || a.column - b.column || compareText(a.subject, b.subject);

function scopesOf(sites: Site[], rename: (file: string) => string): Scope[] {
  return [...groupBy(sites, (site) => site.file)].flatMap(([file, inFile]) => {
    const groups = groupBy(inFile.sort(bySourceOrder), (site) => `${site.scopeLine} ${site.scope}`);
    const scopes = Array.from(groups.values(), (own): Scope => {
      return { file: rename(file), name: own[0].scope, line: own[0].scopeLine, sites: own, above: null, below: null };
    });
    for (const [i, scope] of scopes.entries())
      [scope.above, scope.below] = [scopes[i - 1] ?? null, scopes[i + 1] ?? null];
    return scopes;
  });
}

const loopsIn = (scope: Scope): Site[] => scope.sites.filter((site) => site.topic === 'loop');
const outcomes = (scope: Scope): string => scope.sites.map((site) => `${site.verdict} ${site.cause}`).join();

/** Finds each old function among the new ones: by its name, then by its code, then by its place. */
export function pairScopes(before: Site[], after: Site[], codeOf: CodeOf): Map<Scope, Scope> {
  const filesOf = (sites: Site[]): string[] => sites.map((site) => site.file);
  const files = pairFiles(filesOf(before), filesOf(after));
  const named = new Pairing(
    scopesOf(before, (file) => files.get(file) ?? file),
    scopesOf(after, (file) => file),
  );
  const nameInFile = (scope: Scope): string => `${scope.file}\0${scope.name}`;
  const codeIn = (scope: Scope): string | null => {
    const pieces = scope.sites.filter((site) => site.line !== null).map(codeOf);
    return pieces.length === 0 || pieces.includes(null) ? null : [...new Set(pieces)].join(' ');
  };

  named
    .byKey(nameInFile, areSingle)
    // Lambdas and overloaded templates share a name.
    .byKey((scope) => `${nameInFile(scope)}\0${codeIn(scope) ?? outcomes(scope)}`, areAsMany)
    .byKey(nameInFile)
    // Moved to another file, or given other parameters.
    .byKey((scope) => scope.name, areSingle)
    .byKey((scope) => `${scope.file}\0${calleeName(scope.name, scope.file)}`, areSingle);
  if (named.isFinished) return named.pairs;

  // A function that the other side still has or calls was not renamed.
  const namesIn = (sites: Site[]): Set<string> => new Set(sites.map((site) => site.subject));
  const [oldNames, newNames] = [namesIn(before), namesIn(after)];
  const isGone = (names: Set<string>) => (scope: Scope) => !names.has(calleeName(scope.name, scope.file));
  const renames = new Pairing(named.before.filter(isGone(newNames)), named.after.filter(isGone(oldNames)));
  renames.add(named.pairs).byKey(codeIn, areSingle);

  const prints = new Map<Scope, Set<string>>();
  for (const scope of [...renames.before, ...renames.after]) {
    const code = loopsIn(scope).length > 0 ? codeIn(scope) : null;
    if (code !== null) prints.set(scope, shingles(code));
  }
  const printOf = (scope: Scope): Set<string> => prints.get(scope) ?? new Set();
  renames.bySimilarity(
    (scope) => prints.has(scope),
    (a, b) => (a.file === b.file ? similarity(printOf(a), printOf(b)) : 0),
    RENAMED_SIMILARITY,
  );

  // Without code, a renamed function has the same outcomes, or is the only one of its shape in its place.
  const lacksCode = ([a]: Scope[], [b]: Scope[]): boolean => codeIn(a) === null || codeIn(b) === null;
  const isOnlyCandidate = (old: Scope[], now: Scope[]): boolean => areSingle(old, now) && lacksCode(old, now);
  const hasPlaces = before.some((site) => site.line !== null);
  const shape = (sites: Site[]): string => sites.map((site) => site.topic + (hasPlaces ? site.column : '')).join();
  const anchors = new Map([...renames.pairs].flatMap((pair, i) => pair.map((scope): [Scope, number] => [scope, i])));
  const placeOf = (scope: Scope): number | undefined => (hasPlaces && scope.above ? anchors.get(scope.above) : -1);
  const placeAndShape = (scope: Scope): string | null =>
    loopsIn(scope).length > 0 && placeOf(scope) !== undefined
      ? `${scope.file}\0${placeOf(scope)}\0${shape(loopsIn(scope))}`
      : null;
  const outline = (scope: Scope): string =>
    hasPlaces
      ? `${shape(scope.sites)}\0${outcomes(scope)}\0${scope.sites.map((site) => site.subject)}`
      : `${loopsIn(scope).map((site) => site.verdict)}`;
  return renames
    .byKey(
      (scope) => (outline(scope) ? `${scope.file}\0${outline(scope)}` : null),
      (old, now) => areAsMany(old, now) && lacksCode(old, now),
    )
    .byKey(placeAndShape, isOnlyCandidate).pairs;
}
