import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { build } from '../../test/support/capture.ts';
import { repository, scratch } from '../../test/support/files.ts';
import { openCapture } from '../load/capture.ts';
import { load } from '../load/load.ts';
import { simulateCapture, simulateWithin, storedThroughput, throughput } from './throughput.ts';

async function captureOf(source, flags) {
  const folder = scratch({ 'k.c': source });
  build(folder, ['k.c', '--', ...flags]);
  const capture = join(folder, '.optlens');
  return { capture, loaded: await load([capture]) };
}

test("a capture's markers come from its second compile, and its loops from the real one, on the build's CPU", async () => {
  const source = `#include <mc_ruler.h>
void scale(float *a, int n) {
  for (int i = 0; i < n; i++) {
    MC_MEASURE_BEGIN(body);
    a[i] *= 2;
    MC_MEASURE_END();
  }
}`;
  const { loaded } = await captureOf(source, [
    '-march=haswell',
    '-fno-unroll-loops',
    `-I${join(repository, 'include')}`,
  ]);
  const [marked, vector] = (await throughput(loaded)).regions;
  expect(marked).toMatchObject({
    name: 'body',
    file: 'k.c',
    line: 4,
    warnings: [expect.stringContaining('vectorization')],
  });
  expect(vector).toMatchObject({
    role: 'vector',
    line: 3,
    elementsPerIteration: 8,
    cpu: 'haswell',
    cpuSource: 'build',
  });
});

test('a Rust region stands at its marker, not in the file of the macros', async () => {
  const folder = scratch({
    'Cargo.toml': '[package]\nname = "curves"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/mc_ruler.rs': readFileSync(join(repository, 'include/mc_ruler.rs')),
    'src/lib.rs': `#[macro_use] mod mc_ruler;
#[inline(never)] pub fn square(mut x: f32) -> f32 {
    mc_measure_begin!("square", x);
    x *= x;
    mc_measure_end!(x);
    x
}`,
  });
  build(folder);
  const { regions } = await throughput(await load([join(folder, 'target/remarks')]));
  expect(regions).toMatchObject([{ name: 'square', file: 'src/lib.rs', line: 3, warnings: [] }]);
});

test('a budget takes the first loops, and each later build adds to what is stored', async () => {
  const loop = (i) =>
    `int f${i}(int *a, int n) { int s = 0; while (n--) s = (s ^ a[n]) * ${1001 + 2 * i}; return s; }\n`;
  const { capture, loaded } = await captureOf(Array.from({ length: 80 }, (_, i) => loop(i)).join(''), ['-O2']);
  writeFileSync(join(capture, 'throughput.json'), '{"regions": [');
  const within = (budgetMs) => simulateCapture(loaded, capture, { budgetMs });
  const [first, second, all] = [await within(0), await within(0), await within(Infinity)];
  expect(first.regions.length).toBeGreaterThan(10);
  expect(second.regions.length).toBeGreaterThan(first.regions.length);
  expect([second.unsimulated, all.unsimulated]).toEqual([all.regions.length - second.regions.length, 0]);
  expect(all.regions).toEqual(expect.arrayContaining(first.regions));
  expect(storedThroughput(openCapture(capture))).toEqual(all);
});

test('a budget ends the simulations that are under way, and keeps those that are done', async () => {
  const steps = 's = s * 31 + a[n + (s & 7)];'.repeat(300);
  const source = `int small(int *a, int n) { int s = 0; while (n--) s = s * 31 + a[n]; return s; }
int large(int *a, int n) { int s = 0; while (n--) { ${steps} } return s; }`;
  const { loaded } = await captureOf(source, ['-O2', '-fno-unroll-loops']);
  // Stands for a simulation that outlasts any budget.
  const wrapper = `#!/bin/sh
input=$(cat)
[ "\${#input}" -gt 5000 ] && exec sleep 3600
echo "$input" | llvm-mca-22 "$@"`;
  const llvmMca = join(scratch(), 'llvm-mca');
  writeFileSync(llvmMca, wrapper, { mode: 0o755 });
  expect(await simulateWithin(loaded, { budgetMs: 2000, llvmMca })).toMatchObject({
    regions: [{ function: 'small', modelApplies: true }],
    unsimulated: 1,
    problem: null,
  });
});
