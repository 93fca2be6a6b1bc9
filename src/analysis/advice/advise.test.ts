import { describe, expect, test } from 'vitest';
import { adviceFor } from './advise.ts';
import { causeOf, plainReason } from './causes.ts';

/** The fixes for the line marked HERE. The line marked CALLEE declares the function called. */
function fixes(names, source, { language = 'c', flags = null, callee = null, text = '', ...rest } = {}) {
  const lines = source.split('\n');
  const marked = (mark) => {
    const line = lines.findIndex((each) => each.includes(mark)) + 1;
    return line ? { file: 'a', line, column: 1 } : null;
  };
  const { verdict = 'not-vectorized', lto = 'none', target = 'x86_64-linux-gnu' } = rest;
  const compiler = { family: language === 'rust' ? 'rustc' : 'clang', version: '1' } as const;
  return adviceFor({
    verdict,
    language,
    reasons: names.split(' ').map((name) => ({ pass: '', name, text, at: null })),
    at: marked('HERE'),
    callee: callee && { name: callee, at: marked('CALLEE') },
    unit: flags && { compiler, flags, cpu: null, target, shipped: { lto, codegenUnits: 1 } },
    linesOf: () => lines,
  }).map(({ id }) => id);
}

const loop = (body, { head = 'void f(float *a, int *k, int n)', above = '' } = {}) =>
  `${head} {\n${above}\n  for (int i = 0; i < n; i++) { // HERE\n    ${body}\n  }\n}`;

test('a pragma that forbids vectorizing is named first, whatever the reason', () => {
  const above = '#pragma clang loop vectorize(disable)';
  expect(fixes('CantReorderFPOps', loop('sum += a[i];', { above }))[0]).toBe('drop-disable');
  expect(fixes('CantReorderFPOps', loop('sum += a[i];'))).not.toContain('drop-disable');
});

test('a check on a loaded index is not mended by zip or by cutting the slices', () => {
  const over = (body) =>
    fixes('BoundsCheck', `fn f() {\n    for i in 0..n { // HERE\n        ${body}\n    }\n}`, { language: 'rust' });
  expect(over('a[i] = b[i];')).toEqual(['iterate', 'slice-first']);
  expect(over('a[i] = b[k[i]];')).toEqual([]);
});

describe('what is there already is not proposed', () => {
  test('a qualifier in a head of several lines', () => {
    const gather = (qualifier) =>
      loop('a[i] = a[k[i]];', { head: `static void f(\n  float *${qualifier} a,\n  int n\n)` });
    expect(fixes('CantIdentifyArrayBounds', gather(''))).toContain('restrict');
    expect(fixes('CantIdentifyArrayBounds', gather('__restrict'))).not.toContain('restrict');
    expect(fixes('CantIdentifyArrayBounds', gather('/* restrict */'))).toContain('restrict');
  });

  test('a neighbouring function does not count', () => {
    const source = `void g(float *restrict a) {\n  a[0] = 1;\n}\n${loop('a[i] = a[k[i]];')}`;
    expect(fixes('CantIdentifyArrayBounds', source)).toContain('restrict');
  });

  test.each(['#pragma clang loop vectorize(assume_safety)', '_Pragma("clang loop vectorize(assume_safety)")'])(
    '%s',
    (above) => {
      expect(fixes('UnsafeDep', loop('a[k[i]] *= 2;'))).toEqual(['assume-safety']);
      expect(fixes('UnsafeDep', loop('a[k[i]] *= 2;', { above }))).toEqual([]);
    },
  );

  test.each([
    ['CantVectorizeLibcall', '-fno-math-errno', 'no-math-errno'],
    ['CantVectorizeLibcall', '-ffast-math', 'no-math-errno'],
    ['VectorizationNotBeneficial', '-march=native', 'newer-cpu'],
    ['CantReorderFPOps', '-fassociative-math', 'reassociate'],
    ['MissedForceOnly', '-O3', 'optimize-for-speed'],
  ])('%s under %s', (name, flag, fix) => {
    const source = loop('a[i] = sqrtf(a[i]);');
    expect(fixes(name, source, { flags: ['-O1'] })).toContain(fix);
    expect(fixes(name, source, { flags: ['-O1', flag] })).not.toContain(fix);
  });

  test("a Rust callee's attribute, and the profile's LTO", () => {
    const source = (attribute) =>
      `${attribute}\n/// Doubles.\npub fn twice() {} // CALLEE\nfn f() {\n  twice(); // HERE\n}`;
    const call = { language: 'rust', verdict: 'not-inlined', callee: 'a::twice', flags: [] };
    expect(fixes('NoDefinition', source(''), call)).toEqual(['inline-attribute', 'cargo-lto']);
    expect(fixes('NoDefinition', source('#[inline]'), { ...call, lto: 'thin-local' })).toEqual(['cargo-lto']);
    expect(fixes('NoDefinition', source('#[inline]'), { ...call, lto: 'fat' })).toEqual([]);
  });
});

