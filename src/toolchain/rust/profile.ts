import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findProgram, versionedPrograms } from '../../system/find-tool.ts';
import { runProgram } from '../../system/process.ts';
import type { Rustc } from './rustc-version.ts';

/** A PGO profile as one crate's compile can use it. */
export interface FittedProfile {
  path: string;
  hasLegacyNames: boolean;
  warnings: string[];
}

/**
 * A profile knows a function that is private to a codegen unit as `UNIT;SYMBOL`, and any other by its symbol.
 * In a single unit other functions are private, under another unit's name. So each record of the profile's text
 * is repeated under every name that it can have, which also keeps the proportions that decide what is hot.
 */
function renameForOneUnit(text: string, crate: string): string {
  const renumbered = text.replace(new RegExp(`^(${crate}\\.[\\da-f]+-cgu\\.)\\d+;`, 'gm'), (_, unit) => `${unit}0;`);
  const prefixes = ['', ...new Set(renumbered.match(new RegExp(`^${crate}\\.[\\da-f]+-cgu\\.0;`, 'gm')))];
  return renumbered.replace(/^(?:.*;)?(.*\n# Func Hash:\n(?:.+\n)+\n?)/gm, (_, record: string) =>
    prefixes.map((prefix) => prefix + record).join(''),
  );
}

/** The first that can read the profile will do, and rustc's own is sure to. */
async function profileTools(rustc: Rustc): Promise<string[]> {
  const { stdout } = await runProgram([rustc.program, '--print', 'target-libdir']);
  const names = [join(dirname(stdout.trim()), 'bin/llvm-profdata'), `llvm-profdata-${rustc.llvm}`, 'llvm-profdata'];
  // A newer one would write a profile that rustc cannot read.
  const older = versionedPrograms('llvm-profdata').filter((path) => Number(path.split('-').at(-1)) < rustc.llvm);
  return [...names.flatMap((name) => findProgram(name) ?? []), ...older];
}

/** Makes a copy of `profile` in which `crate`, compiled as one codegen unit, finds its functions. */
export async function fitProfile(
  profile: string,
  crate: string,
  rustc: Rustc,
  scratch: string,
): Promise<FittedProfile> {
  const names = readFileSync(profile, 'latin1');
  const hasLegacyNames = !new RegExp(`Cs[\\da-zA-Z]*_${crate.length}_?${crate}`).test(names);
  if (!new RegExp(`${crate}\\.[\\da-f]+-cgu\\.\\d+;`).test(names))
    return { path: profile, hasLegacyNames, warnings: [] };

  const [text, fitted] = [join(scratch, 'profile.txt'), join(scratch, 'fitted.profdata')];
  for (const tool of await profileTools(rustc)) {
    if ((await runProgram([tool, 'merge', '--text', profile, '-o', text])).status !== 0) continue;
    writeFileSync(text, renameForOneUnit(readFileSync(text, 'latin1'), crate), 'latin1');
    if ((await runProgram([tool, 'merge', text, '-o', fitted])).status !== 0) continue;
    return { path: fitted, hasLegacyNames, warnings: [] };
  }
  const warning =
    'many functions may lack hotness, since no llvm-profdata here can read the profile. Run: rustup component add llvm-tools';
  return { path: profile, hasLegacyNames, warnings: [warning] };
}
