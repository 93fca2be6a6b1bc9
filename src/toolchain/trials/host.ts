import { devNull } from 'node:os';
import type { Host } from '../../analysis/trials/suggestions.ts';
import type { Unit } from '../../model/manifest.ts';
import { findProgram, versionedPrograms } from '../../system/find-tool.ts';
import { runProgram } from '../../system/process.ts';
import { USUAL_COMPILERS } from '../c-family/compiler.ts';

/** What each level adds to the one before, as far as compilers name it alike. */
const X86_LEVELS = {
  'x86-64-v2': ['ssse3', 'sse4_2', 'popcnt'],
  'x86-64-v3': ['avx2', 'bmi2', 'fma', 'f16c', 'lzcnt'],
  'x86-64-v4': ['avx512f', 'avx512bw', 'avx512cd', 'avx512dq', 'avx512vl'],
};

const anyVersionOf = (name: string): string | undefined => findProgram(name) ?? versionedPrograms(name)[0];

/** As a compiler finds them, in lower case. */
async function hostFeatures({ compiler: { family } }: Unit): Promise<string[]> {
  const command =
    family === 'rustc'
      ? [process.env.RUSTC ?? 'rustc', '--print=cfg', '-Ctarget-cpu=native']
      : [anyVersionOf(family) ?? 'cc', '-march=native', '-dM', '-E', '-xc', devNull];
  const { stdout } = await runProgram(command);
  const found = stdout.matchAll(/^target_feature="(.*)"|^#define __(\w+)__ 1/gm);
  return [...found].map(([, feature, macro]) => (feature ?? macro).toLowerCase().replace('.', '_'));
}

async function runnableCpus(unit: Unit): Promise<string[]> {
  if (process.arch === 'arm64') return /^(aarch64|arm64)/.test(unit.target) ? ['native'] : [];
  if (process.arch !== 'x64' || !unit.target.startsWith('x86_64')) return [];
  const features = await hostFeatures(unit);
  const levels = Object.entries(X86_LEVELS);
  const firstLacking = levels.findIndex(([, needed]) => !needed.every((name) => features.includes(name)));
  return levels.slice(0, firstLacking < 0 ? undefined : firstLacking).map(([name]) => name);
}

async function otherCompilersFor({ compiler, target }: Unit): Promise<Host['otherCompilers']> {
  if (compiler.family === 'rustc') return undefined;
  const family = compiler.family === 'gcc' ? 'clang' : 'gcc';
  const [c, cpp] = [USUAL_COMPILERS[family].c, USUAL_COMPILERS[family]['c++']].map(anyVersionOf);
  if (!c || !cpp) return undefined;
  // On a Mac, gcc is clang.
  const { stderr } = await runProgram([c, '-v'], { env: { LC_ALL: 'C' } });
  const fits = stderr.includes(`${family} version`) && stderr.includes(`Target: ${target.split('-')[0]}-`);
  return fits ? { family, c, 'c++': cpp } : undefined;
}

/** What this machine offers the build that `unit` is part of. */
export async function hostFor(unit: Unit): Promise<Host> {
  const [cpus, otherCompilers] = await Promise.all([runnableCpus(unit), otherCompilersFor(unit)]);
  const hasLld = process.platform === 'linux' && anyVersionOf('ld.lld') !== undefined;
  return { cpus, otherCompilers, ltoLinkFlags: hasLld ? ['-fuse-ld=lld'] : [] };
}
