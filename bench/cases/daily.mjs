// The commands of a day's work, on a Make project of one file, of twenty and of two hundred.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startEditor } from '../../scripts/editor-client.mjs';
import { optlens, runOnce, scratch } from '../measure.mjs';
import { atMost, megabytes, note, seconds, times } from '../results.mjs';

const UNITS = [1, 20, 200];
const FUNCTIONS_PER_UNIT = 40;

const KINDS = [
  (name, n) => `void ${name}(struct Buffer *b) {\n  for (int i = 0; i < b->size; i++) b->bytes[i] ^= ${n};\n}`,
  (name, n) =>
    `void ${name}(struct Buffer *b) {\n  float s = ${n};\n  for (int i = 0; i < b->size; i++) s += b->values[i];\n  b->values[0] = s / 4096;\n}`,
  (name, n) =>
    `void ${name}(struct Buffer *b) {\n  float *v = b->values;\n  for (int i = 0, n = b->size; i < n; i++) v[i] = v[i] / ${n} + 1;\n}`,
  (name, n) =>
    `void ${name}(struct Buffer *b) {\n  for (int i = 1; i < b->size; i++)\n    if (b->bytes[i] == ${n % 256}) note(b, i);\n}`,
];

function project(units) {
  const cwd = scratch(`daily-${units}`);
  const write = (name, ...lines) => writeFileSync(join(cwd, name), `${lines.join('\n')}\n`);
  const indexes = (length) => Array.from({ length }, (_, i) => i);
  write(
    'buffer.h',
    'struct Buffer { unsigned char *bytes; float *values; int size; };',
    'void note(struct Buffer *, int);',
  );
  for (const unit of indexes(units)) {
    const names = indexes(FUNCTIONS_PER_UNIT).map((i) => `step${unit}_${i}`);
    write(
      `unit${unit}.c`,
      '#include "buffer.h"',
      ...names.map((name, i) => `__attribute__((noinline)) ${KINDS[i % KINDS.length](name, unit + i + 3)}`),
      `void run${unit}(struct Buffer *b) { ${names.map((name) => `${name}(b);`).join(' ')} }`,
    );
  }
  write(
    'main.c',
    '#include "buffer.h"',
    ...indexes(units).map((unit) => `void run${unit}(struct Buffer *);`),
    'unsigned char bytes[4096];\nfloat values[4096];',
    'void note(struct Buffer *b, int i) { b->bytes[i - 1]++; }',
    'int main(void) {\n  struct Buffer b = {bytes, values, 4096};',
    `  for (int i = 0; i < ${6000 / units}; i++) { ${indexes(units)
      .map((unit) => `run${unit}(&b);`)
      .join(' ')} }\n}`,
  );
  write('Makefile', 'CC = clang-22\nCFLAGS = -O2', 'app: $(patsubst %.c,%.o,$(wildcard *.c))\n\t$(CC) $^ -o $@');
  return cwd;
}

async function editorTimes(cwd) {
  const started = performance.now();
  const editor = await startEditor(optlens([]).args[0], cwd);
  await editor.open('unit0.c');
  while ((await editor.hints('unit0.c')).length === 0) await new Promise((resolve) => setTimeout(resolve, 10));
  const result = { seconds: (performance.now() - started) / 1000 };
  await editor.close();
  return result;
}

async function timesOn(units) {
  const cwd = project(units);
  const make = ['-B', '-j2'];
  const run = (...args) => runOnce(optlens(args, { cwd }));
  return {
    'make, without optlens': runOnce({ program: 'make', args: make, cwd }),
    wrap: run('wrap', '--', 'make', ...make),
    asm: run('asm', 'step0_0'),
    profile: run('profile', './app'),
    hot: run('hot'),
    'lsp, from its start to hints': await editorTimes(cwd),
    'fix, the top 20': run('fix'),
    'try, one variant': run('try', '--flags', '-march=x86-64-v3'),
  };
}

export default async function run() {
  const sizes = [];
  for (const units of UNITS) sizes.push(await timesOn(units));
  for (const name of Object.keys(sizes[0])) {
    const results = sizes.map((size) => size[name]);
    const figures = results.map((one) =>
      [seconds(one.seconds), ...(one.bytes ? [megabytes(one.bytes)] : [])].join(', '),
    );
    note(name, figures.map((text, i) => `${UNITS[i]} files ${text}`).join('; '));
    if (!name.startsWith('make'))
      atMost(`${name}, growth over a tenfold input`, results[2].seconds / results[1].seconds, 12.5, times);
  }
}
