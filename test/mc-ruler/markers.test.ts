import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { repository, scratch } from '../support/files.ts';
import { output, run } from '../support/run.ts';
import { regionsIn } from './regions.ts';

const include = join(repository, 'include');

// The optimizer would sink the first into its branch, and hoist the second out of its loop.
const C_SOURCE = `#include <mc_ruler.h>
typedef float lanes __attribute__((vector_size(16)));
struct big { long part[9]; };
void use(float);
void sunk(float x, float y, int wanted) {
    x = x / y;
    MC_MEASURE_BEGIN_WITH(sunk, x, y);
    float result = (x * x + y) * x;
    MC_MEASURE_END_WITH(result);
    if (wanted) use(result / y);
}
void hoisted(unsigned long key, unsigned long *out, int n) {
    for (int i = 0; i < n; i++) {
        unsigned long copy = key;
        MC_MEASURE_BEGIN_WITH(hoisted, copy);
        copy *= copy;
        MC_MEASURE_END_WITH(copy);
        out[i] = copy;
    }
}
lanes kinds(lanes a, lanes b, char c, int *p, double d, struct big s, long double e) {
    int pair[2] = {1, 2};
    MC_MEASURE_BEGIN_WITH(kinds, a, b, c, p, d, s, e, pair);
    a *= b;
    MC_MEASURE_END_WITH(a);
    return a;
}
int plain(int *p) {
    MC_MEASURE_BEGIN(plain);
    int value = *(volatile int *)p;
    MC_MEASURE_END();
    return value;
}
`;

const compile = (compiler, flags, source) =>
  output(compiler, ['-O2', '-ffp-contract=off', '-S', '-o', '-', '-I', include, ...flags, '-'], { input: source });

const COMPILERS = ['clang-22', 'clang-14', 'gcc'].flatMap((compiler) => [
  [compiler, 'c'],
  [compiler, 'c++'],
]);
const arithmetic = (mnemonics) => mnemonics.filter((mnemonic) => !/^f?mov/.test(mnemonic));

describe.each(COMPILERS)('%s, as %s', (compiler, language) => {
  const flags = ['-x', language, '-Wall', '-Wextra', '-Werror'];

  test('tied markers hold exactly the code between their values', () => {
    const regions = regionsIn(compile(compiler, [...flags, '-DMC_RULER_ENABLED'], C_SOURCE));
    expect(arithmetic(regions.sunk)).toEqual(['mulss', 'addss', 'mulss']);
    expect(regions.hoisted).toEqual(['imulq']);
    expect(regions.kinds).toEqual(['mulps']);
    expect(regions.plain).toEqual(['movl']);
  });

  test('without MC_RULER_ENABLED the markers change nothing', () => {
    const lenient = ['-x', language, '-pedantic'];
    const unmarked = C_SOURCE.replace(/MC_MEASURE.*/g, '');
    expect(compile(compiler, lenient, C_SOURCE)).toBe(compile(compiler, lenient, unmarked));
  });
});

test('untied markers lose the same code', () => {
  const untied = C_SOURCE.replace(/BEGIN_WITH\((\w+).*/g, 'BEGIN($1);').replace(/END_WITH.*/g, 'END();');
  const regions = regionsIn(compile('clang-22', ['-x', 'c', '-DMC_RULER_ENABLED'], untied));
  expect([regions.sunk, regions.hoisted]).toEqual([[], []]);
});

test.each(['c', 'c++'])('ties hold on AArch64, as %s', (language) => {
  const flags = ['-x', language, '--target=aarch64-linux-gnu', '-DMC_RULER_ENABLED'];
  const regions = regionsIn(compile('clang-22', flags, C_SOURCE));
  expect([arithmetic(regions.sunk), regions.hoisted]).toEqual([['fmul', 'fadd', 'fmul'], ['mul']]);
});

test.each(['clang-22', 'gcc'])('%s ties constant references and classes', (compiler) => {
  const source = `#include <mc_ruler.h>
    struct Owner { Owner(const Owner &) = delete; ~Owner(); float scale; };
    template <class T> T scaled(const T &x, Owner &owner) {
      MC_MEASURE_BEGIN_WITH(scaled, x, owner);
      T result = x * owner.scale;
      MC_MEASURE_END_WITH(result);
      return result;
    }
    template float scaled(const float &, Owner &);`;
  const regions = regionsIn(compile(compiler, ['-x', 'c++', '-std=c++11', '-DMC_RULER_ENABLED'], source));
  expect(regions.scaled).toEqual(['movss', 'mulss']);
});

describe('Rust', () => {
  const source = `#![deny(warnings)]
    #[macro_use] mod mc_ruler;
    pub mod kernels {
      #[no_mangle] pub fn sunk(mut x: f32, mut y: f32, wanted: bool, use_it: fn(f32)) {
        x /= y;
        mc_measure_begin!("sunk", x, y);
        let mut result = (x * x + y) * x;
        mc_measure_end!(result);
        if wanted { use_it(result / y) }
      }
      #[no_mangle] pub fn kinds(mut key: u64, mut byte: u8, mut values: &[u8]) -> (u64, usize) {
        let mut total = 0;
        mc_measure_begin!("kinds", key, byte, values, total);
        key = key.wrapping_mul(key);
        mc_measure_end!(key);
        total += values.len();
        (key, total)
      }
    }`;
  function assembly(...flags) {
    const cwd = scratch({ 'lib.rs': source, 'mc_ruler.rs': readFileSync(join(include, 'mc_ruler.rs')) });
    const args = ['lib.rs', '--edition=2021', '--crate-type=lib', '-O', '--emit=asm=lib.s', ...flags];
    expect(run('rustc', args, { cwd })).toMatchObject({ status: 0, stderr: '' });
    return readFileSync(join(cwd, 'lib.s'), 'utf8');
  }

  test('tied markers hold exactly the code between their values', () => {
    const regions = regionsIn(assembly('--cfg=mc_ruler'));
    expect([arithmetic(regions.sunk), arithmetic(regions.kinds)]).toEqual([['mulss', 'addss', 'mulss'], ['imulq']]);
  });

  test('without the cfg there are no markers and no warnings', () => {
    expect(assembly()).not.toMatch(/LLVM-MCA|APP/);
  });
});
