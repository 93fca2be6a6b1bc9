// The user's program writes files. Whenever --measure is stopped, they are the user's own afterwards.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cleanEnvironment, until } from './support/capture.ts';
import { scratch, writeFiles } from './support/files.ts';
import { bin, optlensOutput } from './support/run.ts';

const cwd = scratch({
  'work.c': `#include <stdio.h>
#include <unistd.h>
static void put(const char *name, const char *text) { FILE *f = fopen(name, "w"); fputs(text, f); fclose(f); }
int main(int count, char **args) {
#ifdef VARIANT
  put(args[1], "variant"), put("unnamed", "variant");
  char pid[20];
  sprintf(pid, "%d", getpid()), put("pid", pid), pause();
#endif
  for (volatile int i = 0; i < 30000000; i++);
  put(args[1], "own"), put("unnamed", "own");
}`,
});
const temporary = scratch();
const env = { ...process.env, ...cleanEnvironment, CC: 'gcc', TMPDIR: temporary };
optlensOutput(['profile', 'work.c', '--', 'the result'], { cwd, env });
const textOf = (name) => (existsSync(join(cwd, name)) ? readFileSync(join(cwd, name), 'utf8') : null);

test.each([
  ['SIGINT', -1, 'precious', 'own'],
  ['SIGTERM', 1, null, 'own'],
  ['SIGKILL', 1, 'precious', expect.any(String)],
])('%s while a variant runs', async (signal, sign, named, unnamed) => {
  for (const name of ['pid', 'the result']) rmSync(join(cwd, name), { force: true });
  if (named) writeFiles(cwd, { 'the result': named });
  const args = [bin('optlens'), 'try', '--measure', '--no-pgo', '--flags=-DVARIANT'];
  const child = spawn(process.execPath, args, { cwd, env, detached: true, stdio: 'ignore' });
  await until(() => textOf('pid') || child.exitCode !== null);
  process.kill(sign * child.pid, signal);
  await once(child, 'close');
  await expect.poll(() => readdirSync(temporary), { timeout: 20_000 }).toEqual([]);
  expect([textOf('the result'), textOf('unnamed')]).toEqual([named, unnamed]);
  const status = `/proc/${Number(textOf('pid'))}/status`;
  expect(existsSync(status) ? readFileSync(status, 'utf8') : 'zombie').toContain('zombie');
});
