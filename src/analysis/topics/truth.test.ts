// Checks verdicts against the machine code of a plain release build, which is made without optlens and has no remarks.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { disassemble, innerLoops, refersTo, worksInLanes } from '../../../test/support/disassembly.ts';
import { fixture, scratch, writeFiles } from '../../../test/support/files.ts';
import { output } from '../../../test/support/run.ts';
import { buildCapture } from '../../api/building.ts';
import { findings } from '../../api/findings.ts';
import { load } from '../../load/load.ts';

const MARKERS = { 'loops.c': 38, 'loops.cpp': 34, 'shapes.c': 33, 'shapes.cpp': 23, 'calls.c': 26, 'calls.cpp': 15 };

function copyOfPrograms() {
  const folder = scratch();
  cpSync(fixture('truth'), folder, { recursive: true });
  return folder;
}

async function captured(path, args = []) {
  const { folder } = await buildCapture({ path, output: join(scratch(), 'capture'), args });
  return findings(await load([folder]), { all: true }).findings;
}

/** What the machine code says of a loop: any of the verdicts in the list is true. */
function loopTruth(functions, marker) {
  const [names, pattern = ''] = marker.split(' with ');
  const fates = names.split(' ').map((name) => {
    const code = functions.get(name);
    const loops = innerLoops(code).filter((loop) => loop.some((text) => new RegExp(pattern).test(text)));
    if (loops.length > 0) return loops.some(worksInLanes) ? 'vectorized' : 'not-vectorized';
    return /mem(set|cpy|move)|strlen/.test(code.map(({ text }) => text).join()) ? 'replaced' : 'gone';
  });
  if (new Set(fates).size > 1) return ['partly-vectorized'];
  return fates[0] === 'gone' ? ['replaced', 'unrolled'] : [fates[0]];
}

function callTruth(functions, marker) {
  const [callee, ...callers] = marker.split(' ');
  const remains = callers.map((name) => refersTo(functions.get(name), callee));
  return [remains.every(Boolean) ? 'not-inlined' : remains.some(Boolean) ? 'partly-inlined' : 'inlined'];
}

/** Each marked loop and call of a source file, with the verdicts on its line and those that would be true. */
function compare(folder, file, all, functions) {
  const lines = readFileSync(join(folder, file), 'utf8').split('\n');
  return lines.flatMap((text, index) => {
    const [, topic, markers] = / \/\/ (loop|call): (.*)/.exec(text) ?? [];
    if (!topic) return [];
    const here = all
      .filter((found) => found.topic === topic && found.file === file && found.line === index + 1)
      // Markers stand for inner loops.
      .filter(({ verdict }) => verdict !== 'outer')
      .sort((a, b) => a.column - b.column);
    // Several markers stand for as many loops, from left to right.
    return markers.split('; ').map((marker, place, { length }) => {
      const isMeant = ({ callee }, i) =>
        topic === 'loop' ? length === 1 || i === place : new RegExp(`\\b${marker.split(' ')[0]}\\b`).test(callee);
      const verdicts = here.filter(isMeant).map(({ verdict }) => verdict);
      return { topic, marker, verdicts, truth: (topic === 'loop' ? loopTruth : callTruth)(functions, marker) };
    });
  });
}

const isDefinite = (verdict) => verdict !== 'unknown' && verdict !== 'deferred';

/** No verdict is wrong, and only the markers in `open` go without exactly one definite verdict. */
function expectTrue(cases, { atLeast, open = [] }) {
  expect(cases.length).toBeGreaterThanOrEqual(atLeast);
  expect
    .soft(cases.filter(({ verdicts, truth }) => verdicts.filter(isDefinite).some((v) => !truth.includes(v))))
    .toEqual([]);
  const unsettled = cases.filter(({ verdicts }) => verdicts.length !== 1 || !isDefinite(verdicts[0]));
  expect(unsettled.map(({ marker, verdicts }) => `${marker}: ${verdicts}`)).toEqual(open);
}

