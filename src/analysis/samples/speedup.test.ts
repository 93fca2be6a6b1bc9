import { expect, test } from 'vitest';
import { hasSettled, isHopeless, MIN_PAIRS, speedupOf, timingOf } from './speedup.ts';

let seed = 1;
function random() {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
  return (seed + 0.5) / 2 ** 32;
}

const MACHINES = {
  quiet: () => 1 + 0.01 * random(),
  'with bursts': () => 1 + 0.05 * random() + (random() < 0.2 ? 3 * random() : 0),
  'with two speeds': () => (random() < 0.5 ? 1 : 2) + 0.02 * random(),
  overloaded: () => 1 - Math.log(random()),
};

/** The intervals of many measurements, each stopped as `measure` stops it. */
function intervals(noise, factor, budget, onlyGains = false) {
  return Array.from({ length: 400 }, () => {
    const [before, after] = [[], []];
    for (;;) {
      before.push(factor * noise());
      after.push(noise());
      if (before.length < MIN_PAIRS) continue;
      const speedup = speedupOf(before, after);
      const pairs = before.length;
      if (pairs === budget || hasSettled(speedup, pairs) || (onlyGains && isHopeless(speedup, pairs, pairs / budget)))
        return { ...speedup, pairs };
    }
  });
}

test.each(Object.keys(MACHINES))('equal programs show no change 19 times in 20 on a machine that is %s', (name) => {
  for (const budget of [6, 12, 60]) {
    const changes = intervals(MACHINES[name], 1, budget).filter(({ low, high }) => low > 1 || high < 1);
    expect(changes.length).toBeLessThanOrEqual(20);
  }
});

test('a real gain is found, and the interval holds it', () => {
  const found = intervals(MACHINES['with bursts'], 1.3, 60).filter(
    ({ low, high }) => low > 1 && low < 1.3 && high > 1.3,
  );
  expect(found.length).toBeGreaterThan(360);
});

test('a clear verdict takes a few pairs, and a small gain is not given up on', () => {
  const noise = () => 1 + 0.07 * random();
  const [none, small, large] = [1, 1.04, 1.3].map((factor) => intervals(noise, factor, 60, true));
  for (const all of [none, large]) expect(all.reduce((sum, { pairs }) => sum + pairs, 0) / all.length).toBeLessThan(20);
  expect(none.filter(({ low }) => low > 1).length).toBeLessThan(8);
  for (const all of [small, large]) expect(all.filter(({ low }) => low > 1).length).toBeGreaterThan(380);
});

test.each([
  [1.03, 1.003, 1.07, '1.030 times as fast (1.003 to 1.070)'],
  [0.97, 0.94, 0.9996, '0.9700 times as fast (0.9400 to 0.9996)'],
  [1.2, 1.11, 1.3, '1.20 times as fast (1.11 to 1.30)'],
  [1.03, 0.999, 1.07, 'no measurable change (1.00 to 1.07)'],
])('prints %d (%d to %d) with the digits that show whether it excludes 1', (estimate, low, high, text) => {
  expect(timingOf({ estimate, low, high })).toBe(text);
});
