import { expect, test } from 'vitest';
import { bestFirst } from './order.ts';

function measured(name, low, estimate, high) {
  const speedup = { low, estimate, high };
  const measurement = { speedup, sameOutput: true, change: low > 1 ? 'faster' : 'none' };
  return { name, speedup, measurement, improved: [], regressed: [], cycles: [], bytes: null };
}

test.each([
  ['is as fast', [1.15, 1.18, 1.21], ['LTO', 'v2', 'v4', 'PGO']],
  ['is slower', [1.05, 1.08, 1.11], ['LTO', 'v4', 'PGO', 'v2']],
  ['gains nothing for certain', [0.9, 1.1, 1.3], ['LTO', 'v4', 'PGO', 'v2']],
])('the order when a lower CPU level %s', (_, lower, expected) => {
  const levels = [measured('v2', ...lower), measured('v4', 1.16, 1.2, 1.24)];
  const others = [measured('PGO', 1.17, 1.19, 1.21), measured('LTO', 1.3, 1.4, 1.5)];
  expect(bestFirst([...levels, ...others], levels).map(({ name }) => name)).toEqual(expected);
});
