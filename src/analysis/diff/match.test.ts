import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchSites } from './match.ts';
import { pairFiles } from './pairing.ts';

const site = (fields) => ({
  index: 0,
  topic: 'loop',
  verdict: 'vectorized',
  file: 'a.c',
  line: 2,
  column: 3,
  scope: 'f',
  scopeLine: 1,
  subject: '',
  cause: '',
  readCode: null,
  ...fields,
});

const functions = fc.array(
  fc.array(
    fc.record({
      subject: fc.constantFrom('', '', 'g', 'h'),
      isSuccess: fc.boolean(),
      gap: fc.integer({ min: 1, max: 3 }),
      padding: fc.integer({ min: 0, max: 3 }),
    }),
    { minLength: 1, maxLength: 12 },
  ),
  { minLength: 1, maxLength: 5 },
);

/** Lays functions out one below the other. A site's `index` is the same in every layout. */
function layOut(bodies, order, isPadded) {
  let line = 0;
  return order.flatMap((n) => {
    const scopeLine = ++line;
    return bodies[n].map(({ subject, isSuccess, gap, padding }, i) => {
      line += gap + (isPadded ? padding : 0);
      const verdict = `${isSuccess ? '' : 'not-'}${subject ? 'inlined' : 'vectorized'}`;
      return site({
        index: n * 100 + i,
        topic: subject ? 'call' : 'loop',
        verdict,
        line,
        scope: `f${n}`,
        scopeLine,
        subject,
      });
    });
  });
}

test('with no source, every site finds itself through blank lines and reordered functions, even if one verdict flips', () => {
  fc.assert(
    fc.property(functions, fc.boolean(), fc.nat(), (bodies, isReversed, flipped) => {
      const order = [...bodies.keys()];
      const before = layOut(bodies, order, false);
      const after = layOut(bodies, isReversed ? order.toReversed() : order, true);
      after[flipped % after.length].verdict = 'unknown';
      const { pairs } = matchSites(before, after);
      expect(before.map((old) => pairs.get(old)?.index)).toEqual(before.map(({ index }) => index));
    }),
    { numRuns: 2000 },
  );
});

test('a function whose lines have not moved is matched by position, whatever findings come and go', () => {
  const below = { scope: 'g', scopeLine: 30, line: 31 };
  const before = [site({ line: 2 }), site({ line: 10, verdict: 'not-vectorized' }), site(below)];
  const after = [
    site({ line: 10, verdict: 'not-vectorized' }),
    site({ line: 20, column: 5, scope: 'inlined', scopeLine: null }),
    site(below),
  ];
  expect([...matchSites(before, after).pairs].map(([a, b]) => [a.line, b.line]).sort()).toEqual([
    [10, 10],
    [31, 31],
  ]);
});

test('without code, a loop is the same when another compiler names another of its lines', () => {
  const before = [site(), site({ scope: 'g', scopeLine: 30, line: 31 })];
  const drifted = (verdict) => [site(), site({ line: 33, column: 9, scope: 'caller', scopeLine: null, verdict })];
  expect(matchSites(before, drifted('vectorized')).before).toEqual([]);
  expect(matchSites(before, drifted('not-vectorized')).before).toEqual([before[1]]);
});

test('a function with very many alike calls is matched through an insertion', () => {
  const calls = (count) =>
    Array.from({ length: count }, (_, i) =>
      site({ index: i, topic: 'call', subject: 'g', verdict: 'inlined', line: i + 2 }),
    );
  const pairing = matchSites(calls(20_000), calls(20_001));
  expect([pairing.before.length, pairing.after.length]).toEqual([0, 1]);
});

test('files are paired by the longest end of their paths', () => {
  const pairs = pairFiles(['/old/a/util.c', '/old/b/util.c', 'same.c', 'gone.c'], ['b/util.c', 'a/util.c', 'same.c']);
  expect(Object.fromEntries(pairs)).toEqual({
    '/old/a/util.c': 'a/util.c',
    '/old/b/util.c': 'b/util.c',
    'same.c': 'same.c',
  });
});
