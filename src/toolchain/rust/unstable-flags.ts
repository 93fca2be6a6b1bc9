// On stable Rust, -Z flags take RUSTC_BOOTSTRAP. It has side effects, and none of them may reach the code that ships.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { realFile } from '../../system/paths.ts';
import { runProgram } from '../../system/process.ts';
import { readDependencies } from '../dependency-file.ts';
import { OUTPUT_FLAGS } from './rustc-arguments.ts';
import { type RustcRun, runRustc } from './rustc-run.ts';

export const UNLOCKED = { RUSTC_BOOTSTRAP: '1' };

/** The first version in which the variable changes how symbols are named. */
const RENAMING_MINOR_VERSION = 93;

/** Whether the user's own build may use -Z flags. */
export function isNightly({ rustc, crate }: RustcRun): boolean {
  const bootstrap = (process.env.RUSTC_BOOTSTRAP ?? '').split(',');
  return /nightly|dev/.test(rustc.release) || bootstrap.includes('1') || bootstrap.includes(crate);
}

/** Flags that undo what the variable does to language features, and to symbols' names, whose order changes the code. */
export async function relockingFlags(run: RustcRun): Promise<string[]> {
  if (isNightly(run)) return [];
  const isRenamed =
    run.rustc.minor >= RENAMING_MINOR_VERSION &&
    run.args.last('-Csymbol-mangling-version') === undefined &&
    (await namesTheLegacyWay(run));
  return ['-Zallow-features=', ...(isRenamed ? ['-Zunstable-options', '-Csymbol-mangling-version=legacy'] : [])];
}

async function namesTheLegacyWay({ rustc, scratch, signal }: RustcRun): Promise<boolean> {
  const { stdout } = await runProgram([rustc.program, '-', '--crate-type=lib', '--emit=llvm-ir=-'], {
    cwd: scratch,
    input: '#![no_std] pub static PROBE: u8 = 1;',
    env: { CARGO_MAKEFLAGS: undefined },
    signal,
  });
  return !stdout.includes('@_R');
}

/** Whether the crate could tell that the variable is set: by reading it, or by a CPU feature that it reveals to `cfg`. */
export async function seesUnlocking(run: RustcRun): Promise<boolean> {
  if (isNightly(run)) return false;
  const listing = join(run.scratch, `${run.crate}.d`);
  const words = [...run.args.without([...OUTPUT_FLAGS, '-Cextra-filename']), '--out-dir', run.scratch];
  const [revealed, { status }] = await Promise.all([
    revealedFeatures(run),
    runRustc(run, [...words, '--emit=dep-info']),
  ]);
  if (status !== 0 || readFileSync(listing, 'utf8').includes('env-dep:RUSTC_BOOTSTRAP')) return true;
  if (revealed.length === 0) return false;
  // A macro brings its conditions into the crate that uses it.
  const upstream = run.args
    .all('-L')
    .flatMap((value) => /^dependency=(.*)/.exec(value)?.[1] ?? [])
    .filter(existsSync)
    .flatMap((folder) => readdirSync(folder).flatMap((name) => (name.endsWith('.d') ? join(folder, name) : [])));
  const sources = new Set([listing, ...upstream].flatMap((file) => readDependencies(file, run.directory).inputs));
  return [...sources].some((path) => {
    const text = path.endsWith('.rs') && realFile(path) ? readFileSync(path, 'latin1') : '';
    return [...text.matchAll(/target_feature\s*=\s*\\?"([^"\\]+)/g)].some(([, name]) => revealed.includes(name));
  });
}

async function revealedFeatures({ rustc, args, directory, signal }: RustcRun): Promise<string[]> {
  const command = [rustc.program, '--print=cfg', ...args.only(['--target', '-Ctarget-cpu', '-Ctarget-feature'])];
  const [stable, all] = await Promise.all(
    [{}, UNLOCKED].map(async (env) => {
      const { stdout } = await runProgram(command, { cwd: directory, env, signal });
      return [...stdout.matchAll(/^target_feature="(.*)"/gm)].map(([, name]) => name);
    }),
  );
  return all.filter((name) => !stable.includes(name));
}
