// On stable Rust, -Z flags take RUSTC_BOOTSTRAP. It has side effects, and none of them may reach the code that ships.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { realFile } from '../../system/paths.ts';
import { type Finished, type ProgramOptions, runProgram } from '../../system/process.ts';
import { readDependencies } from '../dependency-file.ts';
import { OUTPUT_FLAGS } from './rustc-arguments.ts';
import { outputStem, type RustcRun, runRustc } from './rustc-run.ts';

export const UNLOCKED = { RUSTC_BOOTSTRAP: '1' };

/** The first version in which the variable changes how symbols are named. */
const RENAMING_MINOR_VERSION = 93;
/** Up to this one, a stable rustc is known to name them the legacy way. A later one is asked. */
const LEGACY_MINOR_VERSION = 95;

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
    (run.rustc.minor <= LEGACY_MINOR_VERSION || (await namesTheLegacyWay(run)));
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

/** rustc has expanded the crate's macros, and listed the files and variables that it read. */
const LISTED = '"emit":"dep-info"}';

/**
 * Compiles with the variable set. Null if the crate could tell, or has errors that the variable may have caused.
 * `onStderr` then hears nothing.
 */
export async function runUnlocked(run: RustcRun, words: string[], options: ProgramOptions): Promise<Finished | null> {
  if (isNightly(run)) return runRustc(run, words, options);
  const unlocked = { ...options, env: UNLOCKED };
  // A wrapper can hold back what rustc says, and go on compiling after it is stopped.
  if (run.wrappers.length === 0 && run.args.last('--json')?.includes('artifacts'))
    return runWatched(run, words, unlocked);
  const expansion = [...run.args.without([...OUTPUT_FLAGS, '-Cextra-filename']), '--out-dir', run.scratch];
  const [revealed, { status }] = await Promise.all([
    revealedFeatures(run),
    runRustc(run, [...expansion, '--emit=dep-info']),
  ]);
  const isSeen = status !== 0 || seesUnlocking(run, join(run.scratch, `${run.crate}.d`), revealed);
  return isSeen ? null : runRustc(run, words, unlocked);
}

/** Judges the crate by the compile's own list, which spares expanding its macros twice. */
async function runWatched(run: RustcRun, words: string[], options: ProgramOptions): Promise<Finished | null> {
  const stopper = new AbortController();
  const held: Buffer[] = [];
  let onListed: (isClean: boolean) => void;
  const listed = new Promise<boolean>((resolve) => (onListed = resolve));
  let hear = (chunk: Buffer): void => {
    held.push(chunk);
    const said = Buffer.concat(held).toString();
    if (said.includes(LISTED)) onListed(!said.slice(0, said.indexOf(LISTED)).includes('"level":"error"'));
  };
  const signal = run.signal ? AbortSignal.any([run.signal, stopper.signal]) : stopper.signal;
  const running = runRustc(run, words, { ...options, signal, onStderr: (chunk) => hear(chunk) });
  const ended = running.then(
    () => false,
    () => false,
  );
  try {
    const [revealed, isClean] = await Promise.all([revealedFeatures(run), Promise.race([listed, ended])]);
    if (!isClean || seesUnlocking(run, `${outputStem(run)}.d`, revealed)) return null;
    hear = options.onStderr ?? (() => {});
    hear(Buffer.concat(held));
    return await running;
  } finally {
    stopper.abort();
    await ended;
  }
}

/** Whether the crate could tell that the variable is set: by reading it, or by a CPU feature that it reveals to `cfg`. */
function seesUnlocking(run: RustcRun, listing: string, revealed: string[]): boolean {
  if (readFileSync(listing, 'utf8').includes('env-dep:RUSTC_BOOTSTRAP')) return true;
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
