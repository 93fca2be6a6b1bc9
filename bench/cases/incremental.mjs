import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startEditor } from '../../scripts/editor-client.mjs';
import { measure, median, optlens, runOnce, scratch } from '../measure.mjs';
import { atMost, megabytes, note, seconds } from '../results.mjs';

const RUNS = 7;
const SAVES = 1000;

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

async function timed(job) {
  const start = performance.now();
  await job();
  return (performance.now() - start) / 1000;
}

const residentBytes = (pid) => 1024 * Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);

/** Through the language server, as an editor sees it. */
async function timeEditor({ cwd }, count, compiler) {
  const editor = await startEditor(optlens([]).args[0], cwd);
  await editor.open('unit0.c');
  let factor = 1000;
  const save = async () => {
    await editor.save('unit0.c', unitText(0, ++factor));
    await editor.hints('unit0.c');
  };
  const medianOf = async (job) => {
    const all = [];
    for (let run = 0; run < RUNS; run++) all.push(await timed(job));
    return median(all);
  };
  const label = `${count} units, from a save to fresh hints, beyond the compiler's ${seconds(compiler.seconds)}`;
  atMost(label, (await medianOf(save)) - compiler.seconds, 0.2);
  atMost(`${count} units, hints`, await medianOf(() => editor.hints('unit0.c')), 0.05);
  atMost(`${count} units, a hover`, await medianOf(() => editor.hover('unit0.c', 4, 3)), 0.05);
  if (count === 5) {
    const sizes = [];
    for (let run = 0; run < SAVES; run++) {
      await save();
      sizes.push(residentBytes(editor.pid));
    }
    // The heap swings between collections, so compare the least of the second and of the last fifth.
    const least = (fifth) => Math.min(...sizes.slice((fifth * SAVES) / 5, ((fifth + 1) * SAVES) / 5));
    atMost(`growth over ${SAVES} saves, from ${megabytes(least(1))}`, least(4) - least(1), 10e6, megabytes);
  }
  await editor.close();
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
    await timeEditor(built, count, compiler);
  }
}
