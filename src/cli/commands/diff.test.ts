import { appendFileSync, cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  compiled,
  LANGUAGES,
  lineOfLoop,
  loopsWithCall,
  project,
  shuffled,
  sourceOf,
} from '../../../test/diff/projects.ts';
import { build } from '../../../test/support/capture.ts';
import { scratch, writeFiles } from '../../../test/support/files.ts';
import { optlens, optlensOutput } from '../../../test/support/run.ts';
import { validSarif } from '../../../test/support/sarif.ts';

const { c, rust } = LANGUAGES;
const slowed = shuffled(c, loopsWithCall(c, 1));
const line = lineOfLoop(slowed, 1);
const jsonOf = (cwd, args = []) => JSON.parse(optlens(['diff', ...args, '--format', 'json'], { cwd }).stdout);

describe('two folders of remarks', () => {
  const cwd = scratch();
  const [old, now] = [sourceOf(c), slowed].map((source) => compiled(c, source, { folder: cwd }));
  const diff = (...args) => optlens(['diff', old, now, ...args], { cwd });

  test('a regression exits with 1, and an improvement or a filter that leaves it out with 0', () => {
    const { status, stdout } = diff();
    expect(status).toBe(1);
    expect(stdout).toMatch(
      new RegExp(`^regressed.*\\(was vectorized\\)\\n +--> src/work.c:${line}:3 in several\\n.*opaque\\(\\);`, 's'),
    );
    expect(optlens(['diff', now, old], { cwd })).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('1 improved'),
    });
    expect(diff('--function', 'total')).toMatchObject({ status: 0, stderr: expect.stringContaining('not selected') });
  });

  test('JSON, markdown, SARIF and gnu tell the same', () => {
    expect(jsonOf(cwd, [old, now])).toMatchObject({
      regressed: [
        {
          topic: 'loop',
          file: c.file,
          line,
          function: 'several',
          before: { verdict: 'vectorized', reasons: [] },
          after: { verdict: 'not-vectorized' },
        },
      ],
      improved: [],
      added: expect.arrayContaining([expect.objectContaining({ callee: 'opaque', before: null })]),
    });
    expect(diff('--format', 'markdown').stdout).toContain(
      `#### Regressed (1)\n\n- **loop not vectorized (was vectorized)** at src/work.c:${line}:3`,
    );
    const alerts = validSarif(diff('--format', 'sarif').stdout).runs[0].results.filter(
      ({ level }) => level === 'error',
    );
    expect(alerts.map(({ locations }) => locations[0].physicalLocation.region.startLine)).toEqual([line]);
    expect(diff('--format', 'gnu').stdout).toMatch(new RegExp(`^src/work.c:${line}:3: warning: regressed: `));
  });

  test("--remarks names only the edited function, and writes opt-diff's YAML, which reads back", () => {
    const listed = diff('--remarks', '--format', 'jsonl').stdout;
    const remarks = listed
      .trim()
      .split('\n')
      .map((text) => JSON.parse(text));
    expect([...new Set(remarks.map((remark) => remark.function))]).toEqual(['several']);
    expect(remarks.filter(({ name }) => name === 'Vectorized')).toMatchObject([
      { added: false, line: lineOfLoop(sourceOf(c), 1) },
    ]);
    expect(remarks.filter(({ name }) => name === 'MissedDetails')).toMatchObject([{ added: true, line }]);
    for (let run = 0; run < 2; run++) expect(diff('--remarks', '-o', 'diff.opt.yaml').status).toBe(0);
    expect(readFileSync(join(cwd, 'diff.opt.yaml'), 'utf8')).toBe(diff('--remarks', '--format', 'yaml').stdout);
    const read = optlensOutput(['remarks', 'diff.opt.yaml', '--format', 'jsonl'], { cwd });
    expect(read).toBe(listed.replace(/"count":\d+/g, '"count":1'));
  });

  test('no input, and no other file, is overwritten', () => {
    writeFiles(cwd, { 'config.yaml': 'mine: true\n' });
    for (const path of [join(old, 'work.opt.yaml'), join(cwd, 'config.yaml')]) {
      const content = readFileSync(path, 'utf8');
      expect(diff('--remarks', '-o', path).status).toBe(2);
      expect(readFileSync(path, 'utf8')).toBe(content);
    }
  });

  test('a side that is missing, empty, damaged or outside the source folders exits with 2', () => {
    const damaged = scratch();
    cpSync(now, damaged, { recursive: true });
    appendFileSync(join(damaged, 'work.opt.yaml'), '--- !Missed\nPass: [\n');
    const elsewhere = compiled(c, slowed);
    for (const args of [[old], [old, scratch({ 'a.opt.yaml': '' })], [old, damaged], [old, elsewhere, '-s', '.']]) {
      expect(optlens(['diff', ...args], { cwd }).status, args.join(' ')).toBe(2);
    }
    expect(jsonOf(cwd, [old, damaged]).skipped).toHaveLength(1);
  });
});

