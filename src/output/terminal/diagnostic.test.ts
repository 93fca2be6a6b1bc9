import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import stringWidth from 'fast-string-width';
import { expect, test } from 'vitest';
import { diagnosticText } from './diagnostic.ts';

const draw = (files, diagnostic, width = Infinity) =>
  stripVTControlCharacters(
    diagnosticText(
      { level: 'missed', tone: 'warning', title: 'title', notes: [], ...diagnostic },
      (file) => files[file] ?? null,
      width,
    ),
  );

const at = (file, line, column) => ({ file, line, column });

test('a reason stands under its own line, and prose wraps without breaking code', () => {
  const lines = [...Array(8).fill(''), '\tfor (;;) {', '\t\tskip();', '\t\ttotal += x;'];
  const diagnostic = {
    code: 'cause',
    at: at('a.c', 9, 2),
    context: 'in sum',
    reason: { text: 'this is the reason, and it is too long for one line', at: at('a.c', 11, 9) },
    notes: [{ label: 'help', text: 'Start the function with the line `#pragma clang fp reassociate(on)`.' }],
  };
  expect(draw({ 'a.c': lines }, diagnostic, 64)).toBe(`missed[cause]: title
  --> a.c:9:2 in sum
   |
 9 |     for (;;) {
   |     ^^^
...
11 |         total += x;
   |               -- this is the reason, and it is too long for
   |                  one line
   |
   = help: Start the function with the line
           \`#pragma clang fp reassociate(on)\`.

`);
});

test('a reason in another file gets its own heading, or its position if that file is not at hand', () => {
  const diagnostic = { at: at('a.c', 1, 1), reason: { text: 'why', at: at('b.h', 1, 3) } };
  expect(draw({ 'a.c': ['loop'], 'b.h': ['  call()'] }, diagnostic)).toContain(
    '1 | loop\n  | ^^^^\n ::: b.h:1:3\n  |\n1 |   call()\n  |   ---- why\n',
  );
  expect(draw({ 'a.c': ['loop'] }, diagnostic)).toContain('  | ^^^^ why (at b.h:1:3)\n');
});

test('two marks on one line show it once', () => {
  const diagnostic = { at: at('a.c', 1, 1), reason: { text: 'why', at: at('a.c', 1, 6) } };
  expect(draw({ 'a.c': ['loop call'] }, diagnostic)).toContain('1 | loop call\n  | ^^^^ ---- why\n');
});

test.each([
  ['no source', {}, at('a.c', 1, 1), 'a.c:1:1'],
  ['a line past the end', { 'a.c': [''] }, at('a.c', 7, 1), 'a.c:7:1'],
  ['no position', {}, at(null, null, null), '<unknown>'],
])('with %s, the reason is a note', (_, files, place, shown) => {
  expect(draw(files, { at: place, reason: { text: 'why', at: null } })).toBe(
    `missed: title\n --> ${shown}\n  = reason: why\n\n`,
  );
});

test('without a column, the whole line is marked', () => {
  expect(draw({ 'a.c': ['  int f()'] }, { at: at('a.c', 1, null) })).toContain('1 |   int f()\n  |   ^^^^^^^\n');
});

test('a byte that is not UTF-8 counts as one column', () => {
  const line = new TextDecoder().decode(Buffer.from('/* \xe9\xe9 */ for', 'latin1'));
  expect(draw({ 'a.c': [line] }, { at: at('a.c', 1, 10) })).toContain(`  | ${' '.repeat(9)}^^^\n`);
});

test('the caret is under the byte column, whatever stands before it and however long the line is', () => {
  const filler = fc.string({ unit: fc.constantFrom(...'ab \t\x1b(é日😀', 'e\u0301'), maxLength: 400, size: 'max' });
  fc.assert(
    fc.property(filler, filler, (before, after) => {
      const column = Buffer.byteLength(before) + 1;
      const text = diagnosticText(
        { level: 'l', tone: 'error', title: '', notes: [], at: at('a.c', 1, column) },
        () => [`${before}TOKEN ${after}`],
        80,
      );
      const [source, carets] = stripVTControlCharacters(text).split('\n').slice(3);
      expect(carets.indexOf('^^^^^')).toBe(stringWidth(source.slice(0, source.indexOf('TOKEN'))));
      expect(stringWidth(source)).toBeLessThanOrEqual(80);
      expect(source).not.toMatch(/\p{Cc}|\p{Cs}/u);
    }),
  );
});
