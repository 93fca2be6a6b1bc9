import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { cLoop, treeState } from '../../../test/support/capture.ts';
import { scratch, writeFiles } from '../../../test/support/files.ts';
import { output } from '../../../test/support/run.ts';
import { Analyzer } from '../../api/analyzer.ts';
import { buildCapture } from '../../api/building.ts';
import { findings } from '../../api/findings.ts';
import { readLinks } from './recorded-build.ts';

afterEach(() => vi.unstubAllEnvs());

const FILES = {
  'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)\nproject(demo C)\nadd_library(k src/k.c)\nadd_executable(main main.c)\ntarget_link_libraries(main k)`,
  Makefile: 'main: main.o libk.a\n\t$(CC) $^ -o $@\nlibk.a: src/k.o\n\tar rc $@ $^\n',
  'include/k.h': '#ifndef K\n#define K 1\n#endif\n',
  'src/k.c': '#include "../include/k.h"\nint k(void) { return K; }',
  'main.c': '#include <stdio.h>\nint k(void);\nint main(void) { printf("%d", k()); }',
  'one.c': '#include "src/k.c"\n#include "main.c"\n',
};

test.each([
  ['CMake', (cwd) => ({ path: cwd }), ['k.c']],
  ['a database', (cwd) => ({ path: join(cwd, 'db.json') }), ['k.c']],
  ['one file', (cwd) => ({ path: join(cwd, 'one.c') }), ['one.c']],
  ['wrap', (cwd) => ({ path: cwd, command: ['make'] }), ['k.c']],
])('with %s, a variant compiles only what its edits touch, and changes nothing', async (kind, request, touched) => {
  const [cwd, tools, trial] = [scratch(FILES), scratch({ calls: '' }), scratch()];
  const CC = join(tools, 'cc');
  writeFiles(tools, { cc: `#!/bin/sh\necho "$@" >> ${tools}/calls\nexec clang-22 "$@"\n` });
  chmodSync(CC, 0o755);
  vi.stubEnv('CC', CC);
  writeFiles(cwd, {
    'db.json': JSON.stringify(
      ['main.c', 'src/k.c'].map((file) => ({ directory: cwd, file, command: `cc -O2 -c ${file}` })),
    ),
  });
  const base = await buildCapture(request(cwd));
  const before = treeState(cwd);

  async function tried(variant) {
    writeFiles(tools, { calls: '' });
    const { manifest } = await buildCapture({
      ...request(cwd),
      output: trial,
      variant: { ...variant, base: base.folder },
    });
    const compiled =
      readFileSync(join(tools, 'calls'), 'utf8').match(/(?<=optimization-record.* -c .*)\b\w+\.c$/gm) ?? [];
    const printed = readLinks(join(trial, 'optlens-work')).map((link) => output(link.output, []));
    return { manifest, compiled: compiled.sort(), printed };
  }
  const prints = (text) => (kind === 'a database' ? [] : [text]);
  const header = join(cwd, 'include/k.h');
  for (const value of ['2', '3']) {
    const { manifest, compiled, printed } = await tried({
      edits: new Map([[header, `#warning edited\n#define K ${value}\n`]]),
    });
    expect([compiled, printed]).toEqual([touched, prints(value)]);
    const paths = ({ sources }) => sources.map(({ path }) => path);
    expect(paths(manifest)).toEqual(paths(base.manifest));
    expect(readFileSync(join(trial, manifest.sources.find(({ path }) => path === header).copy), 'utf8')).toContain(
      value,
    );
    expect(manifest.units.flatMap(({ diagnostics }) => diagnostics)).toEqual([
      expect.stringMatching(/k\.h:1:2: warning: edited/),
    ]);
  }
  expect((await tried({ flags: ['-DK=4', '-flto'] })).printed).toEqual(prints('4'));
  const { manifest, printed } = await tried({ compilers: { c: 'gcc', 'c++': 'g++' } });
  expect([manifest.units[0].compiler.family, printed]).toEqual(['gcc', prints('1')]);
  expect(treeState(cwd)).toEqual(before);
});

test('a saved file has only its own units compiled, unless that could mislead', async () => {
  vi.stubEnv('CC', 'clang-22');
  const cwd = scratch(FILES);
  const analyzer = new Analyzer(await buildCapture({ path: cwd }));
  const saved = (name, text) => {
    writeFiles(cwd, { [name]: text });
    return analyzer.updateUnits([join(cwd, name)]);
  };
  for (const line of [1, 2]) {
    const units = await saved('include/k.h', `${'\n'.repeat(line)}${cLoop('triple')}#define K 1`);
    expect(units.capture.manifest.units.map(({ name }) => name)).toEqual(['src/k.c']);
    expect(findings(await units.load(), { all: true }).findings).toMatchObject([
      { file: 'include/k.h', line: line + 2, verdict: 'vectorized' },
    ]);
  }
  await expect(saved('main.c', 'int x = y;')).rejects.toMatchObject({
    output: expect.stringContaining(`${cwd}/main.c:1`),
  });
  expect(await saved('main.c', FILES['main.c'])).not.toBeNull();
  expect(await saved('new.c', '')).toBeNull();
  expect(
    await saved(
      'CMakeLists.txt',
      `${FILES['CMakeLists.txt']}\ntarget_compile_options(k PRIVATE -flto)\ntarget_link_options(main PRIVATE -flto)`,
    ),
  ).toBeNull();
  await analyzer.update();
  expect(await saved('src/k.c', FILES['src/k.c'])).toBeNull();
});
