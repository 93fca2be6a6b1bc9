import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { version } from '../../../package.json';
import { digestOf, type Job, UnitCache } from '../capture/unit-cache.ts';
import type { Compiled, CompileOptions } from '../project.ts';
import { rustNotes } from './rust-notes.ts';
import { compileCrate } from './rustc.ts';
import { RustcArguments } from './rustc-arguments.ts';
import { identifyRustc } from './rustc-version.ts';

const ADVICE = {
  howToOptimize: 'Leave out -Copt-level=0.',
  howToCall: 'To see them, call them from a public function that is not generic.',
};

/** Compiles one `.rs` file with rustc: optimized, and as a library unless it has a `main`. */
export async function compileRustFile(
  file: string,
  root: string,
  workFolder: string,
  options: CompileOptions,
): Promise<Compiled> {
  const { recording, signal } = options;
  const given = new RustcArguments(options.args);
  const crate = given.last('--crate-name') ?? basename(file, '.rs').replace(/\W/g, '_');
  const isProgram = /^\s*(pub\s+)?fn\s+main\s*\(/m.test(readFileSync(file, 'utf8'));
  const defaults = {
    '--crate-name': crate,
    '--crate-type': isProgram ? 'bin' : 'lib',
    '--edition': '2021',
    '-Copt-level': '3',
    // No other crate will call this one, so small functions must get code here.
    '-Zcross-crate-inline-threshold': 'never',
  };
  const words = [
    file,
    ...Object.entries(defaults).flatMap(([flag, value]) => (given.last(flag) ? [] : `${flag}=${value}`)),
    ...given.without(['-o', '--out-dir', '--emit']),
  ];
  const rustc = await identifyRustc(process.env.RUSTC ?? 'rustc');
  const job: Job<unknown> = (scratch) => {
    options.progress?.(`Compiling ${basename(file)}`);
    const dependencyFile = join(scratch, `${crate}.d`);
    const args = new RustcArguments([...words, '--emit=dep-info', '--out-dir', scratch]);
    return compileCrate({ rustc, wrappers: [], args, crate, dependencyFile, recording, signal }, scratch);
  };
  const key = digestOf(version, words, process.cwd(), rustc, recording);
  const units = await new UnitCache<unknown>(join(workFolder, 'units')).update(new Map([[key, job]]));
  return { units, binaries: [], sourceRoots: [root], ...(await rustNotes(units, root, workFolder, ADVICE)) };
}
