import { groupBy } from '../../model/multimap.ts';
import { countUpTo } from '../../model/sorted.ts';
import { align } from './align.ts';
import { baseName } from './names.ts';
import { areSingle, Pairing } from './pairing.ts';
import type { Scope } from './scopes.ts';
import { isLoop, type Site, standingOf } from './site.ts';

/** What two sites must share to be paired. */
export type KindOf = (site: Site) => string;

// What speaks for a pair in an alignment, where being paired at all is worth 1.
const SAME_COLUMN = 0.15;
const SAME_VERDICT = 0.1;
const SAME_CAUSE = 0.1;

/** How many lines apart two compilers may place one loop. */
const MAX_DRIFT = 10;

const likeness = (a: Site, b: Site): number =>
  (a.column === b.column ? SAME_COLUMN : 0) +
  (a.verdict === b.verdict ? SAME_VERDICT : standingOf(a.verdict) === standingOf(b.verdict) ? SAME_VERDICT / 2 : 0) +
  (a.cause === b.cause ? SAME_CAUSE : 0);

const shiftOf = (before?: Scope | null, after?: Scope | null): number | null =>
  before?.line && after?.line ? after.line - before.line : null;

interface NewPlace {
  file: string;
  line: number;
  /** Whether the next function has moved just as far, so that no line between the two has come or gone. */
  isFirm: boolean;
}

/** Where an old site's line is now, going by how far the function defined above it has moved. */
function lineMap(scopes: Map<Scope, Scope>): (site: Site) => NewPlace | null {
  const landmarks = [...scopes]
    .flatMap(([old, now]) =>
      old.line && now.line ? { from: old.sites[0].file, line: old.line, to: now.file, shift: now.line - old.line } : [],
    )
    .sort((a, b) => a.line - b.line);
  const byFile = groupBy(landmarks, ({ from }) => from);
  const lines = new Map([...byFile].map(([file, own]) => [file, own.map(({ line }) => line)]));
  return ({ file, line }) => {
    const own = byFile.get(file);
    const next = own && line !== null ? countUpTo(lines.get(file) ?? [], line) : 0;
    if (!own || line === null || next === 0) return null;
    const [above, below] = [own[next - 1], own.at(next)];
    return { file: above.to, line: line + above.shift, isFirm: below?.shift === above.shift && below.to === above.to };
  };
}

/** Pairs sites whose code is not known: those of remark files without their sources, and of version 1 baselines. */
export class PlaceMatcher {
  private readonly newPlaceOf: (site: Site) => NewPlace | null;

  constructor(
    private readonly pairing: Pairing<Site>,
    private readonly scopes: Map<Scope, Scope>,
    private readonly kindOf: KindOf,
  ) {
    this.newPlaceOf = lineMap(scopes);
  }

  /** Pairs sites that are just where the lines around them went, whatever function they are ascribed to. */
  pairUnmoved(onlyIfFirm: boolean): void {
    this.pairAtOffset(0, (site, { isFirm }) => (isFirm || !onlyIfFirm ? `${this.kindOf(site)} ${site.column}` : null));
  }

  /** Without assembly, compiler versions differ in the function and in the line of a loop that they name. */
  pairMisplaced(): void {
    const look = (site: Site): string | null =>
      site.line === null
        ? null
        : [baseName(site.file), this.kindOf(site), site.column, site.verdict, site.cause].join();
    this.pairing.byKey(look, areSingle);
    for (let distance = 0; distance <= MAX_DRIFT; distance++) {
      for (const offset of [distance, -distance])
        this.pairAtOffset(offset, (site) => (isLoop(site) ? site.verdict : null));
    }
  }

  private pairAtOffset(offset: number, keyOf: (site: Site, place: NewPlace) => string | null): void {
    const keys = new Map<Site, string>();
    const note = (site: Site, place: NewPlace | null, by: number): void => {
      const key = place && keyOf(site, place);
      if (place && key !== null) keys.set(site, `${place.file}:${place.line + by} ${key}`);
    };
    for (const site of this.pairing.before) note(site, this.newPlaceOf(site), offset);
    if (keys.size === 0) return;
    for (const site of this.pairing.after) note(site, { file: site.file, line: site.line ?? NaN, isFirm: true }, 0);
    this.pairing.byKey((site) => keys.get(site) ?? null);
  }

  /** Pairs the sites of one function by their order, and by the distances between them. */
  pairByOrder(old: Scope, now: Scope): void {
    const isPlaced = old.sites.some(({ line }) => line !== null);
    // A baseline keeps the order of a function's loops, and of its calls to each callee, but none between those lists.
    const later = groupBy(now.sites, (site) => (isPlaced ? '' : this.kindOf(site)));
    for (const [kind, sites] of groupBy(old.sites, (site) => (isPlaced ? '' : this.kindOf(site))))
      this.pairInOrder(old, now, sites, later.get(kind) ?? []);
  }

  private pairInOrder(old: Scope, now: Scope, oldSites: Site[], newSites: Site[]): void {
    const { pairing, kindOf } = this;
    const isSingle = (site: Site): boolean => !pairing.has(site);
    const own = new Pairing(oldSites.filter(isSingle), newSites.filter(isSingle));
    if (own.isFinished) return;
    const { before, after } = own;
    // Where the same kinds come in the same order and one verdict at most differs, only the lines have moved.
    const isInOrder =
      before.length === after.length &&
      before.every((site, i) => kindOf(site) === kindOf(after[i])) &&
      before.filter((site, i) => site.verdict !== after[i].verdict).length <= 1;
    if (!isInOrder) {
      // Sites that are paired already take part as landmarks: each is of a kind that only its partner shares.
      const landmarks = new Map<Site, Site>();
      for (const site of oldSites) {
        const partner = pairing.pairs.get(site);
        if (partner) landmarks.set(site, site).set(partner, site);
      }
      const aligned = align(oldSites, newSites, {
        kindOf: (site) => landmarks.get(site) ?? (isSingle(site) ? kindOf(site) : site),
        lineOf: (site) => site.line,
        likeness,
        shiftAbove: shiftOf(old, now),
        shiftBelow: old.below && this.scopes.get(old.below) === now.below ? shiftOf(old.below, now.below) : null,
      });
      own.add(aligned).byKey((site) => `${kindOf(site)}\0${site.verdict}`);
    }
    pairing.add(own.byKey(kindOf).pairs);
  }
}
