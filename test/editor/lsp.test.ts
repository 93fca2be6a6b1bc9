import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { startEditor } from '../../scripts/editor-client.mjs';
import { scratch } from '../support/files.ts';
import { bin, optlensOutput } from '../support/run.ts';

const env = { CC: 'clang-22' };
const HEADER = `static inline void halve(float *restrict a, int n) {
  for (int i = 0; i < n; i++) a[i] *= 0.5f;
}
`;
const MAIN = `#include "mix.h"
void emit(int);
float total(const float *a, int n) {
  float sum = 0;
  /* größe 😀 */ for (int i = 0; i < n; i++) sum += a[i];
  return sum;
}
void add(int *restrict a, const int *b, int n) {
  for (int i = 0; i < n; i++) {
    a[i] += b[i];
  }
}
void quiet(float *a, int n) { halve(a, n); }
`;
const CMAKE = 'cmake_minimum_required(VERSION 3.20)\nproject(mix C)\nadd_library(mix STATIC mix.c other.c)\n';
const OTHER = 'void emit(int);\nvoid each(const int *a, int n) {\n  for (int i = 0; i < n; i++) emit(a[i]);\n}\n';

const editors = [];
afterEach(() => Promise.all(editors.splice(0).map((editor) => editor.close())));

async function started(files, options = {}) {
  const root = scratch(files);
  const editor = await startEditor(bin('optlens'), root, { env, ...options });
  editors.push(editor);
  for (const name of Object.keys(files)) await editor.open(name);
  return { root, editor };
}
const project = (main = MAIN) => started({ 'CMakeLists.txt': CMAKE, 'mix.c': main, 'mix.h': HEADER, 'other.c': OTHER });
const hintsIn = async (editor, name) =>
  (await editor.hints(name)).map(
    ({ position, label }) => `${position.line} ${label.replace(/ · [\d.]+ cycles\/element/, '')}`,
  );
const applied = (text, edits) => TextDocument.applyEdits(TextDocument.create('', 'c', 0, text), edits);

