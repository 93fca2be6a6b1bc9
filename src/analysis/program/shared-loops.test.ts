import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { built } from '../../../test/support/binaries.ts';
import { optlensJson } from '../../../test/support/run.ts';

// The data decides how long each marked loop runs, so no compiler can unroll it fully or remove it.
const SHARED_STEP = `void word(const char *, int);
void words(const char *text) {
  int at = 0, from = 0;
  do {
    while (text[at] && text[at] != ' ') at++; // stays
    if (at > from) word(text + from, at - from);
    from = at + 1;
  } while (text[at++]);
}
`;

const COPY_AS_LATCH = `int flush(void *);
struct node { struct node *next; long busy; };
struct bucket { struct bucket *next; struct node *first; };
int sync(struct bucket *b, int count) {
  int failed = 0;
  for (int i = 0; !failed && i < count; i++) {
    struct node *n = b[i].first;
    while (!failed && n) { // stays
      struct node *after = n->next;
      if (!n->busy) failed = flush(n);
      n = after;
    }
  }
  return failed;
}
`;

const STEP_AS_LATCH = `unsigned invert(short *out, const short *in, const unsigned *widths, int rows) {
  unsigned odd = 0;
  for (int y = 0; y < rows; y++) {
    unsigned todo = widths[y];
    const short *from = in + y * 7;
    do {
      *out++ = ~*from++; *out++ = ~*from++; *out++ = ~*from++;
      todo -= 3;
    } while (todo >= 3);
    if (todo) odd += from[todo];
  }
  return odd;
}
`;

const BRANCHES_IN_CALLEE = `#include <map>
int follow(const std::map<int, int> &m, int key, int *seen) {
  for (;;) { // stays
    auto it = m.find(key);
    if (it == m.end()) return key;
    key = it->second;
    seen[key] += key * 3;
  }
}
`;

const BEFORE_GOTO = `int pick(void *);
void note(void *, int);
static int grow(int *size, int limit, void *p) {
  int added = 0;
  note(p, 0), note(size, 1), note(p, 2), note(size, 3), note(p, limit);
  for (int i = 0; i != *size; ++i) note(p, i);
  while (*size < limit) { // stays
    int chosen = pick(p);
    if (chosen < 0) break;
    note(p, chosen);
    ++added;
  }
  note(p, 4), note(size, 5);
  return added != 0;
}
int fit(int *size, int limit, int n, void *p) {
  int worst;
retry:
  worst = 0;
  for (int i = 0; i != n; ++i) worst |= pick(p);
  if (worst && grow(size, limit, p)) goto retry;
  return worst;
}
`;

const INLINED_NEAR_GOTO = `int pick(void *);
void note(void *, int);
static inline __attribute__((always_inline)) void tell(void *p, int n) {
  note(p, n), note(p, n + 1), note(p, n * 3), note(p, n ^ 4), note(p, n * n);
}
static void rows(int n, void *p) {
  for (int y = 0; y < n; y++) { // stays
    for (int x = 0; x < y; x++) note(p, x);
    tell(p, y);
  }
}
int draw(int n, void *p) {
  if (pick(p)) goto failed;
  rows(n, p);
failed:
  return pick(p);
}
`;

test.each([
  ['shares its step with the loop around it', 'a.c', SHARED_STEP, 'not-vectorized'],
  ['ends in a copy from another line', 'a.c', COPY_AS_LATCH, 'not-vectorized'],
  ['is left by way of a goto that leads back', 'a.c', BEFORE_GOTO, 'not-vectorized'],
  ['is inlined into a function whose goto leads forward', 'a.c', INLINED_NEAR_GOTO, 'outer'],
  ['has all its branches in a function that it calls', 'a.cpp', BRANCHES_IN_CALLEE, 'outer'],
])('a loop that %s is still a loop', (_, file, source, verdict) => {
  const marked = source.split('\n').findIndex((line) => line.endsWith('// stays')) + 1;
  for (const compile of ['gcc -O1', 'gcc -O2', 'gcc -O3', 'gcc -Os', 'clang-22 -O2']) {
    const cwd = built(`${compile} -g -c ${file}`, { [file]: source });
    const { findings } = optlensJson(['findings', 'a.o', '--all'], { cwd });
    const loops = findings.filter(({ topic, line }) => topic === 'loop' && line === marked);
    expect(loops, compile).toHaveLength(1);
    // At -Os the library's search is not inlined, which leaves a plain loop.
    const isPlain = compile === 'gcc -Os' && source === BRANCHES_IN_CALLEE;
    expect(isPlain ? [verdict, 'not-vectorized'] : [verdict], compile).toContain(loops[0].verdict);
  }
});

test('a loop that ends in a step without a position keeps its vector body', () => {
  const cwd = built('gcc -O3 -g -c a.c -fopt-info-vec=vec.txt', { 'a.c': STEP_AS_LATCH });
  expect(readFileSync(join(cwd, 'vec.txt'), 'utf8')).toMatch(/a\.c:9:\d+: optimized: loop vectorized/);
  const loops = optlensJson(['findings', 'a.o', '--all'], { cwd }).findings.filter(({ topic }) => topic === 'loop');
  expect(loops.map(({ line, verdict }) => `${line} ${verdict}`).sort()).toEqual(['3 outer', '6 vectorized']);
});

test.each(['-O2', '-O3'])('an unrolled loop whose exits go round the loop outside it is unrolled, at %s', (level) => {
  const source = `int find(const char *p) {
  while (*p) {
    for (int k = 0; k < 3; k++)
      if (p[k] != "abc"[k]) goto next;
    return 1;
next:
    p++;
  }
  return 0;
}`;
  const cwd = built(`gcc ${level} -g -c a.c -fopt-info-loop=loop.txt`, { 'a.c': source });
  expect(readFileSync(join(cwd, 'loop.txt'), 'utf8')).toMatch(/a\.c:3:.*completely unrolled/);
  const loops = optlensJson(['findings', 'a.o', '--all'], { cwd }).findings.filter(({ topic }) => topic === 'loop');
  expect(loops.map(({ line, verdict }) => `${line} ${verdict}`).sort()).toEqual(['2 not-vectorized', '3 unrolled']);
});
