import { afterEach, expect, test, vi } from 'vitest';
import { withoutLocalPaths } from './private-paths.ts';
import { markdownText } from './table.ts';
import { shorten } from './terminal/style.ts';

afterEach(() => vi.unstubAllEnvs());

test.each([
  ['(lambda at /home/a_b/app/src/k.cpp:3:9)', '(lambda at src/k.cpp:3:9)'],
  ['Analyzing loop at /home/a_b/inc/k.h:4', 'Analyzing loop at ~/inc/k.h:4'],
  ['{closure@/src/lib.rs:2:5}', '{closure@lib.rs:2:5}'],
  ['-I/home/a_b and file:///home/a_b/x, in /home/a_b/app.', '-I~ and file://~/x, in ..'],
  ['/home/a_b/app2/k.c', '~/app2/k.c'],
  ['/home/a_bc/k.c /usr/src/k.c lib/src/k.c ../src/k.c', '/home/a_bc/k.c /usr/src/k.c lib/src/k.c ../src/k.c'],
])('%s', (text, published) => {
  vi.stubEnv('HOME', '/home/a_b/');
  expect(withoutLocalPaths(['/home/a_b/app', '/src'])(text)).toBe(published);
});

test('a name that is cut short keeps no part of the home folder', () => {
  vi.stubEnv('HOME', '/home/someone');
  const name = `fold<(lambda at /home/someone/k.cpp:3:9)>(${'float, '.repeat(9)})`;
  for (let width = 9; width < 120; width++) expect(markdownText(shorten(name, width))).not.toMatch(/home|some|one/);
});
