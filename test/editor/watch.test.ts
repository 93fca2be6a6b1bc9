import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test, vi } from 'vitest';
import { scratch, writeFiles } from '../support/files.ts';
import { bin } from '../support/run.ts';

const source = (body) => `void emit(int);\nvoid bump(int *a, int n) {\n  for (int i = 0; i < n; i++) ${body}\n}\n`;

test('build --watch prints what each save changed, outlives a compile error, and ends on Ctrl-C', async () => {
  const cwd = scratch({ 'a.c': source('a[i]++;') });
  const child = spawn(process.execPath, [bin('optlens'), 'build', '--watch', 'a.c'], {
    cwd,
    env: { ...process.env, CC: 'clang-22' },
  });
  let said = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (said += text));
  const after = async (files, expected) => {
    said = '';
    writeFiles(cwd, files);
    await vi.waitFor(() => expect(said).toMatch(expected), 120_000);
  };
  try {
    await after({}, /Watching/);
    await after({ 'a.c': source('emit(a[i]);') }, /a\.c: .*regressed a\.c:3:3 in bump: loop not vectorized/s);
    await after({ 'a.c': source('emit(a[i]') }, /error/);
    await after({ 'notes.txt': 'no source', 'a.c': source('a[i]++;') }, /^a\.c: .*improved a\.c:3:3/s);
  } finally {
    child.kill('SIGINT');
  }
  expect((await once(child, 'exit'))[0]).toBe(130);
});
