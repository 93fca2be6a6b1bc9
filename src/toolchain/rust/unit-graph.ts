import type { ShippedBuild } from '../../model/manifest.ts';

/** One step of a build, as `cargo build --unit-graph` gives it. */
export interface PlannedUnit {
  target: { name: string; kind: string[]; crate_types: string[] };
  profile: { lto: string };
  mode: string;
  dependencies: { index: number }[];
}

/**
 * What a build can leave out when nothing will run its programs. Inlining reads a dependency's metadata and never its
 * machine code, which takes three quarters of its time to compile.
 */
export interface Shortcuts {
  /** The crates that do need machine code, since they run during the build or are linked into something that does. */
  running: string[];
  /** The libraries that another crate uses. The rest, like programs, need neither an object file nor a link. */
  used: string[];
}

const crateOf = ({ target }: PlannedUnit): string => target.name.replaceAll('-', '_');
const isBuildScript = ({ target }: PlannedUnit): boolean => target.kind.includes('custom-build');
const isProgram = (unit: PlannedUnit): boolean =>
  !isBuildScript(unit) && (unit.mode !== 'build' || unit.target.crate_types.includes('bin'));

/** Null if one of the programs runs during the build. */
export function shortcutsOf(units: PlannedUnit[]): Shortcuts | null {
  const usedBy = ({ dependencies }: PlannedUnit): PlannedUnit[] => dependencies.map(({ index }) => units[index]);
  const used = new Set(
    units
      .flatMap(usedBy)
      .filter((unit) => !isProgram(unit))
      .map(crateOf),
  );
  const isLinked = (unit: PlannedUnit): boolean =>
    unit.target.crate_types.some((type) => type === 'proc-macro' || (!/^r?lib$/.test(type) && used.has(crateOf(unit))));
  const running = new Set(units.filter((unit) => isBuildScript(unit) || (!isProgram(unit) && isLinked(unit))));
  for (const unit of running) for (const dependency of usedBy(unit)) running.add(dependency);
  if ([...running].some(isProgram)) return null;
  return { running: [...new Set([...running].map(crateOf))], used: [...used] };
}

export const needsNoLink = (crate: string, isProgram: boolean, shortcuts: Shortcuts | null): boolean =>
  shortcuts !== null && (isProgram || !shortcuts.used.includes(crate));

export function ltoOf(units: PlannedUnit[]): ShippedBuild['lto'] | null {
  const lto = units.map(({ profile }) => profile.lto).find((lto) => lto !== 'false' && lto !== 'off');
  return lto === undefined ? null : lto === 'thin' ? 'thin' : 'fat';
}
