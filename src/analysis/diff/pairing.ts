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

  /**
   * Pairs the items with the highest score first, and none whose score is null. `distance` says from 0 to 1 how far
   * apart their places in the two lists are.
   */
  byBestScore(scoreOf: (before: Item, after: Item, distance: number) => number | null): this {
    const { before, after } = this;
    if (before.length * after.length > MAX_COMPARISONS) return this;
    const candidates = before.flatMap((a, i) =>
      after.flatMap((b, j) => {
        const score = scoreOf(a, b, Math.abs((i + 0.5) / before.length - (j + 0.5) / after.length));
        return score === null ? [] : { a, b, score };
      }),
    );
    for (const { a, b } of candidates.sort((x, y) => y.score - x.score)) {
      if (!this.has(a) && !this.has(b)) this.join(a, b);
    }
    return this;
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
