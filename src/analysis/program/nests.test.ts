// Compilers thread, unswitch and version a nest until its machine loops no longer nest as its statements do.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { built } from '../../../test/support/binaries.ts';
import { build } from '../../../test/support/capture.ts';
import { optlensJson } from '../../../test/support/run.ts';

const loopsOf = (cwd, input) =>
  optlensJson(['findings', input, '--all'], { cwd }).findings.filter(({ topic }) => topic === 'loop');

const OUTER = {
  endless: ['for (;;) {', 'if (!more()) break; }'],
  tested: ['while (more()) {', '}'],
  counted: ['for (int k = 0; k < m; k++) {', '}'],
};

const EACH = 'for (int i = 0; i < n; i++)';
const INNER = {
  sum: [EACH, 's += a[i];'],
  overlapping: [EACH, 'a[i] = b[i] * 3 + s;'],
  fill: [EACH, 'a[i] = 4098;'],
  fixedFill: ['for (int i = 0; i < 4096; i++)', 'a[i] = 4098;'],
  count: [EACH, 'if (a[i] != 7) s++;'],
  chain: [EACH, 's = s * 31 + (s >> 3) + a[i];'],
  call: [EACH, 'use(a[i]);'],
  uncounted: ['do {', 'use(a[0]);', '} while (other());'],
  // One case of each of these can be vectorized, and the other cannot.
  eitherCall: [EACH, 'if (m & 1) use(i); else a[i] += 9;'],
  eitherDivision: [EACH, 'a[i] = m & 1 ? a[i] / m : a[i] + 9;'],
};

/** What stands before and after the inner loop. The call keeps the outer one from being vectorized or removed. */
const PLACES = {
  first: [[], ['use(s);']],
  last: [['use(s);'], []],
  guarded: [['if (other()) {'], ['}', 'use(s);']],
  advancing: [[], ['use(s), b += n;']],
};

const lines = ['int more(void), other(void); void use(int);'];
const nests = [];
for (const [outer, [opening, closing]] of Object.entries(OUTER)) {
  for (const [inner, body] of Object.entries(INNER)) {
    for (const [place, [before, after]] of Object.entries(PLACES)) {
      const name = `${outer}_${inner}_${place}`;
      // The number keeps GCC from folding two functions into one.
      lines.push(`int ${name}(int *a, const int *b, int n, int m) {`, `int s = 0; use(${nests.length});`);
      const outerLine = lines.push(opening);
      const innerLine = lines.push(...before) + 1;
      nests.push({ name, outerLine, innerLines: body.map((_, i) => innerLine + i) });
      lines.push(...body, ...after, closing, 'return s; }');
    }
  }
}

test.each([
  'gcc -O3',
  'gcc -O3 -march=x86-64-v3',
  'gcc -Os',
  'aarch64-linux-gnu-gcc -O3',
  'clang-22 -O2',
  'clang-22 -O3 -march=x86-64-v3',
])('after %s, each loop of a nest has the verdict that the compiler reports', (compile) => {
  const [compiler, ...flags] = compile.split(' ');
  const reporting = compiler.includes('gcc') ? '-fopt-info-vec' : '-Rpass=loop-vectorize';
  const cwd = built(`${compile} -g -c a.c ${reporting} 2> said.txt`, { 'a.c': `${lines.join('\n')}\n` });
  const said = readFileSync(join(cwd, 'said.txt'), 'utf8').matchAll(/a\.c:(\d+):.*(loop vectorized|vectorized loop)/g);
  const vectorized = new Set(Array.from(said, ([, line]) => Number(line)));
  expect(vectorized.size > 0).toBe(!flags.includes('-Os'));

  const expected = nests.map(({ name, innerLines }) => {
    const success = name.includes('either') ? 'partly-vectorized' : 'vectorized';
    return `${name}: outer, ${innerLines.some((line) => vectorized.has(line)) ? success : 'not-vectorized'}`;
  });
  build(cwd, ['a.c', '--', ...flags], { CC: compiler });
  for (const input of ['a.o', '.optlens']) {
    const loops = loopsOf(cwd, input);
    const at = (wanted) => loops.filter(({ line }) => line === wanted).map(({ verdict }) => verdict);
    const found = nests.map(({ name, outerLine, innerLines }) => `${name}: ${at(outerLine)}, ${at(innerLines[0])}`);
    expect(found, input).toEqual(expected);
    expect(loops, input).toHaveLength(2 * nests.length);
  }
});

test.each([
  'gcc -Ofast',
  'gcc -O3 -march=x86-64-v4',
  'aarch64-linux-gnu-gcc -Ofast',
  'clang-22 -O3',
  'clang-22 -O3 -ffast-math -march=x86-64-v3',
])('after %s, the fallback for arrays that overlap is no copy, though it computes otherwise', (compile) => {
  const bodies = [
    ['float', 'a[i] / b[i]'],
    ['short', '(a[i] * b[i]) >> 16'],
    ['unsigned char', '(a[i] + b[i] + 1) >> 1'],
    ['int', 'b[i] / 7'],
    ['int', 'b[i] % 10'],
    ['int', 'b[i] + i'],
  ];
  const functions = ['1024', '1001', 'n'].flatMap((count) =>
    bodies.map(
      ([type, value]) => `(${type} *a, ${type} *b, int n) { for (int i = 0; i < ${count}; i++) a[i] = ${value}; }`,
    ),
  );
  const cwd = built(`${compile} -g -c a.c`, { 'a.c': functions.map((text, i) => `void f${i}${text}\n`).join('') });
  const loops = loopsOf(cwd, 'a.o');
  expect(loops.map(({ verdict }) => verdict)).toEqual(functions.map(() => 'vectorized'));
});

test.each(['gcc -O3', 'gcc -O3 -march=x86-64-v4', 'aarch64-linux-gnu-gcc -O3'])(
  'after %s, the scalar version of a nest whose arrays cannot overlap is a copy',
  (compile) => {
    const bodies = ['a[i + 1] = (k ? a[i] : b[i]) * 3 + r;', 'a[k ? b[i] & 255 : i] += b[i] * 3 + r;'];
    const functions = bodies.map(
      (body, i) => `void f${i}(int *restrict a, int *restrict b, int n, int k) {
  for (int r = 0; r < n; r++)
    for (int i = 0; i < 1024; i++) ${body}
}
`,
    );
    const cwd = built(`${compile} -g -c a.c`, { 'a.c': functions.join('') });
    build(cwd, ['a.c', '--', ...compile.split(' ').slice(1)], { CC: compile.split(' ')[0] });
    for (const input of ['a.o', '.optlens']) {
      const inner = loopsOf(cwd, input).filter(({ line }) => line % 4 === 3);
      expect(
        inner.map(({ verdict }) => verdict),
        input,
      ).toEqual(bodies.map(() => 'partly-vectorized'));
    }
  },
);

test('a nest that is unswitched, and tests for overlap in each case, has one finding for each statement', () => {
  const source = `void rows(float *to, float *from, int height, int width, int doubles) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      if (doubles) to[y * width + x] = from[x] * 2;
      else to[y * width + x] = from[x] + 1;
    }
}
`;
  for (const compile of ['gcc -O3', 'aarch64-linux-gnu-gcc -O3 -ffast-math -march=armv8-a+sve']) {
    const cwd = built(`${compile} -g -c a.c`, { 'a.c': source });
    const loops = loopsOf(cwd, 'a.o');
    expect(loops.map(({ line, verdict }) => `${line} ${verdict}`).sort(), compile).toEqual(['2 outer', '3 vectorized']);
  }
});