describe('what does not fit is not proposed', () => {
  test('for a success', () => {
    expect(fixes('CantReorderFPOps', loop('s += a[i];'), { verdict: 'vectorized' })).toEqual([]);
  });

  test('for a walk along a list', () => {
    const source = 'int f(struct node *p) {\n  while (p) p = p->next; // HERE\n}';
    expect(fixes('NonReductionValueUsedOutsideLoop NoInductionVariable UnsupportedUncountableLoop', source)).toEqual(
      [],
    );
  });

  test('a promise that a histogram would break', () => {
    expect(fixes('UnsafeDep', loop('a[k[i]]++;'))).toEqual([]);
    expect(fixes('UnsafeDep', loop('a[k[i]] += 1;'))).toEqual([]);
  });

  test('forced inlining of a huge function, or on a cold path', () => {
    const costing = (text) => fixes('TooCostly', 'f(); // HERE', { verdict: 'not-inlined', callee: 'f', text });
    expect(costing('(cost=300, threshold=250)')).toEqual(['cold-path', 'always-inline']);
    expect(costing('(cost=3000, threshold=250)')).toEqual(['cold-path']);
    expect(costing('(cost=60, threshold=45)')).toEqual([]);
  });

  test('a change to a library function', () => {
    expect(fixes('NoDefinition', 'strcmp(a, b); // HERE', { verdict: 'not-inlined', callee: 'strcmp' })).toEqual([]);
    const trim = { language: 'rust', verdict: 'not-inlined', callee: '<str>::trim' };
    expect(fixes('TooCostly', 'text.trim(); // HERE', trim)).toEqual([]);
  });

  test("one CPU family's flag for another", () => {
    const arm = { flags: ['-O2'], target: 'aarch64-linux-gnu' };
    expect(fixes('VectorizationNotBeneficial', loop('a[i] /= 3;'), arm)).toEqual(['force-width']);
  });
});

test('a name with several meanings is told apart by its message', () => {
  const cause = (pass, name, text) => causeOf({ pass, name, text })?.id;
  expect(cause('inline', 'NeverInline', "'f' not inlined into 'g' (cost=never): recursive")).toBe('recursive');
  expect(cause('inline', 'NeverInline', "'noinline_f' not inlined into 'g' (cost=never): varargs")).toBe('variadic');
  expect(cause('gvn', 'LoadClobbered', 'not eliminated because it is clobbered by call')).toBe('reloaded-after-call');
  expect(cause('vect', 'vect_analyze_loop_form', 'not vectorized: control flow in loop.')).toBe('branches');
});

test("an unknown remark keeps the compiler's words", () => {
  expect(plainReason({ pass: 'loop-vectorize', name: 'New', text: 'loop not vectorized: odd\nshape' })).toBe(
    'odd shape',
  );
  expect(plainReason({ pass: 'loop-vectorize', name: 'New', text: '' })).toBe('New');
});
