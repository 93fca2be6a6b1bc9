import { groupBy } from '../../model/multimap.ts';
import { type KindOf, PlaceMatcher } from './match-by-place.ts';
import { calleeName, standardName } from './names.ts';
import { areAsMany, Pairing } from './pairing.ts';
import { type Likeness, pairScopes, type Scope } from './scopes.ts';
import { codeOf, hasCode, isLoop, type Site, standingOf } from './site.ts';
import { shapeOf, similarityMeasure } from './site-code.ts';

// How alike two pieces of code must be to count as one that was edited: in one function, and across functions.
const SIMILAR_IN_FUNCTION = 0.6;
const SIMILAR_ELSEWHERE = 0.9;

// What else speaks for a pair, where equal code is worth 1.
const SAME_SHAPE = 0.1;
const SAME_ORDER = 0.05;
/** Where an edit adds one loop and changes another, doubt about which is which must not hide a regression. */
const POSSIBLE_REGRESSION = 0.15;

/**
 * Finds each old site among the new ones, for `diff` and for `check` alike. Both lists are in source order. The result's
 * `before` and `after` are those that have no partner. Each step takes what the steps with better evidence have left.
 */
export function matchSites(before: Site[], after: Site[]): Pairing<Site> {
  const similarity = similarityMeasure();
  const alike: Likeness = (a, b) => (hasCode(a) && hasCode(b) ? similarity(codeOf(a), codeOf(b)) : 0);
  const scopes = pairScopes(before, after, alike);
  const kindOf = kindsAcrossRenames(before, after, scopes);
  const pairing = new Pairing(before, after);
  const singles = (sites: Site[]): Site[] => sites.filter((site) => !pairing.has(site));
  const places = new PlaceMatcher(pairing, scopes, kindOf);

  /** Pairs sites of one kind in one function, the most alike first. */
  function pairEdited({ old, now }: Kin, least: number): void {
    const rest = new Pairing(singles(old), singles(now));
    const hasGrown = rest.after.length > rest.before.length;
    rest.byBestScore((a, b, distance) => {
      const score = alike(a, b);
      if (score < least) return null;
      const isWorse = hasGrown && standingOf(b.verdict) < standingOf(a.verdict);
      const shape = similarity(shapeOf(codeOf(a)), shapeOf(codeOf(b)));
      return score + SAME_SHAPE * shape - SAME_ORDER * distance + (isWorse ? POSSIBLE_REGRESSION : 0);
    });
    pairing.add((least > 0 ? rest : rest.byKey(({ verdict }) => verdict).byKey(kindOf)).pairs);
  }

  const coded = [...scopes].filter((pair) => pair.every(({ sites }) => sites.some(hasCode)));
  const kin = coded.flatMap(([old, now]) => kinOf(old, now, kindOf));
  for (const each of kin) pairing.add(pairUnedited(each));
  for (const each of kin) pairEdited(each, SIMILAR_IN_FUNCTION);

  places.pairUnmoved(true);
  const withCode = new Map(coded);
  for (const [old, now] of scopes) if (!withCode.has(old)) places.pairByOrder(old, now);
  places.pairUnmoved(false);

  pairing.add(pairMovedLoops(pairing, alike));
  pairing.add(pairMovedCalls(pairing, kindOf));

  for (const each of kin) pairEdited(each, 0);
  for (const [old, now] of coded) pairing.add(pairRetargetedCalls(singles(old.sites), singles(now.sites)));
  pairExtractedLoops(pairing, scopes, before);
  places.pairMisplaced();
  return pairing;
}

/** The loops of one function, or its calls to one callee, in both builds. */
interface Kin {
  old: Site[];
  now: Site[];
}

function kinOf(old: Scope, now: Scope, kindOf: KindOf): Kin[] {
  const later = groupBy(now.sites, kindOf);
  return [...groupBy(old.sites, kindOf)].map(([kind, sites]) => ({ old: sites, now: later.get(kind) ?? [] }));
}

