// rustc's statistics count every function that a crate compiles, so a symbol that found no row by its name is in one of
// the rows that are left. That happens to namesakes in one scope, two versions of a crate, and renaming re-exports.
import type { Estimate, GenericInstance } from '../../model/generics.ts';
import { append } from '../../model/multimap.ts';
import { parseRustName } from '../symbols/rust-name.ts';
import { type Definition, kindOf } from './definitions.ts';

/** A definition, with its instances in one crate. */
export type Presence = [Definition, GenericInstance[]];

/** The function's own name, with the closures in it. */
const endOf = (name: string): string =>
  /(\w+)(::\{closure#\d+\})*$/.exec(parseRustName(name).path.join('::'))?.[0] ?? name;

/**
 * Groups of definitions, each with the rows that count its instances. Where several definitions or rows read alike,
 * nothing tells which belongs to which, so they come as one group. A group has no rows if several could be its own.
 */
export function matchLeftovers(present: readonly Presence[], rows: readonly Estimate[]): [Presence[], Estimate[]][] {
  const namesakes = new Map<string, Presence[]>();
  for (const presence of present) {
    const { name } = presence[0];
    // rustc leaves these out.
    if (kindOf(name) !== 'drop-glue' && kindOf(name) !== 'shim') append(namesakes, name, presence);
  }
  const byEnd = new Map<string, Estimate[]>();
  if (namesakes.size > 0) for (const row of rows) append(byEnd, endOf(row.name), row);

  const claims = [...namesakes].map(([name, group]): [Presence[], Estimate[]] => {
    const [[{ module }, instances]] = group;
    const isRenamed = (row: Estimate): boolean =>
      row.name.startsWith(`${module[0]}::`) && kindOf(row.name) === kindOf(name);
    const candidates = byEnd.get(endOf(name)) ?? rows.filter(isRenamed);
    const fitting = group.length > 1 ? candidates : candidates.filter(({ copies }) => copies >= instances.length);
    return [group, fitting.every((row) => row.name === fitting[0].name) ? fitting : []];
  });
  const claimants = new Map<Estimate, number>();
  for (const row of claims.flatMap(([, claimed]) => claimed)) claimants.set(row, (claimants.get(row) ?? 0) + 1);
  return claims.map(([group, claimed]) => [group, claimed.every((row) => claimants.get(row) === 1) ? claimed : []]);
}
