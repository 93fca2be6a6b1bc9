import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { scratch, writeFiles } from '../../../test/support/files.ts';
import { output } from '../../../test/support/run.ts';
import { buildCapture } from '../../api/building.ts';
import { readUnits } from './recorded-build.ts';

afterEach(() => vi.unstubAllEnvs());

/** Each edit gives one of these macros a new value, in a way of its own, and the object file holds them all. */
const PROJECT = {
  'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)
project(demo C)
option(OPTION "" OFF)
set(CACHED 0 CACHE STRING "")
file(STRINGS version.h READ REGEX "^//" LIMIT_COUNT 1)
string(SUBSTRING \${READ} 2 -1 READ)
configure_file(made.h.in \${CMAKE_SOURCE_DIR}/made.h)
file(GLOB MORE more/*.c)
add_library(demo a.c \${MORE})
target_include_directories(demo PRIVATE first second)
target_compile_definitions(demo PRIVATE OPTION=$<BOOL:\${OPTION}> CACHED=\${CACHED} FROM_ENV=1$ENV{DEMO} PRESET=\${PRESET} TOOLCHAIN=\${TOOLCHAIN} READ=\${READ} OLD=0)
target_compile_options(demo PRIVATE @\${CMAKE_SOURCE_DIR}/flags.rsp --config=\${CMAKE_SOURCE_DIR}/clang.cfg)`,
  'CMakePresets.json': JSON.stringify({
    version: 3,
    configurePresets: [{ name: 'p', toolchainFile: 'toolchain.cmake', cacheVariables: { PRESET: '0' } }],
  }),
  // Spares each configure step its test builds.
  'toolchain.cmake': 'set(CMAKE_C_COMPILER clang-22)\nset(CMAKE_C_COMPILER_FORCED 1)\nset(TOOLCHAIN 0 CACHE STRING "")',
  'version.h': '//0\n',
  'made.h.in': '#define MADE 0\n',
  'flags.rsp': '-DRESPONSE=0',
  'clang.cfg': '-DCONFIG=0',
  'second/sub/shadowed.h': '#define SHADOWED 0\n',
  'plain.h': '#define PLAIN 0\n',
  'a.c': `#include "sub/shadowed.h"
#include "made.h"
#include "plain.h"
#include "version.h"
#if __has_include(<optional/probed.h>)
int probed;
#endif
int all[] = {OPTION, CACHED, FROM_ENV, PRESET, TOOLCHAIN, READ, OLD, MADE, RESPONSE, CONFIG, SHADOWED, PLAIN};
int f(int n) { return n * all[n]; }`,
};

function replace(cwd, name, pattern, text) {
  writeFiles(cwd, { [name]: readFileSync(join(cwd, name), 'utf8').replace(pattern, text) });
  utimesSync(join(cwd, name), 1, 1);
}

const setting = (name, before) => (cwd, n) => replace(cwd, name, new RegExp(`(?<=${before})\\d+`), String(n));
const toggle = (name, text) => (cwd, n) =>
  existsSync(join(cwd, name)) ? rmSync(join(cwd, name)) : writeFiles(cwd, { [name]: text(n) });

const OF_COMMANDS = {
  'a header with an older time': setting('plain.h', 'PLAIN '),
  'a response file': setting('flags.rsp', '='),
  'a configuration file of clang': setting('clang.cfg', '='),
  'a header that shadows another': toggle('first/sub/shadowed.h', (n) => `#define SHADOWED ${n}\n`),
  'a header that __has_include finds': toggle('second/optional/probed.h', () => ''),
};

const OF_CMAKE = {
  ...OF_COMMANDS,
  'the default of an option': (cwd) =>
    replace(cwd, 'CMakeLists.txt', /"" (ON|OFF)/, (old) => (old.endsWith('ON') ? '"" OFF' : '"" ON')),
  'a cache default': setting('CMakeLists.txt', 'set\\(CACHED '),
  'a preset': setting('CMakePresets.json', 'PRESET":"'),
  'a toolchain file': setting('toolchain.cmake', 'TOOLCHAIN '),
  'a file that CMake reads': setting('version.h', '//'),
  'the template of a header': setting('made.h.in', 'MADE '),
  'a variable': (_, n) => vi.stubEnv('DEMO', String(n)),
  CMAKE_BUILD_TYPE: () =>
    vi.stubEnv('CMAKE_BUILD_TYPE', process.env.CMAKE_BUILD_TYPE === 'MinSizeRel' ? 'Release' : 'MinSizeRel'),
  'a file under a glob': toggle('more/b.c', (n) => `int b = ${n};`),
};

/** The flags, code and data of each unit, and the text of each source. */
async function built(options, folder) {
  const { manifest } = await buildCapture({ ...options, output: folder });
  const units = readUnits(join(folder, 'optlens-work')).map(({ unit, folder }) => {
    const dump = output('objdump', ['-s', '-t', '-j.text', '-j.data', '-j.bss', 'unit.o'], { cwd: folder });
    return `${unit.name} ${unit.flags.join(' ')} ${createHash('sha1').update(dump).digest('hex')}`;
  });
  return { units: units.sort(), names: manifest.units.map(({ name }) => name), sources: manifest.sources };
}

async function applyAll(edits, cwd, options) {
  const order = fc.sample(fc.shuffledSubarray(Object.keys(edits), { minLength: Object.keys(edits).length }), 1)[0];
  const extra = fc.sample(fc.constantFrom(...order.filter((name) => /shadows|finds|glob/.test(name))), 2);
  const folder = scratch();
  let before = await built(options, folder);
  for (const [i, name] of [...order, ...extra].entries()) {
    edits[name](cwd, i + 1);
    const [after, clean] = await Promise.all([built(options, folder), built(options, scratch())]);
    expect(after, name).toEqual(clean);
    expect(after, name).not.toEqual(before);
    before = after;
  }
}

test('after each of many edits, a CMake build is what a clean one would be', async () => {
  const cwd = scratch(PROJECT);
  await applyAll(OF_CMAKE, cwd, { path: cwd, args: ['--preset', 'p'] });
});

const COMMAND = `clang-22 -O2 -Ifirst -Isecond @flags.rsp --config ./clang.cfg ${['OPTION', 'CACHED', 'FROM_ENV', 'PRESET', 'TOOLCHAIN', 'READ', 'OLD'].map((name) => `-D${name}=0`).join(' ')} -c a.c`;

test('so is the replay of a database', async () => {
  const cwd = scratch({ ...PROJECT, 'made.h': PROJECT['made.h.in'] });
  writeFiles(cwd, { 'db.json': JSON.stringify([{ directory: cwd, file: 'a.c', command: COMMAND }]) });
  await applyAll(OF_COMMANDS, cwd, { path: join(cwd, 'db.json') });
});
