import { describe, expect, test } from 'vitest';
import { scratch } from '../../../test/support/files.ts';
import { fromCapture, fromRemarks } from '../../../test/support/findings.ts';
import { findings } from '../../api/findings.ts';
import { load } from '../../load/load.ts';
import { causeOf, plainReason } from './causes.ts';
import { settingsOf } from './facts/build-settings.ts';

/** By function, the ids of the fixes for its findings of one topic. */
function fixesBy(all, wanted) {
  const fixes = {};
  for (const { topic, function: name, advice } of all)
    if (topic === wanted) fixes[name] = [...new Set([...(fixes[name] ?? []), ...advice.map(({ id }) => id)])];
  return fixes;
}

const LOOPS = `
#define EACH for (int i = 0; i < n; i++)
struct node { struct node *next; };
float forbidden(float *a, int n) {
  float sum = 0;
#pragma clang loop vectorize(disable)
  for (int i = 0; i < n; i++) sum += a[i];
  return sum;
}
void plain(float *a, float *t, int *k, int n) { for (int i = 0; i < n; i++) a[i] = t[k[i]]; }
void qualified(
  float *a,
  float *t,
  int *__restrict k, int n
) { for (int i = 0; i < n; i++) a[i] = t[k[i]]; }
void commented(float */* restrict */ a, float *t, int *k, int n) { for (int i = 0; i < n; i++) a[i] = t[k[i]] + 1; }
void scatter(float *a, int *k, int n) { for (int i = 0; i < n; i++) a[k[i]] *= 2; }
void histogram(float *a, int *k, int n) { for (int i = 0; i < n; i++) a[k[i]] += 1; }
struct node *walk(struct node *p) { while (p->next) p = p->next; return p; }
float hopeless(float *a, unsigned *h, int n) {
  float sum = 0;
  unsigned state = 1;
  for (int i = 0; i < n; i++) { state = state * state + 3; sum += a[i] * state; }
  return sum;
}
void done(float *a, int n) { for (int i = 0; i < n; i++) a[i] += 1; }
`;

test.each([fromRemarks, fromCapture])('a loop gets the fixes that fit, and that it lacks (%#)', async (read) => {
  expect(fixesBy(await read('clang-22', { 'a.c': LOOPS }), 'loop')).toEqual({
    forbidden: expect.arrayContaining(['drop-disable']),
    plain: ['restrict', 'assume-safety'],
    qualified: ['assume-safety'],
    commented: ['restrict', 'assume-safety'],
    scatter: ['assume-safety'],
    histogram: [],
    walk: [],
    hopeless: [],
    done: [],
  });
});

const CALLS = `
#include <stdio.h>
#include <string.h>
#define SHOW(x) printf("%d", x), printf("%x", x), printf("%o", x), printf("%c", x)
#define MUCH(x) SHOW(x), SHOW(x / 3), SHOW(x / 5), SHOW(x / 7)
int other(int);
int big(int x) { MUCH(x); return x; }
int huge(int x) { MUCH(x); MUCH(x + 1); MUCH(x + 2); MUCH(x + 3); MUCH(x + 4); return x; }
__attribute__((cold, noinline)) int rare(int x) { return other(x) + 1; }
int calls_other(int x) { return other(x) + 1; }
int calls_big(int x) { return big(x) + 1; }
int calls_huge(int x) { return huge(x) + 1; }
int calls_rare(int x) { return rare(x) + 1; }
int calls_library(char *a, char *b) { return strcmp(a, b) + 1; }
`;

test('a call gets no fix that would not pay, or that the user cannot make', async () => {
  expect(fixesBy(await fromCapture('clang-22', { 'a.c': CALLS }), 'call')).toMatchObject({
    calls_other: ['lto', 'show-the-body'],
    calls_big: ['cold-path', 'always-inline'],
    calls_huge: ['cold-path'],
    calls_rare: [],
    calls_library: [],
  });
});

