import { join } from 'node:path';
import { load } from '../../src/load/load.ts';
import { scratch } from './files.ts';
import { output } from './run.ts';

/** It needs no headers, so that it compiles for any target. */
export const PROGRAM = `int ext(int); void die(void) __attribute__((noreturn, cold)); void note(int) __attribute__((cold));
int (*hook)(int) = ext;
static inline int square(int x) { return x * x; }
static inline int norm(const int *p) { return square(p[0]) + square(p[1]); }
int sum(const int *a, int n) {
  int s = 0;
  for (int i = 0; i < n; i++) s += norm(a + 2 * i);
  return s;
}
int interpret(const unsigned char *p, int n) {
  int s = 0;
  for (int i = 0; i < n; i++) {
    switch (p[i]) {
      case 0: s += 3; break;
      case 1: s *= 5; break;
      case 2: s -= ext(s); break;
      case 3: s ^= 77; break;
      case 4: for (int j = 0; j < s; j++) ext(j); break;
      case 5: s /= 3; break;
      case 6: s = ~s; break;
      case 7: s += p[s]; break;
      case 8:
        switch (p[i + 1]) {
          case 0: s += ext(1); break; case 1: s *= ext(2); break; case 2: s ^= n; break; case 3: s >>= 2; break;
          case 4: s -= n; break; case 5: s *= n; break; case 6: s %= 7; break; case 7: s &= n; break;
          case 8: s |= 9; break; case 9: s = -s; break; case 10: s <<= n; break; case 11: s /= n; break;
        }
        break;
      case 9: s *= s; break;
      case 10: s |= n; break;
      case 11: die();
      case 12: note(s); s++; break;
    }
  }
  return s;
}
int threaded(const unsigned char *p) {
  static const void *const steps[] = {&&add, &&call, &&stop};
  int s = 0;
  goto *steps[*p++];
add: s += 7; goto *steps[*p++];
call: s = ext(s); goto *steps[*p++];
stop: return s;
}
int tail(int x) { return ext(x + 1); }
int hooked(int x) { return hook(x) + 1; }
int dispatch(int (**table)(int), int i) { return table[i](i); }
int counted(int *p, int n) { return __atomic_fetch_add(p, n, __ATOMIC_SEQ_CST); }
__attribute__((noinline)) static int local(int x) { return ext(x) * 3; }
int outer(int x) { return local(x) + local(x + 1); }
`;

/** What `PROGRAM` leaves to others, and a `main`. */
export const RUNTIME = `int ext(int x) { return x + 1; } void die(void) { __builtin_trap(); } void note(int x) {}
int main(void) { return 0; }
`;

/** Runs shell commands in a new folder that holds `p.c`, `rt.c` and `files`, and returns the folder. */
export function built(commands, files = {}) {
  const folder = scratch({ 'p.c': PROGRAM, 'rt.c': RUNTIME, ...files });
  output('sh', ['-ec', commands], { cwd: folder });
  return folder;
}

export async function loadImage(folder, name, options = {}) {
  const build = await load([join(folder, name)], { sourceDirs: [folder], syntax: false, ...options });
  return { build, image: build.code.files[0], pools: build.remarks.pools };
}
