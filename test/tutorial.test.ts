import { chmodSync, cpSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { applyEdit, tutorialSteps } from '../scripts/tutorial.mjs';
import { repository, scratch } from './support/files.ts';
import { bin, optlensJson, output } from './support/run.ts';

const example = join(repository, 'examples/photo');

/** Measured figures, addresses and the widths of columns differ from run to run. */
const steady = (text) =>
  text
    .replace(/^[ \d.%]* [\da-f]+ │/gm, '│')
    .replace(/[\d.]+%|[\d.]+ times as fast \(.*\)/g, 'FIGURE')
    .replace(/^ +| +(?= )/gm, '');

/** The whole output, where a line `...` stands for any number of lines. */
const patternOf = (shown) =>
  new RegExp(
    `^${shown.map((line) => (line === '...' ? '(?:.*\n)*' : `${steady(line).replace(/[^\w ]/g, '\\$&')}\n`)).join('')}$`,
  );

test("the tutorial's commands print what it shows", () => {
  const folder = scratch({ 'bin/optlens': `#!/bin/sh\nexec "${process.execPath}" "${bin('optlens')}" "$@"\n` });
  chmodSync(join(folder, 'bin/optlens'), 0o755);
  const cwd = join(folder, 'photo');
  cpSync(example, cwd, { recursive: true });
  const env = { PATH: join(folder, 'bin') + delimiter + process.env.PATH, NO_COLOR: '1', LLVM_MCA: 'llvm-mca-22' };

  const steps = tutorialSteps(readFileSync(join(repository, 'docs/tutorial.md'), 'utf8'));
  expect(steps.filter(({ file }) => file)).toHaveLength(2);
  for (const step of steps) {
    const exported = /^export (\w+)=(.*)/.exec(step.command ?? '');
    if (step.file) applyEdit(cwd, step);
    else if (exported) env[exported[1]] = exported[2];
    else expect(steady(output('sh', ['-c', step.command], { cwd, env })), step.command).toMatch(patternOf(step.shown));
  }
});

test("the example's bundled remarks are those of its sources", () => {
  const cwd = scratch();
  cpSync(example, cwd, { recursive: true });
  const bundled = optlensJson(['findings', 'remarks', '--all'], { cwd });
  const [, script] = /record the remarks again.*?```sh\n(.*?)```/s.exec(readFileSync(join(cwd, 'README.md'), 'utf8'));
  output('sh', ['-ec', script.replace('clang ', 'clang-22 ')], { cwd });
  expect(bundled.findings.length).toBeGreaterThan(20);
  expect(optlensJson(['findings', 'remarks', '--all'], { cwd })).toEqual(bundled);
});
