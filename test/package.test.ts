import { cpSync, existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { fixture, repository, scratch } from './support/files.ts';
import { output } from './support/run.ts';

/** A repository of the working tree, so that packing does not rebuild the bundles that other tests are running. */
function checkout() {
  const cwd = scratch();
  const names = output('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: repository });
  for (const name of names.split('\0').filter((name) => name && existsSync(join(repository, name)))) {
    cpSync(join(repository, name), join(cwd, name));
  }
  output('git', ['init', '-q'], { cwd });
  output('git', ['add', '.'], { cwd });
  output('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'Test'], { cwd });
  return cwd;
}

function archive() {
  const cwd = checkout();
  symlinkSync(join(repository, 'node_modules'), join(cwd, 'node_modules'));
  return join(cwd, output('npm', ['pack', '--silent'], { cwd }).trim().split('\n').at(-1));
}

const PROGRAM = `
import { countRemarks, findings, load, type Finding } from 'optlens';
const build = await load([${JSON.stringify(fixture('yaml/chain.clang22.opt.yaml'))}]);
const first: Finding = findings(build, { all: true }).findings[0];
console.log(countRemarks(build).total > 0, first.file);
`;

describe.each([
  ['an archive', archive],
  ['a git URL', () => `git+${pathToFileURL(checkout())}`],
])('installed from %s', (_, source) => {
  const cwd = scratch({ 'package.json': '{ "type": "module" }', 'use.ts': PROGRAM });
  const installed = (name, ...args) => output(join(cwd, 'node_modules/.bin', name), args, { cwd });
  beforeAll(() => output('npm', ['install', '--prefer-offline', source()], { cwd }));

  test('its three programs run', () => {
    installed('optlens', 'report', fixture('yaml'), '-o', 'one');
    installed('analyze-remarks', fixture('yaml'), '--source-dir', fixture('src'));
    expect([existsSync(join(cwd, 'one/index.html')), existsSync(join(cwd, 'out/index.html'))]).toEqual([true, true]);
    expect(installed('cargo-remark', 'remark', '--help')).toContain('wrap');
  });

  test('it has all that its commands load on demand', () => {
    expect(installed('optlens', 'sql', 'select 6 * 7', fixture('other-writers/opt-diff.yaml'))).toContain('42');
    installed('optlens', 'convert', fixture('yaml'), '-o', 'all.parquet');
    expect(installed('optlens', 'explain', 'CantReorderFPOps')).toContain('#pragma');
    expect(existsSync(join(installed('optlens', 'cmake-dir').trim(), 'MCRuler.cmake'))).toBe(true);
  });

  test('a typed program compiles against the library, and runs', () => {
    const types = ['--typeRoots', join(repository, 'node_modules/@types'), '--types', 'node'];
    output(join(repository, 'node_modules/.bin/tsc'), ['--strict', '--module', 'nodenext', ...types, 'use.ts'], {
      cwd,
    });
    expect(output(process.execPath, ['use.js'], { cwd })).toBe('true chain.cpp\n');
  });
});
