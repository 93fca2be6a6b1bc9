import type { ShippedBuild } from '../../model/manifest.ts';

/** One step of a build, as `cargo build --unit-graph` gives it. */
export interface PlannedUnit {
  target: { name: string; kind: string[]; crate_types: string[] };
  profile: { lto: string };
  mode: string;
  dependencies: { index: number }[];
}

const usesLto = ({ profile }: PlannedUnit): boolean => profile.lto !== 'false' && profile.lto !== 'off';
const isRlib = ({ mode, target }: PlannedUnit): boolean =>
  mode === 'build' && target.crate_types.every((type) => /^r?lib$/.test(type));

const crateOf = ({ target }: PlannedUnit): string => target.name.replaceAll('-', '_');

/** All but the libraries that nothing in this build links. */
function linkedUnits(units: PlannedUnit[]): Set<PlannedUnit> {
  const linked = new Set(units.filter((unit) => !isRlib(unit)));
  for (const { dependencies } of linked) for (const { index } of dependencies) linked.add(units[index]);
  return linked;
}

/** The names of the crates that are linked, also into build scripts and procedural macros. */
export const linkedCrates = (units: PlannedUnit[]): string[] => [...new Set(Array.from(linkedUnits(units), crateOf))];

/** The names of the libraries that wait for LTO, and that nothing in this build links. */
export function unlinkedLibraries(units: PlannedUnit[]): string[] {
  const linked = linkedUnits(units);
  return units.filter((unit) => usesLto(unit) && !linked.has(unit)).map(crateOf);
}

export function ltoOf(units: PlannedUnit[]): ShippedBuild['lto'] | null {
  const lto = units.find(usesLto)?.profile.lto;
  return lto === undefined ? null : lto === 'thin' ? 'thin' : 'fat';
}
