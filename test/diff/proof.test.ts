import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { check, compare, compareRemarks, writeBaseline } from '../../src/api/comparing.ts';
import { load } from '../../src/load/load.ts';
import { describeRemarks } from '../../src/output/remark-list.ts';
import { scratch } from '../support/files.ts';
import { output } from '../support/run.ts';
import {
  captured,
  compiled,
  LANGUAGES,
  lineOfLoop,
  loopsWithCall,
  plainLoops,
  shuffled,
  sourceOf,
} from './projects.ts';

const NOTHING = { regressed: [], improved: [], changed: [], added: [], removed: [] };
const loopsIn = (changes) => changes.filter(({ topic }) => topic === 'loop');
const told = (changes) =>
  changes.map(({ topic, line, before, after }) => [topic, line, before?.verdict, after?.verdict]);
const regression = (source, nth) => [['loop', lineOfLoop(source, nth), 'vectorized', 'not-vectorized']];

async function baselineOf(build) {
  const path = join(scratch(), 'baseline.json');
  await writeBaseline(build, path);
  return path;
}

describe.each(Object.entries(LANGUAGES))('captures of %s', (_, language) => {
  let original = null;
  let baseline = null;
  beforeAll(async () => {
    original = await captured(language, sourceOf(language));
    baseline = await baselineOf(original);
  });

  test('blank lines, comments, reordered functions and a moved checkout change nothing', async () => {
    const moved = await captured(language, shuffled(language));
    const comparison = await compare(original, moved);
    expect(comparison).toMatchObject({ ...NOTHING, measures: [] });
    expect(comparison.counts.unchanged).toBeGreaterThanOrEqual(5);
    // The last call to a static function is cheaper to inline, so order does change that pass's remarks.
    const raw = compareRemarks(original, moved, { pass: '^(?!inline$)' });
    expect([...describeRemarks(raw, raw.remarks.rows())]).toEqual([]);
    expect(readFileSync(await baselineOf(moved), 'utf8')).toBe(readFileSync(baseline, 'utf8'));
    expect(check(moved, { baseline })).toMatchObject({ failures: [], baseline: { added: 0, removed: 0 } });
  });

  test('an opaque call in one of several shifted loops regresses exactly that loop', async () => {
    const source = shuffled(language, loopsWithCall(language, 1));
    const slowed = await captured(language, source);
    const { regressed, improved, added, removed, measures } = await compare(original, slowed);
    expect(told(regressed)).toEqual(regression(source, 1));
    expect(regressed[0]).toMatchObject({ file: language.file, function: expect.stringContaining('several') });
    expect(regressed[0].newReasons[0].message).toMatch(/call/);
    expect([...improved, ...loopsIn(added), ...loopsIn(removed)]).toEqual([]);
    expect(measures.filter(({ measure }) => measure === 'stack')).toMatchObject([
      { name: expect.stringContaining('several') },
    ]);
    expect(told((await compare(slowed, original)).improved)).toEqual([
      ['loop', lineOfLoop(sourceOf(language), 1), 'not-vectorized', 'vectorized'],
    ]);
    expect(check(slowed, { baseline }).failures).toMatchObject([{ kind: 'regressed', line: lineOfLoop(source, 1) }]);
  });

  test('a new loop does not hide a regression in the loop after it, even in a renamed function', async () => {
    const [first, second, third] = loopsWithCall(language, 0);
    const fresh = language.loop(language.bodies[2].replace('7', '11'));
    const source = sourceOf(language, [fresh, first, third, second], 'renamed');
    const { regressed, added, removed } = await compare(original, await captured(language, source));
    expect(told(regressed)).toEqual(regression(source, 1));
    expect(told(loopsIn(added))).toEqual([['loop', lineOfLoop(source, 0), undefined, 'vectorized']]);
    expect(loopsIn(removed)).toEqual([]);
  });
});

