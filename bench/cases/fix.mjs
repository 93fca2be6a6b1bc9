import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { optlens, runOnce, scratch } from '../measure.mjs';
import { atMost, note } from '../results.mjs';

const LOOPS = [
  (n) =>
    `void columns${n}(void) { for (int x = 0; x < 256; x++)\n  for (int y = 0; y < 256; y++) m[y][x] += k[y][x] * ${n}; }`,
  (n) => `void flip${n}(struct Buffer *b) {\n  for (int i = 0; i < b->size; i++) b->bytes[i] ^= ${n + 1}; }`,
  (n) =>
    `float sum${n}(const float *v, int n) { float s = ${n};\n  for (int i = 0; i < n; i++) s += v[i];\n  return s; }`,
  (n) => `int any${n}(const int *v, int n) {\n  for (int i = 0; i < n; i++) if (v[i] == ${n}) return 1;\n  return 0; }`,
];

export default function run() {
  const cwd = scratch('fix');
  const functions = Array.from({ length: 20 }, (_, n) => LOOPS[n % LOOPS.length](n));
  const prelude = 'float m[256][256], k[256][256];\nstruct Buffer { unsigned char *bytes; int size; };';
  writeFileSync(join(cwd, 'loops.c'), [prelude, ...functions, ''].join('\n'));
  // The compiles are counted from outside, by a compiler that logs its arguments.
  const log = join(cwd, 'compiles.log');
  writeFileSync(join(cwd, 'cc'), `#!/bin/sh\necho "$*" >> '${log}'\nexec clang-22 "$@"\n`, { mode: 0o755 });
  const env = { CC: join(cwd, 'cc') };
  runOnce(optlens(['build', 'loops.c', '--', '-O3'], { cwd, env }));
  writeFileSync(log, '');

  const { program, args } = optlens([
    'fix',
    '--allow',
    'no-overlap,float-rounding,in-bounds,late-exit',
    '--format',
    'json',
  ]);
  const started = performance.now();
  const { fixes } = JSON.parse(spawnSync(program, args, { cwd, encoding: 'utf8', maxBuffer: 1 << 28 }).stdout);
  const seconds = (performance.now() - started) / 1000;
  const compiles =
    readFileSync(log, 'utf8')
      .match(/^.*loops\.c\b.*$/gm)
      ?.filter((line) => !/ -(E|###)( |$)/.test(line)) ?? [];
  atMost('20 loops in one file, those left without a fix', 20 - fixes.length, 0, String);
  atMost('20 loops in one file, compiles of it', compiles.length, 4, String);
  note('20 loops in one file, optlens fix', `${seconds.toFixed(1)} s`);
}
