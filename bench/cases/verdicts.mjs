// Holds the verdicts on generated loops against instruction counts.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { scratch } from '../measure.mjs';
import { atMost, note } from '../results.mjs';
import { RUST_ARM_TARGET, setupOf, wrongVerdicts } from '../verdicts/compare.mjs';

const LOOPS = 200;
const FIRST_SEED = 1000;

export default function verdicts() {
  const hasAvx512 = readFileSync('/proc/cpuinfo', 'utf8').includes('avx512vl');
  if (!hasAvx512) note('x86-64-v4', 'left out, since this CPU cannot run it');
  const levels = ['x86-64', 'x86-64-v3', ...(hasAvx512 ? ['x86-64-v4'] : [])];
  const hasRustForArm = existsSync(
    String(execFileSync('rustc', ['--print=target-libdir', `--target=${RUST_ARM_TARGET}`])).trim(),
  );
  if (!hasRustForArm) note('rustc aarch64', `left out until \`rustup target add ${RUST_ARM_TARGET}\``);
  const runs = [
    ...['clang', 'gcc'].flatMap((family) => [...levels, 'aarch64'].map((target) => [family, target])),
    ...['clang', 'gcc'].map((family) => [family, 'x86-64-v3', ['-ffast-math']]),
    ...levels.map((target) => ['rustc', target]),
    ...['clang', 'gcc'].map((family) => [family, 'aarch64', ['-march=armv8.2-a+sve']]),
    ...(hasRustForArm ? [['rustc', 'aarch64']] : []),
  ];
  let [loops, wrongLoops] = [0, 0];
  runs.forEach((run, i) => {
    const { wrong, total, vectorized } = wrongVerdicts(scratch('verdicts'), setupOf(...run), LOOPS, FIRST_SEED + i);
    note(run.join(' '), `${total} loops, ${vectorized} in lanes, ${wrong.length} wrong`);
    for (const text of wrong) note('  wrong', text);
    loops += total;
    wrongLoops += wrong.length;
  });
  atMost(`wrong verdicts on ${loops} loops`, wrongLoops, 0, String);
}
