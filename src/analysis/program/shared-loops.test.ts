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

test.each([
  ['shares its step with the loop around it', 'a.c', SHARED_STEP, 'not-vectorized'],
  ['ends in a copy from another line', 'a.c', COPY_AS_LATCH, 'not-vectorized'],
  ['has all its branches in a function that it calls', 'a.cpp', BRANCHES_IN_CALLEE, 'outer'],
])('a loop that %s is still a loop', (_, file, source, verdict) => {
  const marked = source.split('\n').findIndex((line) => line.endsWith('// stays')) + 1;
  for (const compile of ['gcc -O1', 'gcc -O2', 'gcc -O3', 'gcc -Os', 'clang-22 -O2']) {
    const cwd = built(`${compile} -g -c ${file}`, { [file]: source });
    const { findings } = optlensJson(['findings', 'a.o', '--all'], { cwd });
    const loop = findings.find(({ topic, line }) => topic === 'loop' && line === marked);
    // At -Os the library's search is not inlined, which leaves a plain loop.
    expect(compile === 'gcc -Os' ? [verdict, 'not-vectorized'] : [verdict], compile).toContain(loop.verdict);
  }
});