test('builds a project, and shows hints, few diagnostics, hovers and assembly', async () => {
  const { editor } = await project(`\ufeff${MAIN.replaceAll('\n', '\r\n')}`);
  expect(await hintsIn(editor, 'mix.c')).toEqual(['4 scalar', '8 vectorized ×4']);
  expect(await hintsIn(editor, 'mix.h')).toEqual(['1 vectorized ×4']);
  expect(await hintsIn(editor, 'other.c')).toEqual(['2 scalar · 1 call']);
  await vi.waitFor(
    async () => expect((await editor.hints('mix.c'))[1].label).toMatch(/ · [\d.]+ cycles\/element$/),
    60_000,
  );

  const keyword = MAIN.split('\n')[4].indexOf('for');
  expect(await editor.diagnostics('other.c')).toEqual([]);
  expect(await editor.diagnostics('mix.c')).toMatchObject([
    {
      range: { start: { line: 4, character: keyword }, end: { line: 4, character: keyword + 3 } },
      severity: 3,
      code: 'float-order',
      relatedInformation: [{ location: { range: { start: { character: MAIN.split('\n')[4].indexOf('+=') } } } }],
    },
  ]);
  expect((await editor.hover('mix.c', 4, keyword)).contents.value).toMatch(
    /not vectorized.*Why: .*rounding.*Predicted: .*```asm.*addss/s,
  );
  expect(await editor.hover('mix.c', 3, 9)).toBe(null);
  expect(await editor.assembly('mix.c', 9)).toMatch(/^add\n.*vectorized.*paddd/s);
  expect(readFileSync(await editor.request('optlens/report'), 'utf8')).toContain('<html');
  expect(editor.messages).toEqual([]);
});

test('marks follow edits, and a save refreshes them or keeps them as old', async () => {
  const { editor } = await project();
  const shifted = `// one\n// two\n${MAIN}`;
  await editor.type('mix.c', shifted);
  expect(await hintsIn(editor, 'mix.c')).toEqual(['6 scalar', '10 vectorized ×4']);
  const spoiled = shifted.replace('a[i] += b[i];', 'emit(a[i] / b[i]);');
  await editor.type('mix.c', spoiled);
  expect(await hintsIn(editor, 'mix.c')).toEqual(['6 scalar']);
  await editor.save('mix.c', spoiled);
  expect(await hintsIn(editor, 'mix.c')).toEqual(['6 scalar', '10 scalar · 1 division']);

  await editor.save('mix.c', `${spoiled}broken(`);
  expect(await hintsIn(editor, 'mix.c')).toEqual(['6 scalar · old', '10 scalar · 1 division · old']);
  expect((await editor.diagnostics('mix.c'))[0].message).toContain('from the last build that compiled');

  // The second save cancels the first.
  await editor.write('mix.c', spoiled);
  await editor.save('mix.c', MAIN);
  expect(await hintsIn(editor, 'mix.c')).toEqual(['4 scalar', '8 vectorized ×4']);
  await editor.save('mix.h', HEADER.replace('a[i] *= 0.5f', 'a[i + 1] = a[i] * 0.5f'));
  expect(await hintsIn(editor, 'mix.h')).toEqual(['1 scalar']);
  expect(editor.messages).toEqual([]);
});

test('a guard is inserted, and becomes an error once it is broken', async () => {
  const { editor } = await project();
  const [{ title, edit }] = await editor.actions('mix.c', 8);
  expect(title).toBe('Guard this: expect vectorized');
  const guarded = applied(MAIN, edit.changes[editor.uriOf('mix.c')]);
  expect(guarded).toContain('  // optlens: expect vectorized\n  for (int i = 0; i < n; i++) {');
  await editor.save('mix.c', guarded.replace('a[i] += b[i];', 'emit(a[i]);'));
  expect((await editor.diagnostics('mix.c')).filter(({ severity }) => severity === 1)).toMatchObject([
    { range: { start: { line: 9, character: 2 } }, message: 'expected vectorized, but found: loop not vectorized' },
  ]);
});

test('a proven rewrite is a code action, with its gain and its assumption', async () => {
  const { editor } = await project();
  const [{ command }] = await editor.actions('mix.c', 4);
  await editor.request('workspace/executeCommand', command);
  const shifted = `// one\n${MAIN}`;
  await editor.type('mix.c', shifted);
  const [{ title, edit }] = await editor.actions('mix.c', 5);
  expect(title).toMatch(/: not vectorized.* → vectorized.*\(assumes: /);
  await editor.save('mix.c', applied(shifted, edit.changes[editor.uriOf('mix.c')]));
  expect((await hintsIn(editor, 'mix.c'))[0]).toMatch(/vectorized/);
});

test('starts from the last capture, counts bounds checks, and picks up a profile', async () => {
  const source = `#[inline(never)]
fn hash(a: &mut [u32], b: &[u32], c: &[u32]) {
    for i in 1..a.len() { a[i] = a[i - 1].wrapping_mul(31) ^ b[c[i] as usize]; }
}
fn main() {
    let (mut a, b) = (vec![1; 4096], std::hint::black_box(vec![0; 4096]));
    for _ in 0..40_000 { hash(std::hint::black_box(&mut a), &b, &b); }
}
`;
  const root = scratch({ 'Cargo.toml': '[package]\nname = "hash"\nedition = "2021"\n', 'src/main.rs': source });
  optlensOutput(['build'], { cwd: root });
  const editor = await startEditor(bin('optlens'), root);
  editors.push(editor);
  await editor.open('src/main.rs');
  expect((await hintsIn(editor, 'src/main.rs'))[0]).toBe('2 scalar · 2 bounds checks');
  await editor.settled(() => optlensOutput(['profile'], { cwd: join(root, 'src') }));
  await vi.waitFor(
    async () => expect((await hintsIn(editor, 'src/main.rs'))[0]).toMatch(/checks · (9\d|100)%$/),
    60_000,
  );
  expect((await editor.diagnostics('src/main.rs'))[0].message).toMatch(/\((9\d|100)% of the time\)/);
});

test('a folder that is no project gets one message', async () => {
  const { editor } = await started({ 'a.c': OTHER });
  expect(await editor.hints('a.c')).toEqual([]);
  expect(editor.messages).toEqual([expect.stringMatching(/^optlens: /)]);
});
