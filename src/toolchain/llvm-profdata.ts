import { dirname, join } from 'node:path';
import type { Unit } from '../model/manifest.ts';
import { findProgram, versionedPrograms } from '../system/find-tool.ts';
import { runProgram } from '../system/process.ts';

type Compiler = Unit['compiler'];

/** The compiler's own comes first, since a profile's format changes between versions of LLVM. */
async function candidates({ family, version }: Compiler): Promise<string[][]> {
  const asked = async (flag: string): Promise<string> =>
    (await runProgram([process.env.RUSTC ?? 'rustc', flag])).stdout;
  const own =
    family === 'rustc'
      ? [
          join(dirname((await asked('--print=target-libdir')).trim()), 'bin/llvm-profdata'),
          `llvm-profdata-${/^LLVM version: (\d+)/m.exec(await asked('-vV'))?.[1]}`,
        ]
      : [`llvm-profdata-${Number.parseInt(version, 10)}`];
  const installed = [...own, 'llvm-profdata'].flatMap((name) => findProgram(name) ?? []);
  const programs = [...installed, ...versionedPrograms('llvm-profdata')].map((path) => [path]);
  return findProgram('xcrun') ? [...programs, ['xcrun', 'llvm-profdata']] : programs;
}

/** What the first llvm-profdata prints that can read this compiler's profiles; null if none can. */
export async function runProfdata(compiler: Compiler, args: string[], signal?: AbortSignal): Promise<string | null> {
  for (const program of await candidates(compiler)) {
    const { status, stdout } = await runProgram([...program, ...args], { signal });
    if (status === 0) return stdout;
  }
  return null;
}

export const howToInstallProfdata = ({ family, version }: Compiler): string =>
  family === 'rustc' ? 'Run: rustup component add llvm-tools' : `Install that of LLVM ${version}.`;
