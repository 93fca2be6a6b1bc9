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

/** The names of the libraries that wait for LTO, and that nothing in this build links. */
export function unlinkedLibraries(units: PlannedUnit[]): string[] {
  const linked = new Set(units.filter((unit) => !isRlib(unit)));
  for (const { dependencies } of linked) for (const { index } of dependencies) linked.add(units[index]);
  return units
    .filter((unit) => usesLto(unit) && !linked.has(unit))
    .map(({ target }) => target.name.replaceAll('-', '_'));
}

export function ltoOf(units: PlannedUnit[]): ShippedBuild['lto'] | null {
  const lto = units.find(usesLto)?.profile.lto;
  return lto === undefined ? null : lto === 'thin' ? 'thin' : 'fat';
}
