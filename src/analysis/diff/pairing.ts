import { groupBy } from '../../model/multimap.ts';

/** Above this many comparisons, a search for the most similar partner is not made. */
const MAX_COMPARISONS = 250_000;

/** Pairs old items with new ones, strongest evidence first. `before` and `after` hold what is still single. */
export class Pairing<Item> {
  readonly pairs = new Map<Item, Item>();
  private readonly taken = new Set<Item>();

  constructor(
    private old: Item[],
    private now: Item[],
  ) {}

  get before(): Item[] {
    this.old = this.old.filter((item) => !this.pairs.has(item));
    return this.old;
  }

  get after(): Item[] {
    this.now = this.now.filter((item) => !this.taken.has(item));
    return this.now;
  }

  get isFinished(): boolean {
    return this.before.length === 0 || this.after.length === 0;
  }

  has(item: Item): boolean {
    return this.pairs.has(item) || this.taken.has(item);
  }

  join(before: Item, after: Item): void {
    this.pairs.set(before, after);
    this.taken.add(after);
  }

  add(pairs: Iterable<[Item, Item]>): this {
    for (const [before, after] of pairs) this.join(before, after);
    return this;
  }

  /** Pairs items of equal key in their order, where `accepts` agrees. A null key matches nothing. */
  byKey(keyOf: (item: Item) => unknown, accepts: (before: Item[], after: Item[]) => boolean = () => true): this {
    if (this.isFinished) return this;
    const later = groupBy(this.after, keyOf);
    for (const [key, before] of groupBy(this.before, keyOf)) {
      const after = key === null ? undefined : later.get(key);
      if (!after || !accepts(before, after)) continue;
      for (let i = 0; i < before.length && i < after.length; i++) this.join(before[i], after[i]);
    }
    return this;
  }

  /** Pairs items that are each other's one best partner, and at least `least` alike. */
  bySimilarity(isEligible: (item: Item) => boolean, similarity: (a: Item, b: Item) => number, least: number): this {
    const [before, after] = [this.before.filter(isEligible), this.after.filter(isEligible)];
    if (before.length * after.length > MAX_COMPARISONS) return this;
    const best = new Map<Item, { partner: Item | null; score: number }>();
    const offer = (item: Item, partner: Item, score: number): void => {
      const known = best.get(item)?.score ?? 0;
      if (score >= known) best.set(item, { partner: score > known ? partner : null, score });
    };
    for (const a of before) {
      for (const b of after) {
        const score = similarity(a, b);
        if (score < least) continue;
        offer(a, b, score);
        offer(b, a, score);
      }
    }
    return this.add(
      before.flatMap((a): [Item, Item][] => {
        const b = best.get(a)?.partner;
        return b && best.get(b)?.partner === a ? [[a, b]] : [];
      }),
    );
  }
}

export const areSingle = (before: unknown[], after: unknown[]): boolean => before.length === 1 && after.length === 1;
export const areAsMany = (before: unknown[], after: unknown[]): boolean => before.length === after.length;

/** Maps old file names to new ones by their longest common ending, which survives a moved checkout. */
export function pairFiles(before: Iterable<string>, after: Iterable<string>): Map<string, string> {
  const entries = (names: Iterable<string>): string[][] => [...new Set(names)].map((name) => name.split('/'));
  const pairing = new Pairing(entries(before), entries(after)).byKey((parts) => parts.join('/'));
  const deepest = pairing.before.reduce((most, parts) => Math.max(most, parts.length), 0);
  for (let depth = deepest; depth > 0; depth--) pairing.byKey((parts) => parts.slice(-depth).join('/'), areSingle);
  return new Map([...pairing.pairs].map(([old, now]) => [old.join('/'), now.join('/')]));
}