function pairUnedited({ old, now }: Kin): Iterable<[Site, Site]> {
  // Nearly all calls are settled here, without parsing their function.
  const isUniform = !isLoop(old[0]) && old.length === now.length && [...old, ...now].every(hasVerdictOf(old[0]));
  if (isUniform) return old.map((site, i) => [site, now[i]]);
  return new Pairing(old, now)
    .byKey(codeOf, areAsMany)
    .byKey((site) => `${site.verdict} ${codeOf(site)}`)
    .byKey((site) => codeOf(site) || null).pairs;
}

const hasVerdictOf = (model: Site) => (site: Site) => site.verdict === model.verdict;

/** Loops that were moved into another function. */
function pairMovedLoops({ before, after }: Pairing<Site>, alike: Likeness): Iterable<[Site, Site]> {
  const isMovable = (site: Site): boolean => isLoop(site) && hasCode(site);
  return new Pairing(before.filter(isMovable), after.filter(isMovable))
    .byKey((site) => `${site.verdict} ${codeOf(site)}`)
    .byKey(codeOf)
    .byBestScore((a, b) => (alike(a, b) >= SIMILAR_ELSEWHERE ? alike(a, b) : null)).pairs;
}

/** Unrelated functions often make the same call, so a call is followed into another only if its verdict stays. */
function pairMovedCalls({ before, after }: Pairing<Site>, kindOf: KindOf): Iterable<[Site, Site]> {
  const outcome = (site: Site): string => `${kindOf(site)} ${site.verdict}`;
  const later = groupBy(after.filter(hasCode), outcome);
  return [...groupBy(before.filter(hasCode), outcome)].flatMap(([key, old]) => [
    ...new Pairing(old, later.get(key) ?? []).byKey(codeOf).pairs,
  ]);
}

/** The same expression can call another function, as in a new standard library, or turn from direct to indirect. */
function pairRetargetedCalls(old: Site[], now: Site[]): Iterable<[Site, Site]> {
  const code = (site: Site): string | null => (site.topic === 'call' && codeOf(site)) || null;
  const isIndirect = ({ subject }: Site): boolean => subject === '';
  return new Pairing(old, now)
    .byKey((site) => code(site) && `${site.verdict} ${code(site)}`)
    .byKey(code, (a, b) => a.every(isIndirect) || b.every(isIndirect)).pairs;
}

/** A function that has lost loops, and now calls a new function that has loops, has handed them to it. */
function pairExtractedLoops(pairing: Pairing<Site>, scopes: Map<Scope, Scope>, before: Site[]): void {
  const known = new Set(before.map((site) => site.subject));
  for (const { name, file } of scopes.keys()) known.add(calleeName(name, file));
  const newLoops = groupBy(pairing.after.filter(isLoop), ({ scope, file }) => calleeName(scope, file));
  const isSingleLoop = (site: Site): boolean => isLoop(site) && !pairing.has(site);
  for (const [old, now] of scopes) {
    const lost = old.sites.filter(isSingleLoop);
    if (lost.length === 0) continue;
    const callees = new Set(
      now.sites.flatMap(({ topic, subject }) => (topic === 'call' && !known.has(subject) ? subject : [])),
    );
    const found = [...callees].flatMap((callee) => newLoops.get(callee) ?? []).filter(isSingleLoop);
    pairing.add(new Pairing(lost, found).byKey((site) => site.verdict).byKey(isLoop).pairs);
  }
}

/** What two sites must share to be paired. A call to a renamed function is a call to the same one. */
function kindsAcrossRenames(before: Site[], after: Site[], scopes: Map<Scope, Scope>): KindOf {
  const renames = new Map<string, string>();
  for (const [old, now] of scopes)
    if (old.name !== now.name) renames.set(calleeName(old.name, old.file), calleeName(now.name, now.file));
  for (const { subject } of after) renames.delete(subject);
  const kinds = new Map<Site, string>();
  for (const site of before)
    kinds.set(site, `${site.topic} ${standardName(renames.get(site.subject) ?? site.subject)}`);
  for (const site of after) kinds.set(site, `${site.topic} ${standardName(site.subject)}`);
  return (site) => kinds.get(site) ?? '';
}
