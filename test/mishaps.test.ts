// What goes wrong around optlens in ordinary use. Each gives the right result or a clear error, and nothing is lost.
import { execFile, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { built } from './support/binaries.ts';
import { fixture, scratch, writeFiles } from './support/files.ts';
import { compiledProject, filesIn, indexOf, remarkYaml, reportOf } from './support/reports.ts';
import { bin, optlens, optlensJson, output, run } from './support/run.ts';

const compiled = () => compiledProject({ 'basic.c': readFileSync(fixture('src/basic.c')) });
const cwd = compiled();
const deadProcess = () => output('sh', ['-c', 'echo $$']).trim();

/** Runs optlens where no file can grow past 512 bytes, as on a full disk. */
const withoutRoom = (args, blocks = 1, env = {}) =>
  run('sh', ['-c', `trap "" XFSZ; ulimit -f ${blocks}; exec "$@"`, 'sh', process.execPath, bin('optlens'), ...args], {
    cwd,
    env,
  });

describe('with no room to write', () => {
  test('the last report stays whole', () => {
    const folder = reportOf(cwd);
    const before = filesIn(folder);
    const { status, stderr } = withoutRoom(['report', '.', '-o', folder, '--pass', 'inline']);
    expect([status, stderr]).toEqual([
      2,
      expect.stringMatching(`^error: cannot write ${folder}/.*: file too large.\n$`),
    ]);
    expect(filesIn(folder)).toEqual(before);
  });

  test.each([1, 8])('no verdict comes from the part of a disassembly that fits in %d blocks', (blocks) => {
    const folder = built('gcc -O2 -g p.c rt.c -o app; chmod +x objdump', {
      objdump: '#!/bin/sh\ntrap "" XFSZ\nexec objdump "$@"\n',
    });
    const env = { OPTLENS_OBJDUMP: join(folder, 'objdump') };
    expect(withoutRoom(['findings', join(folder, 'app'), '-s', folder], blocks, env)).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('file too large'),
    });
  });

  test.each(['yaml', 'bitstream', 'jsonl', 'csv', 'parquet', 'sqlite'])('the last %s file stays whole', (format) => {
    const folder = scratch({ [`out.${format}`]: 'earlier' });
    const { status, stderr } = withoutRoom(['convert', '.', '-o', join(folder, `out.${format}`)]);
    expect([status, stderr]).toEqual([
      2,
      expect.stringMatching(/^error: (cannot write .*out\.\w+: |.*disk has room).*\n$/),
    ]);
    expect(filesIn(folder)).toEqual({ [`out.${format}`]: 'earlier' });
  });
});

test('reports written into one folder at once leave one of them whole', async () => {
  const choices = ['inline', 'licm', 'gvn', 'loop'].map((pass) => ['--pass', pass]);
  const folder = reportOf(cwd);
  const start = (args) =>
    promisify(execFile)(process.execPath, [bin('optlens'), 'report', '.', '-s', '.', '-o', folder, ...args], { cwd });
  await Promise.all(choices.map(start));
  expect(choices.map((args) => filesIn(reportOf(cwd, args)))).toContainEqual(filesIn(folder));
});

/** Writes a report, and sends the run a signal as it is about to put a file with such a name in place. */
function stoppedReport(folder, signal, name) {
  const hook = `const fs = require('node:fs'), { renameSync } = fs;
    fs.renameSync = (from, to) => {
      if (to.includes('${name}')) process.kill(process.pid, '${signal}');
      renameSync(from, to);
    };`;
  const words = ['-r', join(scratch({ 'hook.cjs': hook }), 'hook.cjs'), bin('optlens'), 'report', '.'];
  return spawnSync(process.execPath, [...words, '-s', '.', '-o', folder, '--pass', 'inline'], {
    cwd,
    encoding: 'utf8',
  });
}

