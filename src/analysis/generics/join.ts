// Finds the row of a crate's statistics that belongs to each definition instantiated in that crate.

import type { Estimate } from '../../model/generics.ts';
import { append } from '../../model/multimap.ts';
import {
  itemStart,
  parseRustName,
  type RustName,
  STANDARD_CRATES,
  type Term,
  UNNAMED_TYPE,
} from '../symbols/rust-name.ts';
import { mayBeParameter, NO_MATCH, plainPath, scoreName, type Viewpoint } from './name-match.ts';

/** A definition, as its symbols in one crate show it. */
export interface Claimant {
  /** The names of a few of its instances, all of which must fit the row. They are made only as they are needed. */
  samples: IterableIterator<RustName>;
  /** Starts with the defining crate. */
  module: string[];
  /** How many instances are known. The row counts those, and any that left no trace. */
  instanceCount: number;
}

/** Rows that are alike in name and figures, so that it does not matter which of them a definition gets. */
interface Candidate {
  name: RustName;
  copies: number;
  free: Estimate[];
}

type Scores = Map<Candidate, number>;

const headOf = (type: Term): string => type.path.at(-1) ?? type.head;
const implKey = ({ trait, path }: RustName, self: string): string => `${self} ${trait && headOf(trait)} ${path}`;
const plainKey = (path: string[]): string => path.slice(itemStart(path)).join();

function indexRows(rows: readonly Estimate[]): Map<string, Candidate[]> {
  const candidates = new Map<string, Candidate>();
  const index = new Map<string, Candidate[]>();
  for (const row of rows) {
    const identity = `${row.copies} ${row.totalEstimate} ${row.name}`;
    const twin = candidates.get(identity);
    twin?.free.push(row);
    if (twin) continue;
    const name = parseRustName(row.name);
    const candidate = { name, copies: row.copies, free: [row] };
    candidates.set(identity, candidate);
    const keys = [name.self ? implKey(name, headOf(name.self)) : plainKey(name.path)];
    if (name.self && mayBeParameter(name.self)) keys.push(implKey(name, UNNAMED_TYPE));
    for (const key of keys) append(index, key, candidate);
  }
  return index;
}

function scoresOf(claimant: Claimant, index: Map<string, Candidate[]>, viewpoint: Viewpoint): Scores {
  const { samples, module, instanceCount } = claimant;
  const first: RustName = samples.next().value;
  const scores: Scores = new Map();
  function consider(key: string): void {
    for (const candidate of index.get(key) ?? []) {
      if (candidate.copies < instanceCount) continue;
      const score = scoreName(candidate.name, first, module, viewpoint);
      if (score > NO_MATCH) scores.set(candidate, score);
    }
  }
  const plain = plainPath(first);
  if (plain) consider(plainKey(plain));
  if (first.self) consider(implKey(first, headOf(first.self)));
  // Only a trait's own crate can implement it for every type, and only the standard library specializes.
  const isOwnTrait = [module[0], UNNAMED_TYPE].includes(first.trait?.path[0] ?? '');
  const mayBeBlanket = isOwnTrait && (scores.size === 0 || STANDARD_CRATES.has(module[0]));
  if (mayBeBlanket) consider(implKey(first, UNNAMED_TYPE));
  if (scores.size < 2) return scores;
  for (const sample of samples) {
    for (const [candidate, score] of scores) {
      const lowest = Math.min(score, scoreName(candidate.name, sample, module, viewpoint));
      if (lowest > NO_MATCH) scores.set(candidate, lowest);
      else scores.delete(candidate);
    }
  }
  return scores;
}

/** The free candidate that scores highest, unless another ties with it. */
function favourite(scores: Scores): Candidate | null {
  let best: Candidate | null = null;
  let bestScore = NO_MATCH;
  for (const [candidate, score] of scores) {
    if (candidate.free.length === 0 || score < bestScore) continue;
    best = score > bestScore ? candidate : null;
    bestScore = score;
  }
  return best;
}

/**
 * A definition gets the row that fits it best, provided that no rival has as good a claim. Each pair that is settled
 * may settle others by elimination. What stays ambiguous stays apart.
 */
export function joinEstimates<T extends Claimant>(
  claimants: readonly T[],
  rows: readonly Estimate[],
  viewpoint: Viewpoint,
): Map<T, Estimate> {
  const index = indexRows(rows);
  const open = new Map(claimants.map((claimant) => [claimant, scoresOf(claimant, index, viewpoint)]));
  const joined = new Map<T, Estimate>();
  for (let settled = -1; settled < joined.size; ) {
    settled = joined.size;
    const claims = new Map<Candidate, [T, number][]>();
    const highest = new Map<Candidate, number>();
    for (const [claimant, scores] of open) {
      for (const [candidate, score] of scores) highest.set(candidate, Math.max(score, highest.get(candidate) ?? score));
      const wanted = favourite(scores);
      if (!wanted) continue;
      const claim: [T, number] = [claimant, scores.get(wanted) ?? NO_MATCH];
      append(claims, wanted, claim);
    }
    for (const [candidate, rivals] of claims) {
      const strongest = rivals.filter(([, score]) => score === highest.get(candidate));
      if (strongest.length > candidate.free.length) continue;
      for (const [claimant] of strongest) {
        joined.set(claimant, candidate.free.pop() as Estimate);
        open.delete(claimant);
      }
    }
  }
  return joined;
}
