import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseIrLines } from '../formats/mono/ir-lines.ts';
import { crateOfStatsFile, parseMonoStats } from '../formats/mono/stats.ts';
import type { Build } from '../model/build.ts';
import type { GenericsEvidence } from '../model/generics.ts';
import type { Damage } from '../model/remark.ts';
import { realFile } from '../system/paths.ts';
import { isSystemError, systemReason } from '../system/system-error.ts';
import { unitFile } from './capture.ts';
import { projectRoots } from './project-roots.ts';

type Parse<T> = (text: string, damage: (line: number | null, reason: string) => void) => T[];

const readText = (path: string): string => new TextDecoder().decode(readFileSync(path));

/** Reads the statistics and IR lines of a build's captures, and the statistics that were among its inputs. */
export function readGenericsEvidence(build: Build): GenericsEvidence & { skipped: Damage[] } {
  const skipped: Damage[] = [];
  function read<T>(file: string, parse: Parse<T>): T[] {
    const damage = (line: number | null, reason: string): void =>
      void skipped.push({ file, line, offset: null, reason });
    try {
      return parse(readText(file), damage);
    } catch (error) {
      if (!isSystemError(error)) throw error;
      damage(null, systemReason(error));
      return [];
    }
  }

  const units = build.captures.flatMap((capture) => capture.manifest.units.map((unit) => ({ capture, unit })));
  const statistics = [
    ...units.flatMap(({ capture, unit }) => (unit.mono ? [[unit.name, unitFile(capture, unit.mono)]] : [])),
    ...oneFormatEach(build.monoFiles).map((path) => [crateOfStatsFile(basename(path)), path]),
  ];
  return {
    estimates: statistics.map(([crate, path]) => ({ crate, rows: read(path, parseMonoStats) })),
    irLines: units.flatMap(({ capture, unit }) =>
      unit.irLines ? [read(unitFile(capture, unit.irLines), parseIrLines)] : [],
    ),
    instances: units.flatMap(({ capture, unit }) =>
      unit.instances ? [read(unitFile(capture, unit.instances), (text) => text.split('\n'))] : [],
    ),
    packages: build.monoFiles.length > 0 ? lockedPackages([...build.roots, ...projectRoots(process.cwd())]) : null,
    skipped,
  };
}

/** A crate that was dumped into one folder in both formats counts once. */
function oneFormatEach(paths: readonly string[]): string[] {
  const all = new Set(paths);
  return paths.filter((path) => !path.endsWith('.md') || !all.has(path.replace(/md$/, 'json')));
}

/** A name in rustc's statistics does not say whether it starts with a dependency or a module, but Cargo.lock does. */
function lockedPackages(roots: readonly string[]): GenericsEvidence['packages'] {
  const [lock] = roots.flatMap((root) => realFile(join(root, 'Cargo.lock')) ?? []);
  if (!lock) return null;
  const entries = readText(lock).matchAll(/^name = "(.+)"\s+version = ".*"(\s+source = )?/gm);
  return new Map(
    Array.from(entries, ([, name, source]) => [name.replaceAll('-', '_'), source ? 'dependency' : 'member']),
  );
}