test.each(['clang-22', 'gcc'])('the calls that %s makes up for OpenMP get no advice', async (compiler) => {
  const source =
    'struct s { int n, *a; };\nint f(struct s *s) {\n  int n = s->n;\n#pragma omp parallel for\n  for (int i = 0; i < n; i++) s->a[i] = i;\n  return s->n;\n}';
  const all = await fromRemarks(compiler, { 'a.c': source }, '-fopenmp');
  const madeUp = all.filter(({ callee, reasons }) => /kmpc|GOMP/.test(callee + JSON.stringify(reasons)));
  expect(madeUp).not.toEqual([]);
  expect(madeUp.flatMap(({ advice }) => advice)).toEqual([]);
});

test("Swift's inliner gives call findings", async () => {
  const record = (kind, name, line, words) => `--- !${kind}
Pass: sil-inliner
Name: ${name}
DebugLoc: { File: mix.swift, Line: ${line}, Column: 3 }
Function: '$s3mix3runyyF'
Args:
${words.map((word) => `  - ${word}`).join('\n')}
...
`;
  const folder = scratch({
    'mix.swift': 'func small() {}\nfunc large() {}\npublic func run() {\n  small()\n  large()\n}\n',
    'mix.opt.yaml':
      record('Passed', 'sil.Inlined', 4, [
        `Callee: '"mix.small()"'`,
        "String: ' inlined into '",
        `Caller: '"mix.run()"'`,
      ]) +
      record('Missed', 'sil.NoInlinedCost', 5, [
        "String: 'Not profitable to inline function '",
        `Callee: '"mix.large()"'`,
      ]),
  });
  const all = findings(await load([folder], { sourceDirs: [folder] }), { all: true }).findings;
  expect(all.map(({ line, headline, reasons }) => [line, headline, reasons[0]?.cause]).sort()).toEqual([
    [4, 'call to `mix.small` inlined', undefined],
    [5, 'call to `mix.large` not inlined', 'too-big'],
  ]);
});

describe('build settings', () => {
  const of = (flags, target = 'x86_64-linux-gnu', lto = 'none') =>
    settingsOf({ flags: flags.split(' '), target, cpu: null, shipped: { lto } } as never);

  test.each([
    ['-O1', { speedLevel: 0, isVectorizerOff: true, mathErrno: true, x86Level: 1, reassociates: false }],
    ['-O1 -O3 -fno-math-errno', { speedLevel: 3, isVectorizerOff: false, mathErrno: false }],
    ['-Ofast', { mathErrno: false, reassociates: true, assumesFiniteMath: true, trappingMath: false }],
    ['-O2 -march=native -fassociative-math', { x86Level: 3, reassociates: true, fullVectorizer: false }],
    ['-C opt-level=3 -C target-cpu=x86-64-v2 -C overflow-checks', { speedLevel: 3, x86Level: 2, overflowChecks: true }],
    ['-Copt-level=s', { speedLevel: 0, isVectorizerOff: true }],
  ])('%s', (flags, expected) => {
    expect(of(flags)).toMatchObject(expected);
  });

  test('of another target, and with LTO', () => {
    expect(of('-O2', 'aarch64-apple-darwin', 'thin')).toMatchObject({ x86Level: null, mathErrno: false, hasLto: true });
  });
});

test('a name with several meanings is told apart by its message', () => {
  const cause = (pass, name, text) => causeOf({ pass, name, text })?.id;
  expect(cause('inline', 'NeverInline', "'f' not inlined into 'g' (cost=never): recursive")).toBe('recursive');
  expect(cause('inline', 'NeverInline', "'noinline_f' not inlined into 'g' (cost=never): varargs")).toBe('variadic');
  expect(cause('gvn', 'LoadClobbered', 'not eliminated because it is clobbered by call')).toBe('reloaded-after-call');
  expect(cause('vect', 'vect_analyze_loop_form', 'not vectorized: control flow in loop.')).toBe('branches');
});

test("an unknown remark keeps the compiler's words, less GCC's internal form of the statement", () => {
  const reason = (pass, text) => plainReason({ pass, name: 'New', text });
  expect(reason('loop-vectorize', 'loop not vectorized: odd\nshape')).toBe('odd shape');
  expect(reason('loop-vectorize', '')).toBe('New');
  expect(reason('vect', 'not vectorized: odd statement: _4 = *_3;')).toBe('odd statement');
});
