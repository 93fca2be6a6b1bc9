import { expect, test } from 'vitest';
import { built } from '../../../test/support/binaries.ts';
import { optlensOutput } from '../../../test/support/run.ts';

const loop = (check) =>
  `void f(int *a, int n) {\n  for (int i = 0; i < n; i++) {\n    ${check};\n    a[i] *= 3;\n  }\n}\n`;
const asserting = `#include <assert.h>\n${loop('assert(a[i] > 0)')}`;

test.each([
  ['abort', 'gcc -O2 -g -c a.c', { 'a.c': asserting }],
  ['fail', 'gcc -O2 -g -c a.c', { 'a.c': '#include "a.h"', 'a.h': asserting }],
  ['throw or abort', 'g++ -O2 -g -c a.cpp', { 'a.cpp': loop('if (a[i] < 0) throw 1') }],
  [
    'panic',
    'rustc -O -g --crate-type=lib --emit=obj a.rs',
    { 'a.rs': 'pub fn f(a: &mut [i32]) {\n  for x in a {\n    assert!(*x > 0);\n    *x *= 3;\n  }\n}\n' },
  ],
])('a check can %s, after %s', (words, command, files) => {
  const text = optlensOutput(['findings', 'a.o', '--all'], { cwd: built(command, files) }).replace(/\s+/g, ' ');
  expect(text).toContain(`a check that can ${words} (line`);
  if (words !== 'panic') expect(text).not.toMatch(/(?<!\[may-)panic/);
});

test("a loop's own lines come before those of other files, so that no number reads as theirs", () => {
  const files = {
    'a.h': '#include <assert.h>\nstatic inline void positive(int x) { assert(x > 0); }\n',
    'a.c': `#include "a.h"\n${loop('positive(a[i]);\n    assert(a[i] != 9)')}`,
  };
  const text = optlensOutput(['findings', 'a.o', '--all'], { cwd: built('gcc -O2 -g -c a.c', files) });
  expect(text.replace(/\s+/g, ' ')).toContain('2 checks that can abort (line 5, a.h:2)');
});

test.each([
  [
    'g++ -O2 -g -c a.cpp',
    {
      'a.cpp': `template <class T> int step(T);
template <class T> void run(T *a, int n) {
  for (int i = 0; i < n; i++) a[i] = step(a[i]);
}
template void run(int *, int);
template void run(float *, int);`,
    },
    'on each iteration: calls to `step<…>` (line 3) ',
  ],
  [
    'g++ -O2 -g -c a.cpp',
    {
      'a.cpp':
        'template <class T> int step(T);\nvoid run(int *a, int n) {\n  for (int i = 0; i < n; i++) a[i] = step(i) + step(1.f);\n}',
    },
    'a call to `step<int>` (line 3), a call to `step<float>` (line 3) ',
  ],
])('an expression is named once, whatever each instantiation calls: %#', (command, files, words) => {
  const text = optlensOutput(['findings', 'a.o', '--all'], { cwd: built(command, files) });
  expect(text.replace(/\s+/g, ' ')).toContain(words);
});
