import { memoPerObject } from '../../model/memo.ts';
import { groupBy } from '../../model/multimap.ts';
import { align } from './align.ts';
import { lineMap } from './line-map.ts';
import { baseName, calleeName } from './names.ts';
import { areAsMany, areSingle, Pairing } from './pairing.ts';
import { bySourceOrder, pairScopes, type Scope } from './scopes.ts';
import { shingles, similarity } from './similarity.ts';
import { type CodeOf, type Site, standingOf } from './site.ts';

// How alike two edited loops must be to count as one, whatever their order: in one function, and across functions.
const SIMILAR_IN_FUNCTION = 0.6;
const SIMILAR_ELSEWHERE = 0.9;

// What speaks for a pair in an alignment, where being paired at all is worth 1.
const SAME_CODE = 3;
const SAME_COLUMN = 0.15;
const SAME_VERDICT = 0.1;
const SAME_CAUSE = 0.1;

/** In lines. */
const MAX_DRIFT = 10;

const isLoop = (site: Site): boolean => site.topic === 'loop';
const shiftOf = (before?: Scope | null, after?: Scope | null): number | null =>
  before?.line && after?.line ? after.line - before.line : null;

/** Finds each old site among the new ones. The result's `before` and `after` are those that have no partner. */
export function matchSites(before: Site[], after: Site[], codeOf: CodeOf = () => null): Pairing<Site> {
  const code = memoPerObject(codeOf);
  const print = memoPerObject((site: Site) => shingles(code(site) ?? ''));
  const alike = (a: Site, b: Site): number => similarity(print(a), print(b));
  const hasCode = (site: Site): boolean => code(site) !== null;
  const isComparableLoop = (site: Site): boolean => isLoop(site) && hasCode(site);

  const scopes = pairScopes(before, after, code);
  const kindOf = kindsAcrossRenames(before, after, scopes);
  const kindAndCode = (site: Site): string | null => (hasCode(site) ? `${kindOf(site)}\0${code(site)}` : null);
  const likeness = (a: Site, b: Site): number =>
    (!hasCode(a) || !hasCode(b) ? 0 : SAME_CODE * (code(a) === code(b) ? 1 : alike(a, b))) +
    (a.column === b.column ? SAME_COLUMN : 0) +
    (a.verdict === b.verdict ? SAME_VERDICT : standingOf(a.verdict) === standingOf(b.verdict) ? SAME_VERDICT / 2 : 0) +
    (a.cause === b.cause ? SAME_CAUSE : 0);

  const newPlaceOf = lineMap(scopes);
  const pairing = new Pairing(before, after);
  const isSingle = (site: Site): boolean => !pairing.has(site);

  /** Pairs sites that are just where the lines around them went, unless their code tells them apart. */
  function pairInPlace(onlyIfFirm: boolean): void {
    const later = groupBy(pairing.after, (site) => site.line);
    for (const site of pairing.before) {
      const place = newPlaceOf(site);
      if (!place || (onlyIfFirm && !place.isFirm)) continue;
      const isThere = (other: Site): boolean =>
        other.column === site.column && other.file === place.file && kindOf(other) === kindOf(site) && isSingle(other);
      const partner = later.get(place.line)?.find(isThere);
      if (partner && (!isLoop(site) || !hasCode(site) || !hasCode(partner) || code(site) === code(partner)))
        pairing.join(site, partner);
    }
  }

  function matchInScope(old: Scope, now: Scope): Iterable<[Site, Site]> {
    const own = new Pairing(old.sites.filter(isSingle), now.sites.filter(isSingle))
      .byKey(kindAndCode, areAsMany)
      .bySimilarity(isComparableLoop, alike, SIMILAR_IN_FUNCTION);
    if (own.isFinished) return own.pairs;
    const inOrder =
      own.before.some(hasCode) && own.after.some(hasCode) ? null : pairInOrder(own.before, own.after, kindOf);
    if (inOrder) return own.add(inOrder).pairs;
    // Sites that are paired already take part as landmarks: each is of a kind that only its partner shares.
    const landmarks = new Map<Site, Site>();
    for (const site of old.sites) {
      const partner = own.pairs.get(site) ?? pairing.pairs.get(site);
      if (partner) landmarks.set(site, site).set(partner, site);
    }
    const aligned = align(old.sites, now.sites, {
      kindOf: (site) => landmarks.get(site) ?? (isSingle(site) ? kindOf(site) : site),
      lineOf: (site) => site.line,
      likeness,
      shiftAbove: shiftOf(old, now),
      shiftBelow: old.below && scopes.get(old.below) === now.below ? shiftOf(old.below, now.below) : null,
    });
    // What is left has changed places with something else in the function.
    return own
      .add(aligned)
      .byKey((site) => `${kindOf(site)}\0${site.verdict}`)
      .byKey(kindOf).pairs;
  }

  pairInPlace(true);
  for (const [old, now] of scopes) pairing.add(matchInScope(old, now));
  pairInPlace(false);
  // Loops that were moved into another function.
  pairing
    .byKey((site) => (isLoop(site) ? kindAndCode(site) : null), areSingle)
    .bySimilarity(isComparableLoop, alike, SIMILAR_ELSEWHERE);
  pairExtractedLoops(pairing, scopes, before);
  // Without assembly, the code of a function that was inlined everywhere can be ascribed to a neighbour.
  const look = (site: Site): string | null =>
    hasCode(site) || site.line === null
      ? null
      : [baseName(site.file), kindOf(site), site.column, site.verdict, site.cause].join();
  pairing.byKey(look, areSingle);
  pairDriftedLoops(pairing, newPlaceOf, hasCode);
  return pairing;
}

