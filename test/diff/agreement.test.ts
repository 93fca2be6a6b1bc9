// `diff` and a baseline must tell the same of every edit.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { buildCapture } from '../../src/api/building.ts';
import { check, compare, writeBaseline } from '../../src/api/comparing.ts';
import { load } from '../../src/load/load.ts';
import { scratch, writeFiles } from '../support/files.ts';
import { captured, LANGUAGES, project, sourceOf } from './projects.ts';

const { c } = LANGUAGES;
const linesOf = (items) => items.map(({ line }) => line).sort((a, b) => a - b);
const markedLines = (source) => source.split('\n').flatMap((line, i) => (line.includes('// worse') ? i + 1 : []));

async function baselineOf(build) {
  const path = join(scratch(), 'baseline.json');
  await writeBaseline(build, path);
  return path;
}

/** Both must fail on the lines marked `// worse`, and on no other. */
async function expectRegressions(before, after, language = c) {
  const [old, now] = [await captured(language, before), await captured(language, after)];
  const { regressed } = await compare(old, now);
  expect(linesOf(regressed)).toEqual(markedLines(after));
  expect(linesOf(check(now, { baseline: await baselineOf(old) }).failures)).toEqual(markedLines(after));
}

const loop = (body, mark = '') => `  for (int i = 1; i < n; i++) { ${body} }${mark}\n`;
const worse = (body) => loop(body, ' // worse');
const fn = (name, ...statements) =>
  `void ${name}(int *restrict a, int *restrict b, int *restrict c, int n) {\n${statements.join('')}}\n`;

const HEAD = 'void opaque(void);\nstatic int twice(int x) { return x + x; }\n';
const SERIAL = 'c[i] = c[i - 1] * c[i] + 1;';
const EDITS = {
  'two loops swap places': [
    [loop('a[i] += 3;'), loop(SERIAL)],
    [loop(SERIAL), loop('a[i] += 3;')],
  ],
  'a vectorized loop is added above one that is spoilt': [
    [loop('a[i] *= 3;')],
    [loop('b[i] *= 3;'), worse('a[i] = a[i - 1] * a[i] * 3;')],
  ],
  'a scalar loop is added beside one that is spoilt': [
    [loop('a[i] += b[i];')],
    [loop(SERIAL), worse('a[i] += b[i]; opaque();'), loop('b[i] = b[i - 1] * b[i];')],
  ],
  'a loop is tuned, and a scalar one is added': [[loop('a[i] += b[i];')], [loop(SERIAL), loop('a[i] += b[i] * 2;')]],
  'one loop is spoilt and another mended, and they swap': [
    [loop('a[i] += 3;'), loop('b[i] ^= 5; opaque();')],
    [loop('b[i] ^= 5;'), worse('a[i] += 3; opaque();')],
  ],
  'a vectorized loop is deleted beside a scalar one': [[loop('a[i] += 3;'), loop(SERIAL)], [loop(SERIAL)]],
  'every variable is renamed': [
    [loop('a[i] += 3;'), loop(SERIAL)],
    ['  int *x = a, *y = c;\n', (loop('x[i] += 3;') + loop(SERIAL.replaceAll('c', 'y'))).replace(/\bi\b/g, 'k')],
  ],
  'a loop gets another around it': [
    [loop('a[i] += b[i];')],
    ['  for (int *end = c + n; c < end; c++, opaque())\n', loop('a[i] += b[i];')],
  ],
  'a loop is rewritten': [[loop('a[i] += 3;')], ['  while (*c++) opaque(); // worse\n']],
};

test.each(Object.entries(EDITS))('%s', (_, [before, after]) =>
  expectRegressions(HEAD + fn('f', ...before), HEAD + fn('f', ...after)),
);

test('a deleted function is not taken for an unrelated one, and a renamed one is followed', () =>
  expectRegressions(
    HEAD +
      fn('clear', loop('a[i] = 7;')) +
      fn('blend', loop('a[i] = (b[i] + c[i]) >> 1;')) +
      fn('add', loop('a[i] += twice(b[i]);')),
    HEAD +
      fn('prefix', loop('a[i] = a[i - 1] * b[i] + 7;')) +
      fn('mix', worse('a[i] = (b[i] + c[i]) >> 1; opaque();')) +
      fn('scan', loop('c[i] = twice(c[i - 1]) * c[i];')),
  ));

test('calls are known by their code too, and one that turns indirect regresses', () => {
  const kept = (call) => `[[clang::noinline]] n += ${call};`;
  const wrap = (type, ...lines) =>
    `${HEAD}struct B { virtual int g(int x) { return x + 1; } };\nint f(${type} b, int n, int m) {\n${lines.join('\n')}\nreturn n;\n}\n`;
  return expectRegressions(
    wrap('B', 'n += twice(n ^ m);', kept('twice(m / 3)'), 'n += b.g(n);'),
    wrap(
      'B &',
      kept('twice(m / 3)'),
      'n += twice(77 * n);',
      `${kept('twice(n ^ m)')} // worse`,
      'n += b.g(n); // worse',
    ),
    LANGUAGES['c++'],
  );
});

