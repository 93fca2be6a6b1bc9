import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sourceIndexer } from '../../load/source-parser.ts';
import { MENTION, parseExpectations } from './expectations.ts';

const indexSource = await sourceIndexer();
/** C++ statements are put in a function, which starts on line 0. */
function parse(text, language = 'c++') {
  const [source, above] = language === 'rust' ? [text, 0] : [`void f() {\n${text}\n}`, 1];
  const found = MENTION.test(text) ? parseExpectations(indexSource(Buffer.from(source), language)) : [];
  return found.map(({ line, header, ...rest }) => ({
    ...rest,
    line: line - above,
    lines: [header.line - above, header.endLine - above],
  }));
}
const targets = (text, language) => parse(text, language).map(({ expects, lines }) => [expects, ...lines]);

test.each([
  ['on its line', 'f();\nfor (;;) // optlens: expect vectorized\n  g();', [2, 2]],
  ['above it', '// optlens: expect vectorized\nfor (;;) {\n  g();\n}', [2, 2]],
  ['in a block comment', '/* Hot.\n * optlens: expect vectorized\n */\nwhile (x) g();', [4, 4]],
  ['before it on its line', '/* optlens: expect vectorized */ while (x) g();', [1, 1]],
  [
    'above blank lines, comments, pragmas and labels',
    '//optlens:expect vectorized -- hot\n\n// why\n#pragma omp simd\nagain:\nfor (;;) g();',
    [6, 6],
  ],
  [
    'above a header of several lines',
    '// optlens: expect vectorized\nfor (i = 0;\n  i < n;\n  i++)\n  for (;;) g();',
    [2, 4],
  ],
  ['after `} else`', 'if (x) {\n} else while (y) // optlens: expect vectorized\n  g();', [2, 2]],
  ['on a pragma', '#pragma omp simd // optlens: expect vectorized\nfor (;;)\n  g();', [2, 2]],
  ['above a `do` loop', '// optlens: expect vectorized\ndo {\n  g();\n} while (x);', [2, 2]],
  ['inside a call of several lines', 'each(a,\n  b, // optlens: expect vectorized\n  c);', [1, 3]],
  ['with CRLF', '// optlens: expect vectorized\r\n\r\nfor (;;) {\r\n}\r\n', [3, 3]],
  [
    'after literals that look like comments',
    'char q = \'"\', *s = "/*", *r = R"x(")x";\nfor (;;) g(); // optlens: expect vectorized',
    [2, 2],
  ],
])('an expectation %s', (_, text, lines) => {
  expect(targets(text)).toEqual([['vectorized', ...lines]]);
});

test('an expectation on a Rust method chain covers all of it, past lifetimes and nested comments', () => {
  const chain =
    "fn f<'a>(v: &'a [u8]) { /* /* \" */ */\n  v.iter()\n    .map(|x| { x }) // optlens: expect vectorized\n    .sum();\n}";
  expect(targets(chain, 'rust')).toEqual([['vectorized', 2, 4]]);
});

test('an expectation never reaches back to an earlier statement, or past code that follows an attribute', () => {
  expect(targets('for (;;) g();\n// optlens: expect vectorized\n')).toEqual([['vectorized', 4, 4]]);
  const oneLine = '#[inline] fn f() { for x in v {} } // optlens: expect vectorized\nfn g() {}';
  expect(targets(oneLine, 'rust')).toEqual([['vectorized', 1, 1]]);
});

test.each([
  'optlens: expect vectorised',
  'optlens: expect vectorized please',
  'optlens: expects inlined',
  'optlens: vectorized',
  'optlens expect vectorized',
  'optlens - expect inlined',
  'Optlens: expect vectorized',
  'otplens: expect vectorized',
  'opt-lens: expect inlined',
  'optlens:',
  'hot loop. optlens: expect vectorized',
])('"%s" is misspelt', (comment) => {
  expect(parse(`// ${comment}\nfor (;;) g();`)).toMatchObject([{ expects: null, text: comment, line: 1 }]);
});

test.each([
  'puts("// optlens: expect vectorized");',
  '// Write `// optlens: expect vectorized` above a loop.',
  '// optlens shows why; we expect vectorized code',
])('%s is no expectation', (text) => {
  expect(parse(text)).toEqual([]);
});

test('in any text, an expectation is on the line of its words', () => {
  const pieces = fc.constantFrom(
    '/*',
    '*/',
    '//',
    '\n',
    '"',
    "'",
    '\\',
    'R"(',
    ')"',
    'r#"',
    '"#',
    '{',
    'for',
    ' optlens: expect inlined',
  );
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 30 }), fc.constantFrom('c', 'rust'), (parts, language) => {
      const text = parts.join('');
      for (const { line } of parse(text, language)) expect(text.split('\n')[line - 1]).toContain('optlens');
    }),
  );
});
