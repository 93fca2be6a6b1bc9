import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sourceIndexer } from '../../load/source-parser.ts';

const indexer = await sourceIndexer();
const index = (text, language = 'c') => indexer(typeof text === 'string' ? Buffer.from(text) : text, language);
const loopsIn = (file) => file.functions.flatMap(({ loops }) => loops);
const brief = (loop) => `${loop.kind} ${loop.line}:${loop.column}-${loop.range.endLine}`;
const names = (file) => file.functions.map(({ name }) => name);

const NEST = `void blur(int *a, int n) {
  /* for (;;) { */ puts("while (1) {"); char c = '}';
  #pragma omp simd
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      do { a[x]++; } while (0);
    }
  do {
    n--;
  } while (n > 0);
  while (n < 9) n++;
}
`;

describe('loops', () => {
  test.each([
    ['LF', NEST],
    ['CRLF', NEST.replaceAll('\n', '\r\n')],
    ['a lone CR', NEST.replaceAll('\n', '\r')],
    ['a byte order mark', `\ufeff${NEST}`],
    ['Latin-1', Buffer.from(NEST.replace('puts', 'pués'), 'latin1')],
  ])('are found in a file with %s', (_, text) => {
    const file = index(text);
    expect(loopsIn(file).map(brief)).toEqual(['for 4:3-7', 'for 5:5-7', 'do 8:3-10', 'while 11:3-11']);
    expect(file.loopsAt(6, 12).map(brief)).toEqual(['for 5:5-7', 'for 4:3-7']);
    expect(file.loopsAt(5, 0)).toHaveLength(2);
    expect(file.loopsAt(2, 20)).toEqual([]);
    expect(file.loopAfter(3).pragmas.map((range) => file.text(range))).toEqual(['#pragma omp simd']);
    expect(file.text(file.loopsAt(10, 5)[0].header)).toBe('while (n > 0)');
    expect([file.isDirective(3), file.isDirective(4), file.lineCount]).toEqual([true, false, 12]);
    expect(file.loopAfter(4).fingerprint).toBe(index(NEST).loopAfter(4).fingerprint);
  });

  test('have columns in bytes', () => {
    expect(loopsIn(index("fn f() { let é = 'é'; loop {} }", 'rust'))[0].column).toBe(25);
  });

  test.each([
    ['for (;;) if (a) b(); else if (c) { d(); } else e();', ' f();'],
    ['for (;;) if (a) if (b) c(); else d();', ' f();'],
    ['while (a) do b(); while (c);', ' while (d);'],
    ['do if (a) b(); while (c);', ' f();'],
    ['while (a) switch (b) { case 1: break; }', ' f();'],
    ['for (auto &x : std::span(v));', ' f();'],
    ['for (auto x : {1, 2}) y = Point{x, x};', ' f();'],
    ['while (a) again: if (b) c(); else d();', ' f();'],
    ['while (a) try { b(); } catch (...) { c(); }', ' f();'],
  ])('end where their statement does: %s', (statement, after) => {
    const file = index(`void f() { ${statement}${after} }`, 'c++');
    expect(file.text(loopsIn(file)[0].range)).toBe(statement);
  });

  test('survive macros and #if arms', () => {
    const file = index(`#define EACH(i) for (i = 0; i < 9; i++) {
API(int) FAST first(int n) {
#if WIDE
  for (long i = 0; i < n; i++) {
#else
  for (int i = 0; i < n; i++) {
#endif
    UNROLL while (n--) LOG(int, x)
    ;
  }
#if 0
  it's { for (;;)
#endif
}
int second(a) int a; { FOREACH(x, a) { for (;;) a++; } }
`);
    expect(names(file)).toEqual(['first', 'second']);
    expect(loopsIn(file).map(brief)).toEqual(['for 4:3-10', 'for 6:3-10', 'while 8:12-9', 'for 15:40-15']);
    expect(file.loopsAt(6, 3)).toHaveLength(1);
    expect(file.loopsAt(8, 20)).toHaveLength(2);
  });

  test('around a closure do not hold its code', () => {
    const file = index(
      `fn f(v: &[[u8; 4]]) {
    'rows: for row in v {
        row.iter().for_each(|x| {
            while g(x) {}
        });
        m! { for Point { x } in row {} }
    }
}
macro_rules! sum { ($v:expr) => { for x in $v { t += x; } }; }`,
      'rust',
    );
    expect(file.loopsAt(4, 19).map(brief)).toEqual(['while 4:13-4']);
    expect(file.loopsAt(3, 20).map(brief)).toEqual(['range-for 2:12-7']);
    expect(file.loopsAt(6, 14)).toHaveLength(2);
    expect(file.loopsAt(9, 49)).toHaveLength(1);
    expect(file.closureAt(4, 19).line).toBe(3);
    expect(file.loopAfter(2).children).toHaveLength(1);
  });

  test('have a fingerprint of their tokens alone', () => {
    const print = (loop) => loopsIn(index(`void f() { ${loop} }`))[0].fingerprint;
    const plain = print('for (int i = 0; i < n; i++) g("a b", \'x\');');
    expect(print('\n for(int i=0;i<n;i++) // why\n g( "a b",\'x\' );')).toBe(plain);
    expect(print('for (int i = 0; i < n; i++) g("ab", \'x\');')).not.toBe(plain);
    expect(print('for (int i = 0; i < n; i++) g("a b", \'y\');')).not.toBe(plain);
    expect(print('for (inti = 0; i < n; i++) g("a b", \'x\');')).not.toBe(plain);
  });
});

