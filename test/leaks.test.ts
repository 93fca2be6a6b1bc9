import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { build } from './support/capture.ts';
import { scratch, writeFiles } from './support/files.ts';
import { publishedText } from './support/reports.ts';
import { optlens } from './support/run.ts';
import { validSarif } from './support/sarif.ts';

const HEADER = `// PLANTED_HEADER_TEXT
template <class F> float fold(const float *a, int n, F f) {
  float total = 0;
  for (int i = 0; i < n; i++) total += f(a[i]);
  return total;
}
inline float squares(const float *a, int n) { return fold(a, n, [](float x) { return x * x; }); }
`;
const MAIN = `#include <algorithm>
#include "fold.h"
int far(int);
float run(float *a, int n) {
  std::transform(a, a + n, a, [](float x) { return far(x); });
  // optlens: expect vectorized
  for (int i = 0; i < n; i++) a[i] = far(i);
  return squares(a, n) + fold(a, n, [](float x) { return x + 1; });
}
`;

describe.each([
  ['clang++-22', 'in the home folder'],
  ['g++', 'elsewhere'],
])('a project for %s, %s', (compiler, where) => {
  const home = join(scratch(), 'PLANTED_HOME');
  const cwd = where === 'elsewhere' ? join(scratch(), 'PLANTED_PLACE/app') : join(home, 'PLANTED_PLACE/app');
  const env = { HOME: home };
  const printed = (...args) => optlens(args, { cwd, env });

  beforeAll(() => {
    const file = join(cwd, 'main.cpp');
    const flags = ['-O3', '-g', `-I${home}/inc`, '-DKEY="PLANTED_DEFINE"', '-D', 'OTHER=PLANTED_SPLIT'];
    const commands = [{ directory: cwd, file, arguments: [compiler, ...flags, '-c', file] }];
    writeFiles(home, { 'inc/fold.h': HEADER });
    writeFiles(cwd, { 'main.cpp': MAIN.replace('x + 1', 'x'), 'compile_commands.json': JSON.stringify(commands) });
    build(cwd, [], env);
    writeFiles(cwd, { 'main.cpp': MAIN });
    build(cwd, ['--', '-DADDED=PLANTED_ARGUMENT'], env);
  });

  test('no file of its report holds a flag, the home folder, its own place or an outside source', () => {
    expect(printed('report', '--external', '-o', 'html').status).toBe(0);
    for (const folder of ['.optlens/web', 'html']) {
      const text = publishedText(join(cwd, folder));
      expect(text).toContain('far(i)');
      expect(text.match(/.{0,60}PLANTED.{0,60}/g)).toBeNull();
    }
  });

  test('SARIF and Markdown do not name the home folder', () => {
    const commands = [['findings', '--all', '--external'], ['check'], ['diff', '--external']];
    for (const args of commands) {
      for (const format of ['sarif', 'markdown']) {
        const { stdout } = printed(...args, '--format', format);
        expect(stdout).toMatch(/optlens|loop/);
        expect(stdout).not.toMatch(/PLANTED\\?_HOME/);
      }
    }
  });

  test('nor does a baseline, or where the project lies', () => {
    printed('check', '--baseline', 'b.json', '--update', '--external');
    expect(readFileSync(join(cwd, 'b.json'), 'utf8').match(/.*PLANTED.*/g)).toBeNull();
  });

  test('SARIF takes no outside file for one of the repository', () => {
    const { results } = validSarif(printed('findings', '--all', '--format', 'sarif').stdout).runs[0];
    const artifacts = results.map(({ locations }) => locations[0].physicalLocation.artifactLocation);
    expect(artifacts).toContainEqual({ uri: 'main.cpp', uriBaseId: '%SRCROOT%' });
    expect(artifacts).toContainEqual({ uri: expect.stringMatching(/^file:\/\/\/(~\/)?inc\/fold\.h$/) });
  });
});
