import { groupBy } from '../../model/multimap.ts';
import { calleeName, standardName } from './names.ts';
import { areAsMany, areSingle, Pairing, pairFiles } from './pairing.ts';
import { codeOf, hasCode, isLoop, type Site, standingOf } from './site.ts';

/** How alike a site of a deleted function and one of a new function must be to count as the same. */
const SIMILAR_SITES = 0.8;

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

function scopesOf(sites: Site[], rename: (file: string) => string): Scope[] {
  return [...groupBy(sites, (site) => site.file)].flatMap(([file, inFile]) => {
    const groups = groupBy(inFile, (site) => `${site.scopeLine} ${site.scope}`);
    const scopes = Array.from(groups.values(), (own): Scope => {
      return { file: rename(file), name: own[0].scope, line: own[0].scopeLine, sites: own, above: null, below: null };
    });
    for (const [i, scope] of scopes.entries())
      [scope.above, scope.below] = [scopes[i - 1] ?? null, scopes[i + 1] ?? null];
    return scopes;
  });
}

/** From 0 to 1. */
export type Likeness = (a: Site, b: Site) => number;

const ownName = ({ name, file }: Scope): string => calleeName(name, file);
const outcomes = ({ sites }: Scope): string => sites.map(({ verdict, cause }) => `${verdict} ${cause}`).join();
const isCoded = ({ sites }: Scope): boolean => sites.some(hasCode);

/** Finds each old function among the new ones: by its name, then by its code, then by its place. */
export function pairScopes(before: Site[], after: Site[], alike: Likeness): Map<Scope, Scope> {
  const filesOf = (sites: Site[]): string[] => sites.map((site) => site.file);
  const files = pairFiles(filesOf(before), filesOf(after));
  const nameInFile = (scope: Scope): string => `${scope.file}\0${standardName(scope.name)}`;
  const named = new Pairing(
    scopesOf(before, (file) => files.get(file) ?? file),
    scopesOf(after, (file) => file),
  )
    // Lambdas and overloaded templates share a name.
    .byKey(nameInFile, areSingle)
    .byKey((scope) => `${nameInFile(scope)}\0${outcomes(scope)}`, areAsMany)
    .byKey(nameInFile)
    // Moved to another file, or given other parameters.
    .byKey((scope) => scope.name, areSingle)
    .byKey((scope) => `${scope.file}\0${ownName(scope)}`, areSingle);
  if (named.isFinished) return named.pairs;

  // A function that the other side still calls was not renamed.
  const [oldNames, newNames] = [before, after].map((sites) => new Set(sites.map(({ subject }) => subject)));
  const renames = new Pairing(
    named.before.filter((scope) => !newNames.has(ownName(scope))),
    named.after.filter((scope) => !oldNames.has(ownName(scope))),
  ).add(named.pairs);
  const wholeCode = (scope: Scope): string | null => (isCoded(scope) ? telling(scope).map(codeOf).join() : null);
  renames.byKey(wholeCode, areSingle).byBestScore((a, b) => (a.file === b.file ? sharedCode(a, b, alike) : null));
  return pairWithoutCode(
    renames,
    before.some(({ line }) => line !== null),
  ).pairs;
}

/** The sites by which a function is recognized: its loops and inlined calls, which a baseline has too, or else all. */
function telling({ sites }: Scope): Site[] {
  const recorded = sites.filter((site) => isLoop(site) || standingOf(site.verdict) > 0);
  return recorded.length > 0 ? recorded : sites;
}

/** How much of the old function's code the new one has; null if they have no more in common than any two functions. */
function sharedCode(old: Scope, now: Scope, alike: Likeness): number | null {
  const hasLoops = old.sites.some(isLoop);
  const [mine, theirs] = [old, now].map((scope) => (hasLoops ? scope.sites.filter(isLoop) : telling(scope)));
  const isKept = (site: Site): boolean =>
    now.sites.some(
      (other) => other.topic === site.topic && other.subject === site.subject && alike(site, other) >= SIMILAR_SITES,
    );
  const kept = mine.filter(isKept).length;
  const share = kept / Math.max(mine.length, theirs.length);
  return kept > mine.length / 2 && share >= 0.5 ? share : null;
}

/** A renamed function has the same outcomes, or is the only one of its shape in its place and has more in common. */
function pairWithoutCode(renames: Pairing<Scope>, hasPlaces: boolean): Pairing<Scope> {
  const lacksCode = ([a]: Scope[], [b]: Scope[]): boolean => !isCoded(a) || !isCoded(b);
  const loopsIn = ({ sites }: Scope): Site[] => sites.filter(isLoop);
  const shape = (sites: Site[]): string => sites.map((site) => site.topic + (hasPlaces ? site.column : '')).join();
  const outline = (scope: Scope): string =>
    hasPlaces
      ? `${shape(scope.sites)}\0${outcomes(scope)}\0${scope.sites.map((site) => site.subject)}`
      : `${loopsIn(scope).map((site) => site.verdict)}`;
  const anchors = new Map([...renames.pairs].flatMap((pair, i) => pair.map((scope): [Scope, number] => [scope, i])));
  const placeAndShape = (scope: Scope): string | null => {
    const place = hasPlaces && scope.above ? anchors.get(scope.above) : -1;
    return place === undefined || loopsIn(scope).length === 0
      ? null
      : `${scope.file}\0${place}\0${shape(loopsIn(scope))}`;
  };
  const haveMoreInCommon = (a: Scope, b: Scope): boolean =>
    loopsIn(a).some(({ verdict }, i) => verdict === loopsIn(b)[i].verdict) ||
    a.sites.some(({ subject }) => subject !== '' && b.sites.some((other) => other.subject === subject)) ||
    ownName(a).includes(ownName(b)) ||
    ownName(b).includes(ownName(a));
  return renames
    .byKey(
      (scope) => (outline(scope) ? `${scope.file}\0${outline(scope)}` : null),
      (old, now) => areAsMany(old, now) && lacksCode(old, now),
    )
    .byKey(placeAndShape, (old, now) => areSingle(old, now) && lacksCode(old, now) && haveMoreInCommon(old[0], now[0]));
}
