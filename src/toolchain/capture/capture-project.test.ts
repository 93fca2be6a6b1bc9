import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  build,
  cargoToml,
  cLoop,
  compiledFunctions,
  manifestOf,
  RUST_LOOP,
  startBuild,
  treeState,
  tryBuild,
  until,
} from '../../../test/support/capture.ts';
import { scratch, writeFiles } from '../../../test/support/files.ts';
import { optlens, run } from '../../../test/support/run.ts';
import { buildCapture } from '../../api/building.ts';

const published = (capture) => treeState(capture, (name) => !/^optlens(-work|\.lock)/.test(name));

/** A project whose `tool` runs the real one, and then waits for as long as the file `hold` is there. */
function holdable(files, command) {
  const cwd = scratch(files);
  const wait = `case "$*" in *.c|*--emit=asm*) touch ${cwd}/compiled; while [ -e ${cwd}/hold ]; do sleep 0.05; done;; esac`;
  writeFiles(cwd, { tool: `#!/bin/sh\n${command} "$@" || exit\n${wait}\n` });
  chmodSync(join(cwd, 'tool'), 0o755);
  return cwd;
}

async function startHeld(cwd, args, env) {
  rmSync(join(cwd, 'compiled'), { force: true });
  writeFiles(cwd, { hold: '' });
  const running = startBuild(cwd, args, env);
  await until(() => existsSync(join(cwd, 'compiled')));
  return running;
}

const release = (cwd) => rmSync(join(cwd, 'hold'));

test.each([
  ['Cargo.toml', { 'Cargo.toml': cargoToml('kern'), 'src/lib.rs': RUST_LOOP }],
  ['CMakeLists.txt', { 'CMakeLists.txt': 'project(p C)\nadd_library(p src/a.c)\n', 'src/a.c': cLoop('f') }],
])('an edit to %s outdates the capture until the next build', (name, files) => {
  const cwd = scratch(files);
  build(cwd);
  writeFiles(cwd, { [name]: `${files[name]}# edited\n` });
  expect(optlens(['check'], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`older than the sources: ${name} has changed`),
  });
  build(cwd);
  expect(optlens(['stats'], { cwd }).stderr).toBe('');
});

