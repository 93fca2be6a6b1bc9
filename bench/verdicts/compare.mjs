import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bin } from '../measure.mjs';
import { describe, generateLoops, lineOf, sourceOf } from './generate.mjs';
import { expectedVerdicts } from './oracle.mjs';

export const RUST_ARM_TARGET = 'aarch64-unknown-linux-gnu';

/** `target` is a level of x86-64, or `aarch64`. */
export function setupOf(family, target, extraFlags = []) {
  const isArm = target === 'aarch64';
  const compiler = { clang: 'clang-22', gcc: isArm ? 'aarch64-linux-gnu-gcc' : 'gcc', rustc: 'rustc' }[family];
  const forArm = { clang: ['--target=aarch64-linux-gnu'], gcc: [], rustc: [`--target=${RUST_ARM_TARGET}`] }[family];
  const targetFlags = isArm ? forArm : [`${family === 'rustc' ? '-Ctarget-cpu' : '-march'}=${target}`];
  // Identical functions would be merged, and have one finding.
  const own = {
    clang: ['-O3', '-fno-math-errno'],
    gcc: ['-O3', '-fno-math-errno', '-fno-ipa-icf'],
    rustc: ['-Ccodegen-units=1'],
  }[family];
  return { family, compiler, architecture: isArm ? 'aarch64' : 'x86', flags: [...own, ...targetFlags, ...extraFlags] };
}

/** Builds generated loops in an empty folder, and describes each one whose verdict differs from the oracle's. */
export function wrongVerdicts(folder, setup, count, seed) {
  const loops = generateLoops(count, seed);
  const extension = setup.family === 'rustc' ? 'rs' : 'c';
  const file = `k.${extension}`;
  writeFileSync(join(folder, file), sourceOf(loops, extension));
  const options = {
    cwd: folder,
    env: { ...process.env, CC: setup.compiler },
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: 1 << 28,
  };
  const optlens = (...args) => execFileSync(process.execPath, [bin('optlens'), ...args], options);
  optlens('build', file, '--', ...setup.flags);
  const { findings } = JSON.parse(optlens('findings', '--all', '--format', 'json'));
  const expected = expectedVerdicts(folder, file, loops, setup);
  const wrong = loops.flatMap((loop, i) => {
    const verdicts = findings
      .filter(({ topic, line }) => topic === 'loop' && line === lineOf(i))
      .map(({ verdict }) => verdict);
    const { verdict, evidence } = expected[i];
    return verdicts.join() === verdict
      ? []
      : `k${i} (${describe(loop)}) is ${verdicts.join() || 'missing'}, not ${verdict}: ${evidence}`;
  });
  return { wrong, total: loops.length, vectorized: expected.filter(({ verdict }) => verdict === 'vectorized').length };
}