test('build says what an edit changed, and diff gives the detail even after a rebuild that changed nothing', () => {
  const cwd = project(c, sourceOf(c));
  expect(build(cwd).stdout).not.toContain('previous build');
  expect(optlens(['diff'], { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining('no earlier build') });
  writeFiles(cwd, { [c.file]: slowed });
  expect(build(cwd).stdout).toMatch(
    new RegExp(`Since the previous build: 1 regressed.*\\n +regressed src/work.c:${line}:3 in several`),
  );
  const first = jsonOf(cwd);
  expect(first.regressed).toMatchObject([{ line }]);
  build(cwd);
  expect(jsonOf(cwd)).toEqual(first);
  expect(optlens(['diff', '--remarks'], { cwd }).stdout).toMatch(/^- .*loop-vectorize\/Vectorized/m);

  writeFiles(cwd, { [c.file]: `\n${slowed}` });
  expect(build(cwd).stdout).toContain('Since the previous build: no verdict changed');
  expect(optlens(['diff'], { cwd }).status).toBe(0);
});

test('captures also show instructions, stack and cycles', () => {
  const cwd = project(c, c.head + c.others[0]);
  build(cwd);
  const grown = c.others[0]
    .replace('twice(a[i])', 'twice(a[i]) * a[i] * a[i]')
    .replace(/}\n$/, '  volatile int big[64];\n  big[n] = 1;\n  opaque();\n}\n');
  writeFiles(cwd, { [c.file]: c.head + grown });
  build(cwd);
  const { measures } = jsonOf(cwd);
  expect(measures.map(({ measure, name, before, after }) => [measure, name, after > before])).toEqual(
    ['cycles', 'instructions', 'stack'].map((measure) => [measure, 'doubled', true]),
  );
});

test('a loop that got much slower under the same verdict is a change, but no regression', () => {
  const cwd = project(c, sourceOf(c, [c.loop(c.scalar)]));
  build(cwd);
  writeFiles(cwd, {
    [c.file]: sourceOf(c, [c.loop('d[i + 1] = (((d[i] * d[i] + 1) * d[i] + 2) * d[i] + 3) * d[i] * n + 1;')]),
  });
  build(cwd);
  const { changed, counts } = jsonOf(cwd);
  expect([changed.length, counts.changed, changed[0].slowdown > 3]).toEqual([1, 1, true]);
  expect(optlens(['diff'], { cwd })).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(
      /work.c:4:3 in several: loop not vectorized, and predicted to take [\d.]+ times the cycles:/,
    ),
  });
});

test('cycles are compared for the loop that an edit changed, even if neither build simulated it', () => {
  const cwd = project(c, sourceOf(c, [c.loop(c.scalar)]));
  const withoutMca = { LLVM_MCA: 'no-such-mca' };
  build(cwd, [], withoutMca);
  writeFiles(cwd, { [c.file]: sourceOf(c, [c.loop('d[i] = d[i] * 5 + 1;')]) });
  expect(build(cwd, [], withoutMca).stdout).toContain('Cycles are not compared: cannot find no-such-mca');
  const cycles = jsonOf(cwd).measures.filter(({ measure }) => measure === 'cycles');
  expect(cycles).toMatchObject([{ name: 'several', line: 4, elements: [expect.any(Number), expect.any(Number)] }]);
  const [{ before, after, elements }] = cycles;
  expect(after / elements[1]).toBeLessThan(before / elements[0] / 2);
  expect(jsonOf(cwd, ['--function', 'total']).measures).toEqual([]);
  // The report that said to install llvm-mca is written again.
  build(cwd);
  expect(JSON.parse(readFileSync(join(cwd, '.optlens/optlens-throughput.json'), 'utf8')).problem).toBeNull();
});