describe.each([
  ['without sources', () => ({ keepSource: false })],
  ['whose one source was edited in place', (folder) => ({ folder })],
  ['in two checkouts', () => ({})],
])('remarks %s', (_, settings) => {
  describe.each(['c', 'c++'])('%s', (name) => {
    const language = LANGUAGES[name];
    async function diffTo(source, compiler = 'clang-22') {
      const options = settings(scratch());
      const builds = [];
      const sides = [
        [sourceOf(language), compiler],
        [source, 'clang-22'],
      ].map(([text, program]) => {
        const folder = options.folder ?? scratch();
        return [compiled(language, text, { ...options, folder, compiler: program }), folder];
      });
      for (const [remarks, folder] of sides) builds.push(await load([remarks], { sourceDirs: [folder] }));
      return await compare(builds[0], builds[1]);
    }

    test('a shuffle changes nothing', async () => {
      expect(await diffTo(shuffled(language))).toMatchObject(NOTHING);
    });

    test('another compiler version changes no loop', async () => {
      const { regressed, improved, added, removed } = await diffTo(shuffled(language), 'clang-19');
      expect([...regressed, ...improved, ...loopsIn(added), ...loopsIn(removed)]).toEqual([]);
    });

    test.each([0, 2])('a call in loop %i is found when each loop has moved to the line of the next', async (nth) => {
      const source = sourceOf(language, ['\n\n\n', ...loopsWithCall(language, nth)]);
      expect(told((await diffTo(source)).regressed)).toEqual(regression(source, nth));
    });

    test('a scalar loop put before the others is added, and no regression', async () => {
      const source = sourceOf(language, [language.loop(language.scalar), ...plainLoops(language)]);
      const { regressed, added } = await diffTo(source);
      expect(regressed).toEqual([]);
      expect(told(loopsIn(added))).toEqual([['loop', lineOfLoop(source, 0), undefined, 'not-vectorized']]);
    });

    test('a regression is found in a renamed function', async () => {
      const source = sourceOf(language, loopsWithCall(language, 1), 'renamed');
      expect(told((await diffTo(source)).regressed)).toEqual(regression(source, 1));
    });
  });
});

test('a call that rustc itself inlined is the same call once LLVM declines it', async () => {
  const { rust } = LANGUAGES;
  const source = `${sourceOf(rust, [rust.loop('*x = mix(*x);')])}fn mix(x: u32) -> u32 {\n    x ^ 5\n}\n`;
  const kept = await captured(rust, source.replace('fn mix', '#[inline(never)]\nfn mix'));
  expect(await compare(await captured(rust, source), kept)).toMatchObject({
    regressed: [{ topic: 'loop' }, { callee: 'work::mix', after: { verdict: 'not-inlined' } }],
    added: [],
    removed: [],
  });
});

test("rustc's remarks alone show a regression in one of the loops that share a position in the library", async () => {
  const { rust } = LANGUAGES;
  function remarksOf(source, hash) {
    const cwd = scratch({ 'lib.rs': source });
    const flags = `-O --crate-type=lib -Ccodegen-units=1 -Cremark=all -Zremark-dir=. -Cdebuginfo=1 -Cmetadata=${hash}`;
    output('rustc', [...flags.split(' '), 'lib.rs'], { cwd, env: { RUSTC_BOOTSTRAP: '1' } });
    return load([cwd], { sourceDirs: [cwd] });
  }
  const original = await remarksOf(sourceOf(rust), 'a');
  const moved = await remarksOf(shuffled(rust), 'b');
  const slowed = await remarksOf(shuffled(rust, loopsWithCall(rust, 1)), 'c');
  expect(await compare(original, moved)).toMatchObject(NOTHING);
  expect((await compare(original, slowed)).regressed).toMatchObject([{ topic: 'loop', function: 'lib::several' }]);
  expect(check(slowed, { baseline: await baselineOf(original) }).failures).toMatchObject([{ kind: 'regressed' }]);
});