describe.each([
  ['clang-22', 'loops.c', '-O3'],
  ['clang-22', 'loops.c', '-O1'],
  ['clang-19', 'loops.c', '-O2'],
  ['gcc', 'loops.c', '-O3'],
  ['gcc', 'loops.c', '-O2'],
  ['clang++-22', 'loops.cpp', '-O3'],
  ['clang++-19', 'loops.cpp', '-O3'],
  ['g++', 'loops.cpp', '-O3'],
  ['clang-22', 'calls.c', '-O3'],
  ['clang-19', 'calls.c', '-O2'],
  ['gcc', 'calls.c', '-O2'],
  ['clang-22', 'shapes.c', '-O3'],
  ['clang-19', 'shapes.c', '-O2'],
  ['clang-14', 'shapes.c', '-O3'],
  ['gcc', 'shapes.c', '-O3'],
  ['clang++-22', 'shapes.cpp', '-O3'],
  ['clang++-19', 'shapes.cpp', '-O2'],
  ['clang++-14', 'shapes.cpp', '-O2'],
  ['g++', 'shapes.cpp', '-O3'],
  ['clang++-22', 'calls.cpp', '-O3'],
  ['clang++-14', 'calls.cpp', '-O2'],
  ['g++', 'calls.cpp', '-O2'],
])('%s %s %s', (compiler, file, level) => {
  test('a capture agrees with the machine code', async () => {
    const folder = copyOfPrograms();
    output(compiler, [level, '-w', '-c', '-ffunction-sections', file, '-o', 'plain.o'], { cwd: folder });
    vi.stubEnv(file.endsWith('.c') ? 'CC' : 'CXX', compiler);
    const all = await captured(join(folder, file), [level, '-w']);
    vi.unstubAllEnvs();
    expectTrue(compare(folder, file, all, disassemble(join(folder, 'plain.o'))), {
      atLeast: MARKERS[file],
    });
  });
});

test.each([
  ['clang-22', 'loops.c'],
  ['clang-22', 'calls.c'],
  ['clang-19', 'shapes.c'],
  ['clang++-22', 'calls.cpp'],
  ['gcc', 'shapes.c'],
  ['g++', 'shapes.cpp'],
])("%s's remarks on %s are enough by themselves", async (compiler, file) => {
  const folder = copyOfPrograms();
  const compile = (...flags) =>
    output(compiler, ['-O3', '-w', '-c', '-ffunction-sections', file, ...flags], { cwd: folder });
  compile('-o', 'plain.o');
  compile('-o', 'remarks.o', '-fsave-optimization-record');
  const all = findings(await load([folder], { sourceDirs: [folder] }), {
    all: true,
  }).findings;
  expectTrue(compare(folder, file, all, disassemble(join(folder, 'plain.o'))), { atLeast: MARKERS[file] });
});

test.each([
  ['the default profile', ''],
  ['one codegen unit', '[profile.release]\ncodegen-units = 1\n'],
])('Rust under %s', async (_, profile) => {
  const folder = join(copyOfPrograms(), 'crate');
  writeFiles(folder, { 'Cargo.toml': readFileSync(join(folder, 'Cargo.toml'), 'utf8') + profile });
  output('cargo', ['build', '--release', '--target-dir', 'plain'], { cwd: folder });
  const functions = disassemble(join(folder, 'plain/release/libtruth.rlib'));
  const all = await captured(folder);
  expectTrue(compare(folder, 'src/loops.rs', all, functions), { atLeast: 30 });
  expectTrue(compare(folder, 'src/shapes.rs', all, functions), { atLeast: 25 });
  const calls = ['src/calls.rs', 'src/far.rs'].flatMap((file) => compare(folder, file, all, functions));
  expectTrue(calls, { atLeast: 10 });
});

describe.each(['-flto=thin', '-flto'])('a program linked with %s', (lto) => {
  const sources = ['lto-main.c', 'lto-other.c'];
  const link = (folder, ...flags) =>
    output('clang-22', ['-O2', lto, '-fuse-ld=lld', ...sources, ...flags], { cwd: folder });

  test('a capture leaves open what the linker decides', async () => {
    const folder = copyOfPrograms();
    link(folder, '-o', 'plain');
    const commands = sources.map((file) => ({ directory: folder, file, command: `clang-22 -O2 ${lto} -c ${file}` }));
    writeFiles(folder, { 'compile_commands.json': JSON.stringify(commands) });
    const all = await captured(join(folder, 'compile_commands.json'));
    const open = [
      'step use_step: deferred',
      'heavy use_heavy: deferred,deferred',
      'heavy_once use_heavy_once: deferred',
      'step_all: unknown',
    ];
    expectTrue(compare(folder, sources[0], all, disassemble(join(folder, 'plain'))), { atLeast: 5, open });
  });

  test("the linker's remarks overrule the compiler's", async () => {
    const folder = copyOfPrograms();
    link(folder, '-o', 'plain');
    link(folder, '-o', 'app', '-fsave-optimization-record');
    const all = findings(await load([folder], { sourceDirs: [folder] }), { all: true }).findings;
    const open = ['heavy use_heavy: not-inlined,not-inlined'];
    expectTrue(compare(folder, sources[0], all, disassemble(join(folder, 'plain'))), { atLeast: 5, open });
  });
});
