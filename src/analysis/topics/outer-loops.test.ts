import { expect, test } from 'vitest';
import { cleanEnvironment } from '../../../test/support/capture.ts';
import { scratch } from '../../../test/support/files.ts';
import { optlensJson, optlensOutput } from '../../../test/support/run.ts';

const SOURCE = `static unsigned next[1024], weights[64][64];
__attribute__((noinline)) unsigned chase(unsigned at, unsigned seed) {
  while (at) {
    seed = seed * 31 + at;
    if (seed % 64 == 0)
      for (unsigned k = at; k % 8; k = next[k]) seed ^= k;
    at = next[at];
  }
  return seed;
}
__attribute__((noinline)) unsigned rows(int count, int width) {
  unsigned sum = 0;
  for (int row = 0; row < count; row++)
    for (int i = 0; i < width; i++) sum += weights[row % 64][i];
  return sum;
}
int main(int argc, char **argv) {
  for (int i = 1; i < 1024; i++) next[i] = i - 1, weights[i % 64][0] = i;
  volatile unsigned sink = rows(100000 * argc, argc);
  for (int i = 0; i < 200; i++) sink = chase(1023, sink);
}
`;

test('an outer loop whose own code takes time is told what else keeps it scalar, if anything does', () => {
  const options = { cwd: scratch({ 'a.c': SOURCE }), env: { ...cleanEnvironment, CC: 'clang-22' } };
  optlensOutput(['profile', 'a.c', '--with', 'callgrind'], options);
  const outer = optlensJson(['findings', '--all'], options).findings.filter(
    ({ verdict, share }) => verdict === 'outer' && share > 0.01,
  );
  expect(Object.fromEntries(outer.map(({ line, reasons }) => [line, reasons.map(({ cause }) => cause)]))).toEqual({
    3: ['unknown-trip-count'],
    13: [],
  });
});
