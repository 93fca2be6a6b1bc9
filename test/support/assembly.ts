import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readAssembly } from '../../src/formats/assembly/reader.ts';
import { MachineCode } from '../../src/model/machine-code.ts';
import { Pools } from '../../src/model/pools.ts';
import { scratch } from './files.ts';
import { output } from './run.ts';

/** Compiles one source to `out.s`, and with clang to `out.opt.yaml` too, in a new folder. */
export function compileToAssembly(compiler, name, source, flags = []) {
  const folder = scratch({ [name]: source });
  const args = {
    rustc: ['-O', '--crate-type=lib', '-Ccodegen-units=1', '-Cdebuginfo=line-tables-only', '--emit=asm'],
    gcc: ['-O3', '-g1', '-S'],
  }[compiler] ?? ['-O2', '-gline-tables-only', '-fno-discard-value-names', '-fsave-optimization-record', '-S'];
  output(compiler, [...args, ...flags, name, '-o', 'out.s'], { cwd: folder, env: { RUSTC_BOOTSTRAP: '1' } });
  return { folder, assembly: join(folder, 'out.s'), remarks: join(folder, 'out.opt.yaml') };
}

export const KERNELS = `void ext(int);
static inline void twice(float *a, int n) {
  for (int i = 0; i < n; i++)
    a[i] *= 2;
}
void scale(float *a, int n) {
  ext(1);
  twice(a, n);
  ext(2);
}
float sum(const float *a, long n) {
  float s = 0;
#pragma nounroll
  for (long i = 0; i < n; i++)
    s += a[i];
  return s;
}
int nest(int **m, int n, int k) {
  int s = 0, i = 0;
  do {
    int j = 0;
    do {
      switch (m[i][j]) {
        case 0: ext(s); break;
        case 1: s += 3; break;
        case 2: s -= j; break;
        case 3: s *= 7; break;
        case 4: s ^= 9; break;
        case 5: s >>= 1; break;
      }
    } while (++j < k);
  } while (++i < n);
  return s;
}
`;

export const ALGORITHMS = `#include <algorithm>
#include <numeric>
void both(float *a, const float *b, int *c, int n) {
  std::transform(b, b + n, a, [](float x) { return x * 2; });
  c[0] = std::accumulate(c, c + n, 0);
}
int twins(const int *a, const int *b, int n, int k) {
  int first = std::accumulate(a, a + n, 0);
  return first * std::accumulate(b, b + k, 0);
}
`;

export const ITERATORS = `#[inline(never)]
pub fn total(a: &[u32]) -> u32 {
    let mut s = 0u32;
    for x in a {
        s = s.wrapping_add(*x);
    }
    s
}
#[inline(never)]
pub fn gather(a: &[f32], at: &[usize]) -> f32 {
    at.iter().map(|&k| a[k]).sum()
}
`;

/** Reads assembly text into a build's machine code. */
export function readCode(text) {
  const [pools, code] = [new Pools(), new MachineCode()];
  const target = { pools, frames: code.frames, resolveFile: (name) => pools.internFile(name, name) };
  const image = readAssembly(Buffer.from(text), 'out.s', null, target);
  code.add(image);
  return { pools, code, image, named: (name) => code.functionsNamed(pools.strings.intern(name))[0] };
}

export const compiledCode = (...args) => readCode(readFileSync(compileToAssembly(...args).assembly));
