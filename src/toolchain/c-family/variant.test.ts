import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { treeState } from '../../../test/support/capture.ts';
import { scratch, writeFiles } from '../../../test/support/files.ts';
import { output } from '../../../test/support/run.ts';
import { buildCapture } from '../../api/building.ts';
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
