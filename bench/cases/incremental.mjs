import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { measure, median, optlens, runOnce, scratch } from '../measure.mjs';
import { atMost, note, seconds } from '../results.mjs';

const RUNS = 7;

const unitText = (index, factor) => `#include <stdlib.h>
#include <string.h>
#include "common.h"
void scale${index}(float *restrict a, const float *b, int n) {
  for (int i = 0; i < n; i++) a[i] = clamp(b[i] * ${factor});
}
int find${index}(const char **names, int n, const char *name) {
  for (int i = 0; i < n; i++) if (strcmp(names[i], name) == 0) return i;
  return -1;
}
`;

/** A CMake project that links `count` units into one program, built by Ninja and by optlens. */
function project(count) {
  const cwd = scratch(`incremental-${count}`);
  const names = Array.from({ length: count }, (_, i) => `unit${i}.c`);
  const write = (name, text) => writeFileSync(join(cwd, name), text);
  write(
    'CMakeLists.txt',
    `cmake_minimum_required(VERSION 3.19)\nproject(many C)\nadd_executable(many main.c ${names.join(' ')})`,
  );
  write('common.h', 'static inline float clamp(float x) { return x < 0 ? 0 : x; }\n');
  write('main.c', 'int main(void) {}\n');
  for (const [i, name] of names.entries()) write(name, unitText(i, 3));
  execFileSync('cmake', ['-GNinja', '-Bbuild', '-DCMAKE_BUILD_TYPE=Release', '-DCMAKE_C_COMPILER=clang-22'], { cwd });
  let factor = 3;
  const edit = () => write(names[0], unitText(0, ++factor));
  const plain = { program: 'ninja', args: ['-C', 'build'], cwd, before: edit };
  return { cwd, edit, plain, ours: optlens(['build'], { cwd, before: edit }), saved: join(cwd, names[0]) };
}

async function timeSaves({ cwd, edit, saved }) {
  const { Analyzer, findings } = await import('../../dist/node/index.js');
  const analyzer = Analyzer.open(join(cwd, '.optlens'));
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    edit();
    const start = performance.now();
    findings(await (await analyzer.updateUnits([saved])).load(), { all: true });
    times.push((performance.now() - start) / 1000);
  }
  return median(times);
}

export default async function run() {
  for (const count of [5, 500]) {
    const built = project(count);
    const [cleanPlain, cleanOurs] = [built.plain, built.ours].map(runOnce);
    note(
      `${count} small units, clean build`,
      `${seconds(cleanOurs.seconds)} against ${seconds(cleanPlain.seconds)} in Ninja`,
    );
    const compile = { program: 'clang-22', args: ['-O3', '-c', built.saved, '-o', 'build/alone.o'], cwd: built.cwd };
    const [plain, ours, compiler] = measure([built.plain, built.ours, compile], RUNS);
    atMost(
      `${count} units, build after an edit, beyond Ninja's ${seconds(plain.seconds)}`,
      ours.seconds - plain.seconds,
      0.5,
    );
    atMost(
      `${count} units, from a save to findings, beyond the compiler's ${seconds(compiler.seconds)}`,
      (await timeSaves(built)) - compiler.seconds,
      0.2,
    );
  }
}