describe('a report that is stopped', () => {
  const allIn = (folder) => [readdirSync(folder, { recursive: true }).sort(), filesIn(folder)];

  test.each([
    ['SIGINT', '/rows-'],
    ['SIGTERM', '/pools-'],
    ['SIGHUP', '/demangler-'],
  ])('by %s leaves the last one whole, and nothing else', (signal, name) => {
    const folder = reportOf(cwd);
    const before = allIn(folder);
    expect(stoppedReport(folder, signal, name)).toMatchObject({ signal, stdout: '', stderr: '' });
    expect(allIn(folder)).toEqual(before);
  });

  test('leaves no folder where there was none', () => {
    const folder = scratch();
    expect(stoppedReport(join(folder, 'new/html'), 'SIGINT', '/pools-').signal).toBe('SIGINT');
    expect(readdirSync(folder)).toEqual([]);
  });

  test('at its last step is finished', () => {
    const folder = reportOf(cwd);
    expect(stoppedReport(folder, 'SIGINT', 'index.html').signal).toBe('SIGINT');
    expect(allIn(folder)).toEqual(allIn(reportOf(cwd, ['--pass', 'inline'])));
  });

  test('while a binary is read leaves no temporary file', () => {
    const folder = built('gcc -O2 -g p.c rt.c -o app; chmod +x llvm-objdump', {
      'llvm-objdump': '#!/bin/sh\nkill -INT $PPID\n',
    });
    const env = { ...process.env, TMPDIR: scratch(), OPTLENS_OBJDUMP: join(folder, 'llvm-objdump') };
    const { signal } = spawnSync(process.execPath, [bin('optlens'), 'report', 'app'], { cwd: folder, env });
    expect([signal, readdirSync(env.TMPDIR)]).toEqual(['SIGINT', []]);
  });

  test.each(['/pools-', 'index.html'])('by a kill at %s does not make the next wait, which cleans up', (name) => {
    const folder = reportOf(cwd);
    const before = allIn(folder);
    expect(stoppedReport(folder, 'SIGKILL', name).signal).toBe('SIGKILL');
    expect(filesIn(folder)).toMatchObject(before[1]);
    expect(optlens(['report', '.', '-s', '.', '-o', folder], { cwd })).toMatchObject({ status: 0, stderr: '' });
    expect(allIn(folder)).toEqual(before);
  });
});

describe('after a killed run', () => {
  test('its lock is taken over, and the script that it had only begun is removed', () => {
    const folder = scratch({ [`optlens-data/.pools-0123abcd.js.${deadProcess()}.tmp`]: '' });
    mkdirSync(join(folder, 'optlens.locked'));
    utimesSync(join(folder, 'optlens.locked'), 1, 1);
    expect(optlens(['report', '.', '-s', '.', '-o', folder], { cwd })).toMatchObject({ status: 0, stderr: '' });
    expect(filesIn(folder)).toEqual(filesIn(reportOf(cwd)));
  });

  test("its half-written file is removed, and a running one's is not", () => {
    const running = `.all.csv.${process.pid}.tmp`;
    const folder = scratch({ [`.all.csv.${deadProcess()}.tmp`]: 'half', [running]: 'half' });
    optlens(['convert', '.', '-o', join(folder, 'all.csv')], { cwd });
    expect(readdirSync(folder).sort()).toEqual([running, 'all.csv']);
  });
});

test('a source that was edited after its remarks were written is called out', () => {
  const project = compiled();
  expect(optlens(['findings', '.', '--all'], { cwd: project }).stderr).toBe('');
  const later = new Date(Date.now() + 60_000);
  utimesSync(join(project, 'basic.c'), later, later);
  const warning = expect.stringContaining('basic.c has changed since the remarks were written');
  expect(optlens(['findings', '.'], { cwd: project }).stderr).toEqual(warning);
  expect(indexOf(reportOf(project)).warnings).toEqual([warning]);
});

test('a source in Latin-1 has the findings of the same one in UTF-8', () => {
  const text = `/* größe */\n${readFileSync(fixture('src/basic.c'))}`;
  const [utf8, latin1] = ['utf8', 'latin1'].map((encoding) =>
    optlensJson(['findings', '.', '--all'], { cwd: compiledProject({ 'basic.c': Buffer.from(text, encoding) }) }),
  );
  expect(utf8.findings.length).toBeGreaterThan(3);
  expect(latin1).toEqual(utf8);
});

test('a binary file past the limit is refused', () => {
  const folder = scratch({ 'a.opt.bitstream': 'RMRK' });
  truncateSync(join(folder, 'a.opt.bitstream'), 2 ** 32);
  expect(optlens(['stats', folder])).toMatchObject({ status: 2, stderr: expect.stringContaining('it is over 2 GB') });
});

test('a name of 10 MB comes through whole', () => {
  const symbol = `_ZN${'3fooI'.repeat(2e6)}E`;
  const folder = scratch();
  writeFiles(folder, { 'a.opt.yaml': remarkYaml({ symbol }) });
  optlens(['convert', '.', '-o', 'copy.bitstream'], { cwd: folder });
  const { rows } = optlensJson(['stats', 'copy.bitstream', '--by', 'function'], { cwd: folder });
  expect(rows[0].symbol === symbol).toBe(true);
  expect(indexOf(reportOf(folder)).types).toMatchObject([{ total: 1 }]);
});

test('under a limit on address space, the error names a way that works', () => {
  const limited = (env) =>
    run('sh', ['-c', 'ulimit -v 4000000; exec "$@"', 'sh', process.execPath, bin('optlens'), 'findings', '.'], {
      cwd,
      env,
    });
  const [, options] = /^error: out of memory\..* NODE_OPTIONS=(\S+)\.$/m.exec(limited({}).stderr);
  expect(limited({ NODE_OPTIONS: options })).toEqual(optlens(['findings', '.'], { cwd }));
});