test('so does a new .cargo/config.toml, also above the project', () => {
  const top = scratch({ 'kern/Cargo.toml': cargoToml('kern'), 'kern/src/lib.rs': RUST_LOOP });
  const cwd = join(top, 'kern');
  build(cwd);
  for (const folder of [top, cwd]) {
    writeFiles(folder, { '.cargo/config.toml': '' });
    expect(optlens(['check'], { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining('config.toml') });
    rmSync(join(folder, '.cargo'), { recursive: true });
  }
});

test('a capture is refused in the place of a file', () => {
  const { status, stderr } = tryBuild(scratch({ 'a.c': cLoop('f') }), ['a.c', '-o', 'a.c']);
  expect([status, stderr]).toEqual([2, expect.stringContaining('a.c is a file, and a capture is a folder')]);
});

test.each([
  ['SIGINT', 130],
  ['SIGKILL', null],
])('%s in a C build leaves the last capture whole, and the next build works', async (signal, status) => {
  const cwd = holdable({ 'a.c': cLoop('before') }, 'clang-22');
  const env = { CC: join(cwd, 'tool') };
  build(cwd, ['a.c'], env);
  const before = published(join(cwd, '.optlens'));
  writeFiles(cwd, { 'a.c': cLoop('after') });
  const running = await startHeld(cwd, ['a.c'], env);
  process.kill(-running.pid, signal);
  expect([await running.status, running.stderr]).toEqual([status, '']);
  expect(published(join(cwd, '.optlens'))).toEqual(before);
  release(cwd);
  build(cwd, ['a.c'], env);
  expect(compiledFunctions(cwd)).toEqual(['after']);
  expect(readdirSync(join(cwd, '.optlens/optlens-work/units'))).toHaveLength(1);
});

test('so does Ctrl-C in a cargo build', async () => {
  const cwd = holdable({ 'Cargo.toml': cargoToml('kern'), 'src/lib.rs': RUST_LOOP }, '');
  const env = { RUSTC_WRAPPER: join(cwd, 'tool') };
  build(cwd, [], env);
  const before = published(join(cwd, 'target/remarks'));
  writeFiles(cwd, { 'src/lib.rs': RUST_LOOP.replace('scale', 'after') });
  const running = await startHeld(cwd, [], env);
  process.kill(-running.pid, 'SIGINT');
  expect(await running.status).toBe(130);
  expect(published(join(cwd, 'target/remarks'))).toEqual(before);
  release(cwd);
  build(cwd, [], env);
  expect(compiledFunctions(cwd)).toEqual(['kern::after']);
});

test.each([
  ['C', { 'a.c': cLoop('f') }, ['a.c'], 'CC', 'clang-22'],
  ['Cargo', { 'Cargo.toml': cargoToml('kern'), 'src/lib.rs': RUST_LOOP }, [], 'RUSTC_WRAPPER', ''],
])('a signal to optlens alone leaves no compiler of a %s build running', async (_, files, args, variable, compiler) => {
  const cwd = holdable(files, compiler);
  const running = await startHeld(cwd, args, { [variable]: join(cwd, 'tool') });
  process.kill(running.pid, 'SIGTERM');
  expect(await running.status).toBe(143);
  const left = run('pgrep', ['-f', join(cwd, 'tool')]).stdout;
  release(cwd);
  expect(left).toBe('');
});

test('a second build waits for the first, and an edit during the compile is not missed', async () => {
  const cwd = holdable({ 'a.c': cLoop('before') }, 'clang-22');
  const env = { CC: join(cwd, 'tool') };
  const first = await startHeld(cwd, ['a.c'], env);
  const second = startBuild(cwd, ['a.c'], env);
  await until(() => second.stderr.includes('Waiting for another run'));
  writeFiles(cwd, { 'a.c': cLoop('after') });
  release(cwd);
  expect(await Promise.all([first.status, second.status])).toEqual([0, 0]);
  expect(compiledFunctions(cwd)).toEqual(['after']);
});

test("a failed build shows the compiler's errors and leaves the last capture whole", () => {
  const cwd = scratch({ 'a.c': cLoop('good') });
  build(cwd, ['a.c']);
  const before = published(join(cwd, '.optlens'));
  writeFiles(cwd, { 'a.c': 'int f(void) { return missing; }' });
  const { status, stderr } = tryBuild(cwd, ['a.c']);
  expect([status, stderr]).toEqual([
    2,
    expect.stringMatching(/undeclared identifier.*error: could not compile a.c.\n$/s),
  ]);
  expect(published(join(cwd, '.optlens'))).toEqual(before);
  expect(optlens(['stats'], { cwd }).stderr).toContain('a.c has changed since the capture');
});

test('touches nothing of the user in the output folder', () => {
  const own = {
    'out/throughput.json': 'e',
    'out/history/latest.snapshot': 'f',
    'out/history/previous.snapshot': 'g',
    'out/notes.txt': 'a',
    'out/yaml/mine.opt.yaml': 'b',
    'out/sources/a.c': 'c',
    'out/web/mine.css': 'd',
  };
  const cwd = scratch({ ...own, 'a.c': cLoop('before') });
  build(cwd, ['a.c', '-o', 'out']);
  writeFiles(cwd, { 'a.c': cLoop('after') });
  build(cwd, ['a.c', '-o', 'out']);
  for (const [name, text] of Object.entries(own)) expect(readFileSync(join(cwd, name), 'utf8')).toBe(text);
  expect(readdirSync(join(cwd, 'out/yaml'))).toHaveLength(2);
  expect(existsSync(join(cwd, 'out/.gitignore'))).toBe(false);

  writeFiles(cwd, { 'site/web/index.html': 'mine' });
  expect(tryBuild(cwd, ['a.c', '-o', 'site']).stderr).toContain('was not written by optlens');
  expect(readdirSync(join(cwd, 'site'))).toEqual(['web']);
});

test('mends a capture that was damaged', () => {
  const cwd = scratch({ 'a.c': cLoop('triple') });
  const { stdout } = build(cwd, ['a.c']);
  const capture = join(cwd, '.optlens');
  const { units, sources } = manifestOf(cwd);
  for (const name of [units[0].remarks[0], sources[0].copy, 'optlens-capture.json'])
    truncateSync(join(capture, name), 9);
  rmSync(join(capture, 'web'), { recursive: true });
  expect(build(cwd, ['a.c']).stdout).toBe(stdout);
  expect(compiledFunctions(cwd)).toEqual(['triple']);
  expect(existsSync(join(capture, 'web/index.html'))).toBe(true);
});

test.each(['clang-22', 'gcc'])('with %s, a build that changes nothing keeps the fingerprint and the report', (CC) => {
  const cwd = scratch({ 'a.c': cLoop('triple') });
  const { stdout } = build(cwd, ['a.c'], { CC });
  const before = [manifestOf(cwd), treeState(join(cwd, '.optlens/web'))];
  utimesSync(join(cwd, 'a.c'), new Date(), new Date());
  expect(build(cwd, ['a.c'], { CC }).stdout).toBe(stdout);
  expect([manifestOf(cwd), treeState(join(cwd, '.optlens/web'))]).toEqual(before);
});

test('the library builds a capture that can be read without its project', async () => {
  const [project, elsewhere] = [scratch({ 'a.c': cLoop('triple') }), scratch()];
  const { folder } = await buildCapture({ path: join(project, 'a.c'), args: ['-O2'] });
  cpSync(folder, join(elsewhere, 'copy'), { recursive: true });
  rmSync(project, { recursive: true });
  expect(optlens(['findings', '--all', 'copy'], { cwd: elsewhere }).stdout).toContain('for (int i = 0');
});