describe('in C', () => {
  const { c } = LANGUAGES;
  const loadFrom = (source, options = {}) => {
    const folder = scratch();
    return load([compiled(c, source, { folder, ...options })], { sourceDirs: [folder] });
  };

  test('a call that is no longer inlined regresses, and a changed cost alone does not', async () => {
    const original = await loadFrom(sourceOf(c));
    const costlier = await loadFrom(sourceOf(c).replace('x + x', '(x + x) ^ (x >> 3)'));
    expect(await compare(original, costlier)).toMatchObject(NOTHING);
    const kept = await loadFrom(sourceOf(c).replace('static int', '__attribute__((noinline)) static int'));
    expect((await compare(original, kept)).regressed.map(({ topic, after }) => [topic, after.verdict])).toEqual([
      ['loop', 'not-vectorized'],
      ['call', 'not-inlined'],
    ]);
  });

  test('loops that the optimizer no longer looks at regress to unknown, and deleted ones are only removed', async () => {
    const original = await loadFrom(sourceOf(c));
    const source = sourceOf(c).replace('void several', '__attribute__((optnone)) void several');
    const ignored = await loadFrom(source);
    expect(told((await compare(original, ignored)).regressed)).toEqual(
      [0, 1, 2].map((nth) => ['loop', lineOfLoop(source, nth), 'vectorized', 'unknown']),
    );
    const baseline = await baselineOf(original);
    expect(check(ignored, { baseline }).failures).toHaveLength(3);

    const emptied = await loadFrom(sourceOf(c, []));
    const { regressed, removed } = await compare(original, emptied);
    expect([regressed.length, loopsIn(removed).length]).toEqual([0, 3]);
    expect(check(emptied, { baseline })).toMatchObject({ passed: true, baseline: { removed: 3 } });
  });

  test('a baseline sees a regression that an improvement in the same function makes up for', async () => {
    const calls = '  n = twice(n);\n'.repeat(5);
    const [before, after] = [1, 0].map((nth) => sourceOf(c, [...loopsWithCall(c, nth), calls]));
    const baseline = await baselineOf(await loadFrom(before));
    expect(check(await loadFrom(after), { baseline }).failures).toMatchObject([{ line: lineOfLoop(after, 0) }]);
  });

  test('a loop that is moved into a function of its own is followed', async () => {
    const [first, second, third] = loopsWithCall(c, 1);
    const source = sourceOf(c, [first, third]) + c.several([second], 'extracted');
    const { regressed, removed } = await compare(await captured(c, sourceOf(c)), await captured(c, source));
    expect(regressed).toMatchObject([{ topic: 'loop', function: 'extracted' }]);
    expect(loopsIn(removed)).toEqual([]);
  });

  test('a baseline follows a loop into a new function that its old one calls', async () => {
    const [first, second, third] = loopsWithCall(c, 1);
    const caller = c.several([first, '  extracted(a, b, c, d, n);\n', third]);
    const now = await loadFrom(c.head + c.several([second], 'extracted') + caller);
    const baseline = await baselineOf(await loadFrom(c.head + c.several(plainLoops(c))));
    expect(check(now, { baseline }).failures).toMatchObject([{ finding: { function: 'extracted' } }]);
  });

  test('an unrelated function in place of a deleted one is no regression', async () => {
    const source = sourceOf(c, [c.loop(c.scalar)], 'unrelated');
    const before = await captured(c, sourceOf(c, [c.loop(c.bodies[0])]));
    expect((await compare(before, await captured(c, source))).regressed).toEqual([]);
  });

  test('remarks whose source has been edited since are judged as the new ones are', async () => {
    // The copy of the outer loop for m <= 0 is deleted, and only the text shows that it holds another loop.
    const source = `void rows(int *a, int n, int m) {\n  for (int j = 0; j < n; j++) {\n    for (int i = 0; i < m; i++)\n      a[j * m + i] *= 3;\n  }\n}\n`;
    const folder = scratch();
    const sides = [];
    for (const remarks of [source, '\n'.repeat(20) + source].map((text) => compiled(c, text, { folder })))
      sides.push(await load([remarks], { sourceDirs: [folder] }));
    expect(await compare(sides[0], sides[1])).toMatchObject(NOTHING);
  });

  test('GCC records and bitstream are compared too', async () => {
    const source = shuffled(c, loopsWithCall(c, 1));
    const gcc = { compiler: 'gcc' };
    expect(await compare(await loadFrom(sourceOf(c), gcc), await loadFrom(shuffled(c), gcc))).toMatchObject(NOTHING);
    expect(told((await compare(await loadFrom(sourceOf(c), gcc), await loadFrom(source, gcc))).regressed)).toEqual(
      regression(source, 1),
    );
    const bitstream = await loadFrom(source, { flags: ['-fsave-optimization-record=bitstream'] });
    expect(told((await compare(await loadFrom(sourceOf(c)), bitstream)).regressed)).toEqual(regression(source, 1));
  });
});