test("generic copies are compared across compiler versions, and rustc's estimates only within one", () => {
  const source = (types) =>
    `#[inline(never)]\nfn last<T: Copy>(v: &[T]) -> T {\n    v[v.len() / 2]\n}\n${types.map((type) => `#[inline(never)]\npub fn of_${type}(v: &[${type}]) -> ${type} {\n    last(v)\n}\n`).join('')}`;
  const cwd = project(rust, source(['u8']));
  const ofLast = ({ measures }) =>
    measures.filter(({ name }) => /last$/.test(name)).map(({ measure, before, after }) => [measure, after / before]);
  build(cwd);
  writeFiles(cwd, { [rust.file]: source(['u8', 'u16']) });
  build(cwd);
  expect(ofLast(jsonOf(cwd))).toEqual([
    ['copies', 2],
    ['estimate', 2],
  ]);
  writeFiles(cwd, { [rust.file]: source(['u8']) });
  build(cwd, [], { RUSTUP_TOOLCHAIN: 'nightly' });
  const upgraded = jsonOf(cwd);
  expect(ofLast(upgraded)).toEqual([['copies', 0.5]]);
  expect(upgraded.notes).toEqual([
    expect.stringMatching(/^The compiler changed from rustc .* to rustc .*nightly/),
    expect.stringContaining("rustc's estimates are not compared"),
  ]);
});

test.each([
  [
    'k.c',
    { CC: 'gcc' },
    (inlining, more) => `#include <stdlib.h>
void emit(int);
static inline __attribute__((${inlining ? 'always_inline' : 'noinline'})) int ratio(int a, int b) {
  if (a < 0) abort();
  return a / b;
}
void run(int *a, int n) {
  for (int i = 0; i < n; i++) emit(ratio(a[i], n)${more ? ' % a[0]' : ''});
}`,
  ],
  [
    'k.cpp',
    { CXX: 'clang++-22' },
    (inlining, more) => `void emit(int);
namespace math {
template <class T> inline __attribute__((${inlining ? 'always_inline' : 'noinline'})) T ratio(T a, T b) { return a / b; }
}
void run(int *a, int n) {
  for (int i = 0; i < n; i++) emit(math::ratio(a[i], n)${more ? ' % a[0]' : ''});
}`,
  ],
  [
    'k.rs',
    {},
    (inlining, more) => `extern "C" { fn emit(value: u32); }
pub struct Table(Vec<u32>);
impl Table {
    #[inline(${inlining ? 'always' : 'never'})]
    fn ratio(&self, a: u32) -> u32 { a / self.0[a as usize] }
}
#[no_mangle]
pub fn run(table: &Table, values: &[u32]) {
    for &a in values { unsafe { emit(table.ratio(a)${more ? ' % (a >> 3 | 1)' : ''}) } }
}`,
  ],
])('%s: what inlining moves into a loop is not new there, but what an edit adds is', (name, env, source) => {
  const cwd = scratch();
  const captures = [source(false), source(true), source(true, true)].map((text, i) => {
    writeFiles(cwd, { [name]: text });
    build(cwd, [name, '-o', `capture${i}`], env);
    return `capture${i}`;
  });
  const gainedIn = (capture) =>
    JSON.parse(optlens(['diff', captures[0], capture, '--format', 'json'], { cwd }).stdout).regressed.flatMap(
      ({ gained }) => gained,
    );
  expect(gainedIn(captures[1])).toEqual([]);
  expect(gainedIn(captures[2])).toEqual(['division']);
});