test('functions are found in namespaces, classes and modules', () => {
  const cpp = `extern "C" { int plain(void) { return 1'000; } }
namespace a VISIBLE(default) { template <class T = int> struct alignas(8) P : B<(1)> {
  P() : x{0}, y(1) { s = R"x(})")x"; }
  bool operator==(const P &o = {}) const { return true; }
  int t[2] = {1, 2};
}; }
void P::run() noexcept { for (auto &x : v) {} }
auto table = [] { while (1) {} };
int (*pick(int n))(int) { return 0; }`;
  expect(names(index(cpp, 'c++'))).toEqual(['plain', 'P', 'operator==', 'P::run', 'table', 'pick']);
  const rust = `use a::{b, c}; struct S { f: fn(u8) }
mod m { impl<'a> T for S { /* /* } */ */ fn one(&'a self) -> [u8; 2] { r#"}"#; } } }
const TABLE: [u8; 2] = { loop {} }; trait T { fn none(); fn two() {} }`;
  expect(names(index(rust, 'rust'))).toEqual(['one', 'TABLE', 'two']);
});

test('a call is found by its name, its parenthesis or its start', () => {
  const cpp = index('void f() {\n  a.b(x).template c<int>(ns::g(1), t[0](2));\n}', 'c++');
  expect([5, 3, 19, 26, 40, 0].map((column) => cpp.callAt(2, column).callee)).toEqual(['b', 'b', 'c', 'g', '', 'c']);
  const rust = index('fn f() {\n  println!("{}", v.iter().sum::<u8>());\n}', 'rust');
  expect(rust.functions[0].calls.map(({ kind, callee }) => `${kind} ${callee}`)).toEqual([
    'macro println',
    'method sum',
    'method iter',
  ]);
});

test('the statement after a comment lies past attributes and labels', () => {
  const file = index(
    `fn f() {
    // one
    #[allow(x)]
    let n = loop { break 1; };
    // two
    if g(1) {
        h();
    }
    // three
    v.iter()
        .sum()
    // four
}`,
    'rust',
  );
  const after = file.comments.map(({ endLine }) => file.statementAfter(endLine + 1));
  expect(after.map((statement) => statement && file.text(statement.header))).toEqual([
    'let n = loop',
    'if g(1)',
    'v.iter()\n        .sum()',
    null,
  ]);
  expect(after[0].loop.kind).toBe('loop');
});

test.each([
  ['c', '/**/ a /*/ b */ c /* /* */ d /***/', ['/**/', '/*/ b */', '/* /* */', '/***/']],
  ['rust', '/* /*/ */ */ a /* /**/* */ b /* */* c', ['/* /*/ */ */', '/* /**/* */', '/* */']],
])('in %s, a star or a slash closes or opens only one comment', (language, text, comments) => {
  const file = index(text, language);
  expect(file.comments.map((comment) => file.text(comment))).toEqual(comments);
});

test('any text gives ranges that lie within it', () => {
  const words =
    'for |while |do |loop |fn f|f|(|)|{|}|;|"|\'|/*|*/|//|\n|\r|\\|#if A\n|#else\n|#endif\n|R"(|r#"|é|m!'.split('|');
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom(...words), { size: 'medium' }),
      fc.constantFrom('c', 'c++', 'rust'),
      (parts, language) => {
        const bytes = Buffer.from(`fn f() {${parts.join('')}`);
        const file = index(bytes, language);
        for (const { range } of file.functions.flatMap((owner) => [owner, ...owner.loops, ...owner.calls])) {
          expect(range.start <= range.end && range.end <= bytes.length).toBe(true);
        }
        for (let line = 0; line <= file.lineCount + 1; line++) file.statementAfter(line);
      },
    ),
    { numRuns: 300 },
  );
});