test('random edits of many functions', async () => {
  const BODIES = ['a[i] += 3;', 'b[i] ^= b[i] >> 2;', 'c[i] = a[i] * b[i];', 'a[i] = c[i] > 0 ? c[i] : 1;', SERIAL];
  const fates = fc.array(fc.constantFrom('kept', 'spoilt', 'deleted', 'new'), { minLength: 5, maxLength: 5 });
  const order = fc.shuffledSubarray([0, 1, 2, 3, 4], { minLength: 5 });
  const functions = fc
    .sample(fc.tuple(fates, order, order), { numRuns: 40, seed: 1 })
    // A loop that takes the place of a deleted one counts as its rewrite.
    .map(([all, ...orders], k) => [
      all.map((fate) => (fate === (k % 2 ? 'new' : 'deleted') ? 'kept' : fate)),
      ...orders,
    ]);
  const source = (side) =>
    functions.map(([fate, ...orders], k) => {
      const loops = orders[side].map((i) => {
        const body = BODIES[i].replace(';', ` + ${100 + k};`);
        if (fate[i] === ['new', 'deleted'][side]) return '';
        const isSpoilt = side === 1 && fate[i] === 'spoilt' && BODIES[i] !== SERIAL;
        return `${isSpoilt ? worse(`${body} opaque();`) : loop(body)}  opaque();\n`;
      });
      return fn(`f${k}`, ...loops);
    });
  await expectRegressions(HEAD + source(0).join(''), HEAD + source(1).reverse().join(''));
});

describe('a baseline of version 1', () => {
  const NESTED = `  for (int k = 0; k < n; k++, opaque())\n${loop('a[i] += b[i];')}`;
  const path = join(scratch(), 'baseline.json');
  const files = { [c.file]: { f: { loops: 'vectorized x2, not-vectorized' }, gone: { loops: 'vectorized' } } };
  const source = (second) => HEAD + fn('f', NESTED, second, loop(SERIAL)) + fn('other', loop(SERIAL));
  beforeAll(() => writeFileSync(path, JSON.stringify({ format: 'optlens-baseline', version: 1, files })));

  test('judges by order, and --update turns it into version 2', async () => {
    const [same, spoilt] = [source(loop('b[i] *= 5;')), source(worse('b[i] *= 5; opaque();'))];
    const [good, bad] = [await captured(c, same), await captured(c, spoilt)];
    for (const version of [1, 2]) {
      expect(check(good, { baseline: path })).toMatchObject({ failures: [], baseline: { version } });
      expect(linesOf(check(bad, { baseline: path }).failures)).toEqual(markedLines(spoilt));
      expect(await writeBaseline(good, path)).toBe(version === 1);
    }
    expect(readFileSync(path, 'utf8')).toContain('"vectorized []: for(int i=1;i<n;i++) {b[i]*=5;}"');
  });
});

test('standard items that a new library has renamed are no change', async () => {
  const { rust } = LANGUAGES;
  const source = `${sourceOf(rust)}#[inline(never)]\npub fn last(v: Vec<u8>) -> usize {\n    v.len()\n}\n`;
  const build = await captured(rust, source);
  const baseline = await baselineOf(build);
  const text = readFileSync(baseline, 'utf8');
  expect(text).toMatch(/"call core::/);
  writeFileSync(
    baseline,
    text
      .replaceAll('call core::', 'call std::')
      .replaceAll('drop_in_place', 'drop_glue')
      .replaceAll('::slice::', '::moved::'),
  );
  expect(check(build, { baseline })).toMatchObject({ failures: [], baseline: { added: 0, removed: 0 } });
});

test('what only one of clang and GCC records is neither added nor removed, but an edit is', async () => {
  const source = `${sourceOf(c)}int g;\nint reload(int *p) {\n  int t = g;\n  *p = 1;\n  return t + g;\n}\n`;
  async function builtBy(compiler, text) {
    const path = project(c, text);
    const entry = { directory: path, file: c.file, arguments: [compiler, '-O3', '-c', c.file] };
    writeFiles(path, { 'compile_commands.json': JSON.stringify([entry]) });
    return load([(await buildCapture({ path })).folder]);
  }
  const [clang, gcc] = [await builtBy('clang-22', source), await builtBy('gcc', source.replace(c.others[1], ''))];
  const [forth, back] = [await compare(clang, gcc), await compare(gcc, clang)];
  const total = [{ topic: 'loop', function: 'total' }];
  expect(forth).toMatchObject({ regressed: [], added: [], removed: total });
  expect(back).toMatchObject({ regressed: [], added: total, removed: [] });
  expect(forth.leftOut).toContainEqual({ count: expect.any(Number), reason: expect.stringContaining('only one') });
  expect(check(gcc, { baseline: await baselineOf(clang) }).failures).toEqual([]);
});
