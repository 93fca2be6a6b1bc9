import { expect, test } from 'vitest';
import { scratch } from '../../../test/support/files.ts';
import { fromCapture, fromRemarks } from '../../../test/support/findings.ts';
import { output } from '../../../test/support/run.ts';
import { findings } from '../../api/findings.ts';
import { load } from '../../load/load.ts';

const ranked = (all) => all.filter(({ ranks }) => ranks).map((found) => `${found.topic} ${found.function}`);

test.each([fromRemarks, fromCapture])('a loop with a sure fix comes before searches and histograms', async (found) => {
  const source = `struct image { unsigned char *pixels; int size; };
void histogram(int *counts, const unsigned char *bytes, int n) { for (int i = 0; i < n; i++) counts[bytes[i]]++; }
int search(const int *a, int n) { for (int i = 0; i < n; i++) if (a[i] == 7) return i; return -1; }
void bound(struct image *image) {
  for (int i = 0; i < image->size; i++) image->pixels[i] ^= 255;
}
void pointer(struct image *image, int n) {
  for (int i = 0; i < n; i++) image->pixels[i] = i;
}
`;
  const all = await found('clang-22', { 'a.c': source });
  expect(ranked(all).slice(0, 2).sort()).toEqual(['loop bound', 'loop pointer']);
  expect(all.slice(0, 2).map(({ advice }) => advice[0].id)).toEqual(['local-bound', 'local-bound']);
});

test('calls into the C library, and loads in a loop that was vectorized anyway, do not rank', async () => {
  const source = `#include <stdlib.h>
#include <stdio.h>
void *grab(int n) { if (n < 0) abort(); puts("x"); return malloc(n); }
void scale(int *a, const int *by, int n) { for (int i = 0; i < n; i++) a[i] += *by; }
`;
  const all = await fromRemarks('clang-22', { 'a.c': source });
  expect(all.map(({ topic, verdict }) => `${topic} ${verdict}`)).toEqual(
    expect.arrayContaining(['call not-inlined', 'loop vectorized', 'memory missed']),
  );
  expect(ranked(all)).toEqual([]);
});

test("a callee's size is its machine code's, since clang stops counting at the threshold", async () => {
  const body = (n) => 'x = (x ^ outside(x)) * 31;'.repeat(n);
  const source = `int outside(int);
int huge(int x) { ${body(400)} return x; }
int near(int x) { ${body(20)} return x; }
int a(int x) { return huge(x) + 1; }
int b(int x) { return near(x) + 1; }
`;
  const calls = (await fromRemarks('clang-22', { 'a.c': source })).filter(({ callee }) => /huge|near/.test(callee));
  expect(calls.map(({ callee, advice }) => `${callee}: ${advice.map(({ id }) => id)}`)).toEqual([
    'near: cold-path,always-inline',
    'huge: cold-path',
  ]);
  expect(calls[1].reasons[0].message).toMatch(/\(\d,\d{3} instructions; cost \d{3} or more, threshold \d+\)$/);
});

test('a call beside a message, and a second call to one callee, rank after the others', async () => {
  const big = (name) => `int ${name}(int x) { ${'x = (x ^ outside(x)) * 31;'.repeat(20)} return x; }`;
  const source = `int outside(int), printf(const char *, ...);
${['shown', 'often', 'once'].map(big).join('\n')}
void a(int x) { printf("%d", shown(x)); }
int b(int x) { return often(x) + 1; }
int c(int x) { return often(x) + 2; }
int d(int x) { return once(x) + 1; }
`;
  const all = await fromRemarks('clang-22', { 'a.c': source });
  const calls = all.filter(({ callee }) => /shown|often|once/.test(callee));
  expect(ranked(calls)).toEqual(['call b', 'call d', 'call c', 'call a']);
});

test('a profile overrules the estimate', async () => {
  const cwd = scratch({
    'a.c': `__attribute__((noinline)) float rare(float *a, int n) { float t = 0; for (int i = 0; i < n; i++) t += a[i]; return t; }
__attribute__((noinline)) unsigned busy(unsigned *a, int n) { unsigned h = 0; for (int i = 0; i < n; i++) h = h * 31 + a[i]; return h; }
float reals[100]; unsigned wholes[1000];
int main(int n, char **_) { unsigned t = rare(reals, 100 * n); for (int i = 0; i < 100; i++) t += busy(wholes, 900 * n + i); return t; }
`,
  });
  const loops = async (...flags) => {
    output('clang-22', ['-O2', '-c', '-fsave-optimization-record', ...flags, 'a.c'], { cwd });
    const all = findings(await load([`${cwd}/a.opt.yaml`], { sourceDirs: [cwd] })).findings;
    return ranked(all).filter((entry) => /^loop (rare|busy)/.test(entry));
  };
  output('clang-22', ['-O2', '-fprofile-instr-generate=a.profraw', 'a.c', '-o', 'a'], { cwd });
  output('./a', [], { cwd });
  output('llvm-profdata-22', ['merge', 'a.profraw', '-o', 'a.profdata'], { cwd });
  expect(await loops()).toEqual(['loop rare', 'loop busy']);
  expect(await loops('-fprofile-instr-use=a.profdata')).toEqual(['loop busy', 'loop rare']);
});

test('calls that one change would inline are rolled up', async () => {
  const cwd = scratch({
    'a.c': 'int one(int), two(int);\nint f(int x) { return one(x) + two(x) + one(x + 1); }\n',
    'b.c': 'int one(int x) { return x + 1; }\nint two(int x) { return x + 2; }\n',
  });
  output('clang-22', ['-O2', '-c', '-fsave-optimization-record', 'a.c', 'b.c'], { cwd });
  const result = findings(await load([cwd], { sourceDirs: [cwd] }));
  expect(JSON.parse(JSON.stringify(result.rollUps))).toEqual([
    {
      id: 'lto',
      text: '3 calls to 2 functions defined in other files: turn on LTO',
      findings: result.findings.map(({ id }) => id),
    },
  ]);
});

test('the hotness of 0 that GCC gives to code before an abort is no profile', async () => {
  const cwd = scratch({
    'a.c': `void abort(void); int g(int);
void f(int n) { for (int i = 0; i < n; i++) if (g(i)) abort(); }\n`,
  });
  output('gcc', ['-O2', '-g', '-fsave-optimization-record', '-c', 'a.c'], { cwd });
  const build = await load([cwd]);
  const { remarks } = build;
  expect(Array.from(remarks.rows(), (row) => remarks.pools.exactHotness(remarks.hotness(row)))).toContain(0n);
  expect(findings(build).order).toBe('estimate');
});
