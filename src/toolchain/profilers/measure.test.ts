import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../../test/support/files.ts';
import { output } from '../../../test/support/run.ts';
import { describeMeasurement } from '../../analysis/samples/speedup.ts';
import { measure } from './measure.ts';

const folder = scratch({
  input: '7\n',
  'work.c': `#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(int count, char **args) {
  int number = 0;
  if (scanf("%d", &number) != 1) return 9;
  const char *mode = getenv("MODE");
  if (*mode == 'h') { if (fork() == 0) { FILE *f = fopen("pid", "w"); fprintf(f, "%d", getpid()); fclose(f); } pause(); }
  if (*mode == 'd') { int child = fork(); if (!child) pause(); fprintf(fopen("daemons", "a"), "%d ", child); }
  usleep(*mode == 's' ? 60000 : 1000);
  printf("%s %d\\n", args[0], *mode == 'o' ? 0 : *mode == 'v' ? getpid() : number);
  fprintf(fopen(args[1] + 6, "w"), "%d", *mode == 'f');
  return *mode == 'e';
}`,
});
output('sh', ['-c', 'gcc work.c -o old && cp old new-program'], { cwd: folder });
const run = {
  program: join(folder, 'old'),
  args: ['--out=result'],
  directory: folder,
  stdin: join(folder, 'input'),
  ending: '0',
};
const compare = (before, after, options = { budgetSeconds: 0 }) =>
  measure(
    run,
    { program: run.program, env: { MODE: before } },
    { program: join(folder, 'new-program'), env: { MODE: after } },
    options,
  );

test('a faster and a slower program are told, with the same output', async () => {
  const faster = await compare('slow', 'quick', { budgetSeconds: 10 });
  expect(faster).toMatchObject({ change: 'faster', sameOutput: true });
  expect(describeMeasurement(faster)).toMatch(/^[\d.]+ times as fast \([\d.]+ to [\d.]+\)$/);
  expect(await compare('quick', 'slow', { budgetSeconds: 10 })).toMatchObject({ change: 'slower', sameOutput: true });
});

test.each([
  ['output', 'standard output differs'],
  ['file', 'result differs'],
  ['exit', 'its exit status is 1, not 0'],
  ['varying', 'standard output differs'],
])('a change of %s is named', async (mode, difference) => {
  expect(await compare('quick', mode)).toMatchObject({ sameOutput: false, difference });
});

test("the command's files end up as the old program writes them", async () => {
  for (let tries = 0; tries < 5; tries++) {
    await compare('quick', 'file');
    expect(readFileSync(join(folder, 'result'), 'utf8')).toBe('0');
  }
});

test('output that varies by itself is neither the same nor different', async () => {
  expect(await compare('varying', 'varying')).toMatchObject({ sameOutput: null, difference: null });
});

test('a command that no longer ends as it did is not timed', async () => {
  await expect(compare('exit', 'exit')).rejects.toThrow('ended with 0 when it was profiled, and now with 1');
});

test('a command that no longer does its work is not timed', async () => {
  const own = { program: run.program, env: { MODE: 'quick' } };
  await expect(measure({ ...run, cpuSeconds: 9000 }, own, { ...own })).rejects.toThrow('now ends at once');
});

test('what a run leaves behind is ended', async () => {
  await compare('quick', 'daemon');
  for (const pid of readFileSync(join(folder, 'daemons'), 'utf8').match(/\d+/g)) {
    const status = `/proc/${pid}/status`;
    await expect.poll(() => (existsSync(status) ? readFileSync(status, 'utf8') : 'zombie')).toContain('zombie');
  }
});

test('an abort ends the program and its children', async () => {
  const stopper = new AbortController();
  const measuring = compare('quick', 'hang', { signal: stopper.signal });
  await expect.poll(() => readFileSync(join(folder, 'pid'), 'utf8'), { timeout: 20_000 }).toMatch(/\d/);
  stopper.abort('SIGINT');
  await expect(measuring).rejects.toBe('SIGINT');
  const status = `/proc/${readFileSync(join(folder, 'pid'), 'utf8')}/status`;
  expect(existsSync(status) ? readFileSync(status, 'utf8') : 'zombie').toContain('zombie');
});
