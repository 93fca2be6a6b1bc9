import { existsSync, readdirSync } from 'node:fs';
import type { Unit } from '../../model/manifest.ts';
import type { CompilerFamily } from '../../model/trial.ts';
import { UserError } from '../../model/user-error.ts';
import { howToInstallProfdata, runProfdata } from '../llvm-profdata.ts';

/** For a build whose runs leave their counts in `folder`. */
export const trainingFlags = (family: CompilerFamily, folder: string): string[] =>
  ({
    rustc: [`-Cprofile-generate=${folder}`],
    clang: [`-fprofile-generate=${folder}`],
    gcc: [`-fprofile-generate=${folder}`, '-fprofile-update=prefer-atomic'],
  })[family];

export const mergedProfile = (folder: string): string => `${folder}.profdata`;

/** For a build that is guided by those counts. LLVM needs them merged first. */
export const guidedFlags = (family: CompilerFamily, folder: string): string[] =>
  ({
    rustc: [`-Cprofile-use=${mergedProfile(folder)}`],
    clang: [`-fprofile-use=${mergedProfile(folder)}`],
    gcc: [`-fprofile-use=${folder}`, '-Wno-missing-profile'],
  })[family];

/** Makes the counts of a training run ready for `guidedFlags`. */
export async function mergeCounts(compiler: Unit['compiler'], folder: string, signal?: AbortSignal): Promise<void> {
  if (!existsSync(folder) || readdirSync(folder).length === 0) {
    throw new UserError('the training run left no counts. The program must return from main, or call exit.');
  }
  if (compiler.family === 'gcc') return;
  if ((await runProfdata(compiler, ['merge', '-o', mergedProfile(folder), folder], signal)) !== null) return;
  throw new UserError(`no llvm-profdata here can read the training run's counts. ${howToInstallProfdata(compiler)}`);
}
