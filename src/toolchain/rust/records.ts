import { appendFileSync, existsSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import type { Recording, Unit } from '../../model/manifest.ts';
import { UNIT_STEM } from '../capture/unit-cache.ts';
import { PASSES } from '../project.ts';
import type { RustcRun } from './rustc-run.ts';

/** Have rustc write its remarks and monomorphization statistics into `folder`. */
export const recordingFlags = ({ allPasses }: Recording, folder: string): string[] => [
  `-Cremark=${allPasses ? 'all' : PASSES.join(' ')}`,
  `-Zremark-dir=${folder}`,
  `-Zdump-mono-stats=${folder}`,
  '-Zdump-mono-stats-format=json',
];

/** Moves what those flags gave into the scratch folder: a file for each stage, with all codegen units. */
export function collectRecords({ crate, scratch, args }: RustcRun, folder: string): Pick<Unit, 'remarks' | 'mono'> {
  // LTO also compiles other crates' units, and a program gets an allocator shim. Incremental units have no telling names.
  const isOwn = (name: string): boolean =>
    name.includes('-cgu.') ? name.startsWith(`${crate}.`) : args.last('-Cincremental') !== undefined;
  const written = existsSync(folder) ? readdirSync(folder).filter(isOwn).sort() : [];
  const remarks = ['opt', 'codegen'].flatMap((stage) => {
    const [first, ...rest] = written.filter((name) => name.endsWith(`.${stage}.opt.yaml`));
    if (!first) return [];
    const name = `${UNIT_STEM}.${stage}.opt.yaml`;
    renameSync(join(folder, first), join(scratch, name));
    for (const part of rest) appendFileSync(join(scratch, name), readFileSync(join(folder, part)));
    return name;
  });
  const statistics = join(folder, `${crate}.mono_items.json`);
  const mono = existsSync(statistics) ? `${UNIT_STEM}.mono_items.json` : null;
  if (mono) renameSync(statistics, join(scratch, mono));
  return { remarks, mono };
}
