import { expect, test } from 'vitest';
import { setupOf, wrongVerdicts } from '../bench/verdicts/compare.mjs';
import { scratch } from './support/files.ts';

// `npm run bench -- verdicts` runs many more, for every compiler and level.
test.each([
  ['clang', 'x86-64-v3'],
  ['gcc', 'aarch64'],
  ['rustc', 'x86-64'],
])('the verdicts on generated loops agree with their instruction counts: %s for %s', (family, target) => {
  const { wrong, vectorized, total } = wrongVerdicts(scratch(), setupOf(family, target), 30, 100);
  expect(wrong).toEqual([]);
  expect(Math.min(vectorized, total - vectorized)).toBeGreaterThan(4);
});
