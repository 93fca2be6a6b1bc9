import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { repository, scratch } from './support/files.ts';
import { optlensOutput, output } from './support/run.ts';

const read = (path) => readFileSync(join(repository, path), 'utf8');
const manual = readdirSync(join(repository, 'docs')).filter((name) => name.endsWith('.md'));
const pages = ['README.md', 'examples/photo/README.md', ...manual.map((name) => `docs/${name}`)];
const prose = (page) => read(page).replace(/```[\s\S]*?```|`[^`\n]*`/g, '');

test.each(pages)('the links of %s lead somewhere', (page) => {
  const targets = Array.from(prose(page).matchAll(/\]\((?!https:|#)([^)#]+)/g), ([, target]) => target);
  expect(targets.filter((target) => !existsSync(join(repository, dirname(page), target)))).toEqual([]);
});

test('the README lists every page of the manual', () => {
  expect(manual.filter((name) => !read('README.md').includes(`(docs/${name})`))).toEqual([]);
});

test("the README's demo needs no compiler", () => {
  const command = JSON.parse(read('package.json')).scripts.demo;
  const args = command.split('optlens.cjs ')[1].split(' ').with(-1, scratch());
  expect(optlensOutput(args, { cwd: repository, env: { PATH: '' } })).toMatch(/^Wrote a report of \d+ remarks/);
});

test("the library's example runs", () => {
  const [, program] = /```js\n([\s\S]*?)```/.exec(read('docs/library.md'));
  const printed = output(process.execPath, ['--input-type=module', '-e', program], {
    cwd: join(repository, 'examples/photo'),
  });
  expect(printed).toMatch(/^\d+ remarks\n(src\/\w+\.c:\d+ not-\w+: .+\n){3}.*loop-vectorize/s);
});
