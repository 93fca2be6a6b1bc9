import { expect, test } from 'vitest';
import { built, loadImage } from '../../../test/support/binaries.ts';
import { output } from '../../../test/support/run.ts';
import { intelSyntax } from './intel-syntax.ts';

const VECTORS = `#include <math.h>
#define LOOP(name, T, U, e) void name(T *restrict o, const U *restrict a, const int *x, int n) { for (int i = 0; i < n; i++) e; }
LOOP(a, float, double, o[i] = a[i] * 3) LOOP(b, double, int, o[i] += a[i]) LOOP(c, int, float, if (a[i] > 0) o[i] = a[x[i]])
LOOP(d, char, long, o[i] = a[i] >> 3) LOOP(e, long, short, o[i] *= a[i]) LOOP(f, float, float, o[i] = floorf(a[i]) + sqrtf(o[i]))
LOOP(g, long double, long double, o[i] = (o[i] - a[i]) / (a[i] - x[i] / o[1]))
int main(int n, char **v) { return sin(n) + pow(n, n) + expl(n); }
`;

/** What two correct spellings can differ in: sizes that the registers imply, the operands of string instructions. */
const comparable = (text) =>
  text
    .replace(/#.*|<.*/, '')
    .replace(/\s+/g, ' ')
    .replace(/^(rep\w* )?(movs|stos|lods|scas|cmps)[bwdq]? .*es:.*/, '$1$2')
    .trim();

test("glibc's and a vectorizer's instructions read as llvm-objdump prints them in Intel syntax", async () => {
  const folder = built('clang-22 -O3 -g -ffast-math -march=skylake-avx512 -static v.c -lm -o out', { 'v.c': VECTORS });
  const { image } = await loadImage(folder, 'out');
  const listing = output('llvm-objdump-22', ['-d', '--no-show-raw-insn', '--no-print-imm-hex', '-M', 'intel', 'out'], {
    cwd: folder,
  });
  const theirs = new Map(
    Array.from(listing.matchAll(/^ +([\da-f]+):\s+(.*)/gm), ([, at, text]) => [Number.parseInt(at, 16), text]),
  );
  const { instructions, addresses } = image;
  const differences = new Map();
  for (let at = 0; at < instructions.length; at++) {
    const expected = comparable(theirs.get(addresses[at]));
    // LLVM prints a lone prefix on a line of its own.
    if (/^(lock|rep|data16|notrack|addr32|cs)\b/.test(expected)) continue;
    const ours = intelSyntax(instructions.opcode(at), instructions.operands(at));
    const [a, b] = [comparable(ours), expected].map((text) =>
      text.replace(/\[rip.*?\]/, '[rip]').replace(/ (0x|\.L)[\da-f]+$/, ''),
    );
    if (a !== b) differences.set(instructions.opcode(at).mnemonic, `${instructions.text(at)} | ${a} | ${b}`);
  }
  expect(instructions.length).toBeGreaterThan(100_000);
  expect([...differences.values()]).toEqual([]);
});