/** Without its text, a loop is placed at whichever of its lines the compiler names, and versions differ in that. */
function pairDriftedLoops(
  pairing: Pairing<Site>,
  newPlaceOf: ReturnType<typeof lineMap>,
  hasCode: (site: Site) => boolean,
): void {
  const isAdrift = (site: Site): boolean => isLoop(site) && !hasCode(site) && !pairing.has(site);
  const later = groupBy(pairing.after.filter(isAdrift), ({ file, line, verdict }) => `${file}:${line} ${verdict}`);
  for (let distance = 0; distance <= MAX_DRIFT; distance++) {
    for (const site of pairing.before.filter(isAdrift)) {
      const place = newPlaceOf(site);
      const partner =
        place &&
        [distance, -distance]
          .flatMap((offset) => later.get(`${place.file}:${place.line + offset} ${site.verdict}`) ?? [])
          .find(isAdrift);
      if (partner) pairing.join(site, partner);
    }
  }
}

/** A function that has lost loops, and now calls a new function that has loops, has handed them to it. */
function pairExtractedLoops(pairing: Pairing<Site>, scopes: Map<Scope, Scope>, before: Site[]): void {
  const known = new Set(before.map((site) => site.subject));
  for (const { name, file } of scopes.keys()) known.add(calleeName(name, file));
  const newLoops = groupBy(pairing.after.filter(isLoop).sort(bySourceOrder), ({ scope, file }) =>
    calleeName(scope, file),
  );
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

/** Where the same kinds come in the same order and one verdict at most differs, only the lines have moved. */
function pairInOrder(before: Site[], after: Site[], kindOf: (site: Site) => string): [Site, Site][] | null {
  if (before.length !== after.length) return null;
  const pairs = before.map((site, i): [Site, Site] => [site, after[i]]);
  const areAlike = pairs.every(([a, b]) => kindOf(a) === kindOf(b));
  return areAlike && pairs.filter(([a, b]) => a.verdict !== b.verdict).length <= 1 ? pairs : null;
}

/** What two sites must share to be paired. A call to a renamed function is a call to the same one. */
function kindsAcrossRenames(before: Site[], after: Site[], scopes: Map<Scope, Scope>): (site: Site) => string {
  const renames = new Map<string, string>();
  for (const [old, now] of scopes)
    if (old.name !== now.name) renames.set(calleeName(old.name, old.file), calleeName(now.name, now.file));
  for (const { subject } of after) renames.delete(subject);
  const kinds = new Map<Site, string>();
  for (const site of before) kinds.set(site, `${site.topic} ${renames.get(site.subject) ?? site.subject}`);
  for (const site of after) kinds.set(site, `${site.topic} ${site.subject}`);
  return (site) => kinds.get(site) ?? '';
}
