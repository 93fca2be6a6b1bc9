import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { buildCapture } from '../../src/api/building.ts';
import { load } from '../../src/load/load.ts';
import { cargoToml } from '../support/capture.ts';
import { scratch, writeFiles } from '../support/files.ts';
import { output } from '../support/run.ts';

const cLoop = (body, extra = '') => `  for (int i = 0; i < n; i++) {\n    ${body}${extra}\n  }\n`;
const rustLoop = (body, extra = '') => `    for x in a.iter_mut() {\n        ${body}${extra}\n    }\n`;

/**
 * One project in each language. `several(loops)` is a function made of those loops, whose heads are all alike,
 * and `others` are functions with a vectorized loop, an inlined call and a loop that stays scalar.
 */
export const LANGUAGES = {
  c: {
    file: 'src/work.c',
    head: 'void opaque(void);\nstatic int twice(int x) { return x + x; }\n',
    loop: cLoop,
    bodies: ['a[i] += 3;', 'b[i] ^= b[i] >> 2;', 'c[i] -= 7 * c[i];'],
    scalar: 'd[i + 1] = d[i] * 5 + 1;',
    call: '\n    opaque();',
    several: (loops, name = 'several') => `void ${name}(int *a, int *b, int *c, int *d, int n) {\n${loops.join('')}}\n`,
    others: [
      `void doubled(int *a, int n) {\n${cLoop('a[i] = twice(a[i]);')}}\n`,
      `float total(const float *f, int n) {\n  float sum = 0;\n${cLoop('sum += f[i];')}  return sum;\n}\n`,
    ],
  },
  'c++': {
    file: 'src/work.cpp',
    head: `void opaque();\ntemplate <class T> static T twice(T x) { return x + x; }\ntemplate <class F> static void each(int n, F f) {\n${cLoop('f(i);')}}\n`,
    loop: cLoop,
    bodies: ['a[i] += 3;', 'b[i] ^= b[i] >> 2;', 'c[i] -= 7 * c[i];'],
    scalar: 'd[i + 1] = d[i] * 5 + 1;',
    call: '\n    opaque();',
    several: (loops, name = 'several') =>
      `namespace work {\nvoid ${name}(int *a, int *b, int *c, int *d, int n) {\n${loops.join('')}}\n}\n`,
    others: [
      `int total(const int *f, int n) {\n  int sum = 0;\n${cLoop('sum += f[i];')}  return sum;\n}\n`,
      `float total(const float *f, int n) {\n  float sum = 0;\n${cLoop('sum += f[i];')}  return sum;\n}\n`,
      'template <class T> T first(T *a) {\n  return twice(*a);\n}\ntemplate <class T> T first(T *a, int) {\n  return twice(a[1]);\n}\nint both(int *a) {\n  return first(a) + first(a, 1);\n}\n',
      'void ints(int *a, int n) {\n  each(n, [=](int i) { a[i] = twice(a[i]); });\n}\n',
      'void shorts(short *a, int n) {\n  each(n, [=](int i) { a[i] = twice(a[i]); });\n}\n',
    ],
  },
  rust: {
    file: 'src/lib.rs',
    head: 'extern "C" {\n    pub fn opaque();\n}\n',
    loop: rustLoop,
    bodies: ['*x = x.wrapping_add(3);', '*x ^= *x >> 2;', '*x = x.wrapping_mul(7);'],
    scalar: '*x = std::hint::black_box(*x);',
    call: '\n        unsafe { opaque() };',
    several: (loops, name = 'several') => `#[inline(never)]\npub fn ${name}(a: &mut [u32]) {\n${loops.join('')}}\n`,
    others: [
      '#[inline(never)]\npub fn sum(v: &[u32]) -> u32 {\n    v.iter()\n        .map(|x| x >> 1)\n        .fold(0, u32::wrapping_add)\n}\n',
      '#[inline(never)]\npub fn total(v: &[f32]) -> f32 {\n    let mut sum = 0.0;\n    for x in v {\n        sum += x;\n    }\n    sum\n}\n',
    ],
  },
};

export const plainLoops = ({ loop, bodies }) => bodies.map((body) => loop(body));

/** The loops, with an opaque call in the one at `index`. */
export const loopsWithCall = ({ loop, bodies, call }, index) =>
  bodies.map((body, i) => loop(body, i === index ? call : ''));

export const sourceOf = (language, loops = plainLoops(language), name = undefined) =>
  language.head + [language.several(loops, name), ...language.others].join('');

/** The same code with its functions in reverse, and blank lines and comments all through it. */
export const shuffled = (language, loops = plainLoops(language)) =>
  `// A comment with a for (;;) in it.\n\n${language.head}${[language.several(loops), ...language.others]
    .reverse()
    .join('\n/* between */\n')
    .replace(/^( +)for /gm, '\n$1// a loop\n$1for ')}`;

/** The line of the `nth` loop of the function `several`. */
export function lineOfLoop(source, nth) {
  const lines = source.split('\n');
  const start = lines.findIndex((line) => / (several|renamed)\(/.test(line));
  return lines.flatMap((line, i) => (i > start && /^ +for /.test(line) ? i + 1 : []))[nth];
}

export function project({ file }, source, folder = scratch()) {
  writeFiles(folder, { [file]: source, ...(file.endsWith('.rs') && { 'Cargo.toml': cargoToml('work') }) });
  if (!file.endsWith('.rs')) {
    const compiler = file.endsWith('.c') ? 'clang-22' : 'clang++-22';
    const entry = { directory: folder, file, arguments: [compiler, '-O3', '-c', file] };
    writeFiles(folder, { 'compile_commands.json': JSON.stringify([entry]) });
  }
  return folder;
}

/** Builds `source` in a new folder, and loads its capture. */
export async function captured(language, source) {
  const { folder } = await buildCapture({ path: project(language, source) });
  return load([folder]);
}

/** Compiles `source` to a folder of remarks alone, as a user's own build does. */
export function compiled(
  { file },
  source,
  { folder = scratch(), keepSource = true, compiler = 'clang-22', flags = [] } = {},
) {
  writeFiles(folder, { [file]: source });
  const remarks = join(scratch(), 'remarks');
  mkdirSync(remarks);
  output(
    compiler,
    ['-O3', '-fsave-optimization-record', ...flags, '-c', join(folder, file), '-o', join(remarks, 'work.o')],
    { cwd: '/' },
  );
  if (!keepSource) rmSync(join(folder, file));
  return remarks;
}
