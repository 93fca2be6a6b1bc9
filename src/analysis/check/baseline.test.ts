import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchSites } from '../diff/match.ts';
import { isLoop, NO_PLACE } from '../diff/site.ts';
import { formatBaseline, parseBaseline } from './baseline.ts';

const site = (fields, index = 0) => ({
  index,
  topic: 'loop',
  verdict: 'vectorized',
  file: 'a.c',
  line: index + 1,
  column: 3,
  scope: 'f',
  scopeLine: 1,
  subject: '',
  cause: '',
  readCode: null,
  ...fields,
});

test('a baseline is sorted by name, keeps the order of loops, and leaves out what cannot regress', () => {
  const sites = [
    { file: 'z.c' },
    {},
    {},
    { verdict: 'not-vectorized', readCode: () => 'while(*p) {f(p++,2);}' },
    { topic: 'call', subject: 'g', verdict: 'inlined' },
    { topic: 'call', subject: 'printf', verdict: 'not-inlined' },
  ].map(site);
  expect(JSON.stringify(JSON.parse(formatBaseline(sites, 'llvm')))).toBe(
    JSON.stringify({
      format: 'optlens-baseline',
      version: 2,
      optimizer: 'llvm',
      files: {
        'a.c': { f: { 'call g': ['inlined'], loops: ['vectorized x2', 'not-vectorized: while(*p) {f(p++,2);}'] } },
        'z.c': { f: { loops: ['vectorized'] } },
      },
    }),
  );
});

test('a build without its source finds each of its loops in its own baseline', () => {
  const fields = fc.oneof(
    fc.record({ verdict: fc.constantFrom('not-vectorized', 'outer'), contains: fc.subarray(['panic', 'call']) }),
    fc.record({
      topic: fc.constant('call'),
      subject: fc.constantFrom('g', 'h'),
      verdict: fc.constantFrom('inlined', 'not-inlined'),
    }),
  );
  fc.assert(
    fc.property(fc.array(fields, { maxLength: 12 }), (others) => {
      const sites = [{ contains: [] }, ...others].map((each, index) => site({ ...each, ...NO_PLACE }, index));
      const listed = parseBaseline(formatBaseline(sites, 'llvm'), 'b.json').sites;
      const { pairs } = matchSites(listed, sites);
      expect(listed.filter(isLoop).map((loop) => pairs.get(loop))).toEqual(sites.filter(isLoop));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('what is written reads back the same, whatever the names', () => {
  const name = fc.oneof(fc.string(), fc.constantFrom('__proto__', 'loops', 'version', '7'));
  const fields = fc.oneof(
    fc.record({
      file: name,
      scope: name,
      readCode: name.map((code) => () => code.trim()),
      verdict: fc.constantFrom('vectorized', 'unknown'),
    }),
    fc.record({
      scope: name,
      subject: name,
      topic: fc.constant('call'),
      verdict: fc.constantFrom('inlined', 'partly-inlined'),
    }),
  );
  fc.assert(
    fc.property(fc.array(fields, { minLength: 1 }), (all) => {
      const text = formatBaseline(all.map(site), 'gcc');
      const { sites, optimizer } = parseBaseline(text.replaceAll('\n', '\r\n'), 'b.json');
      expect(sites).toHaveLength(all.length);
      expect(formatBaseline(sites, optimizer)).toBe(text);
    }),
  );
});

const withFiles = (files, version = 1) => JSON.stringify({ format: 'optlens-baseline', version, files });

test.each([
  [withFiles([], 3), /version 3, which is newer.*Upgrade/],
  ['<<<<<<< HEAD', /not valid JSON/],
  ['{"name": "package"}', /not an optlens baseline/],
  [withFiles({}), /lists nothing/],
  [withFiles({ 'a.c': 3 }), /no object for a.c/],
  [withFiles({ 'a.c': { f: { loop: 'vectorized' } } }), /unknown entry "loop" in f/],
  [withFiles({ 'a.c': { f: { loops: 'vectorised' } } }), /unknown verdict "vectorised" in f/],
  [withFiles({ 'a.c': { f: { loops: 'vectorized x99999999999' } } }), /more than/],
])('%s is refused', (text, message) => {
  expect(() => parseBaseline(text, 'b.json')).toThrow(message);
});

test("version 1's escaped names of legacy Rust symbols are read as today's", () => {
  const scopes = {
    'work::Stack$LT$T$GT$::push': { 'call core::slice::_$LT$impl$u20$$u5b$T$u5d$$GT$::fill': 'inlined' },
  };
  const text = JSON.stringify({ format: 'optlens-baseline', version: 1, files: { 'a.rs': scopes } });
  expect(parseBaseline(text, 'b.json').sites).toMatchObject([
    { scope: 'work::Stack::push', subject: 'core::slice::fill' },
  ]);
});
