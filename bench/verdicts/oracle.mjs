// Decides whether a loop works in lanes by running it: with counters added to its assembly, once as it is built and
// once without the vectorizers. It shares no code with optlens.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isFloat, TYPES } from './generate.mjs';

const ELEMENTS = 1024;

/** The instructions that do an operation for one element, where counting and addressing cannot be mistaken for it. */
const SCALAR_FORMS = {
  multiply: /^(imul|mul[bwlq]?\s|v?muls[sd]|v?fn?madd\d+s[sd])|^(f?mul|f?madd|[su]mull|[su]maddl)\s+[wxsd]\d/,
  divide: /^(i?div[bwlq]?\s|v?divs[sd])|^[suf]div\s+[wxsd]\d/,
  sqrt: /^v?sqrts[sd]|^fsqrt\s+[sd]\d/,
  floor: /^v?(rounds|rndscales)[sd]|^v?cvtts[sd]2si|^frintm\s+[sd]\d|^(callq?|bl)\s/,
  popcount: /^popcnt|^(callq?|bl)\s|^cnt\s+v\d+\.8b/,
  convert: /^v?cvtt?(s[sd]2u?si|u?si2s[sd])|^(fcvtz[su]|[su]cvtf)\s+[wxsd]\d/,
  call: /^(callq?|bl)\s/,
};

const PACKED_ARITHMETIC =
  /^v?(p(add|sub|mul|madd|min|max|cmp|s[lr][la][vwdq](?!q)|xor|and|or|abs|sad|opcnt|ternlog|gather)|gather|(add|sub|mul|div|min|max|sqrt|round|rndscale|cmp\w*|xor|fn?madd\d+)p[sd]|cvt\w*p[sd])|^(?!mov|dup|ins|zip|uzp|trn|ext|rev|tbl|ld|st|[su]shll|xtn)\w+\s+[vz]\d+\.\d*[bhsd],/;

/** A copy has no arithmetic, so there it is whole vectors that are loaded. */
const PACKED_LOAD = /^v?(mov([au]p[sd]|dq[au]\d*)|p?(perm|shuf|unpck)\w+)\s.*\(.*\),|^(ldu?r|ldp)\s+q|^ld[234]\s/;
const SCALABLE_LOAD = /^ld\w+\s+(\{ ?)?z\d/;

const addTo = {
  x86: (counter, count) =>
    `movq %r11, saved(%rip); movq ${counter}(%rip), %r11; leaq ${count}(%r11), %r11; movq %r11, ${counter}(%rip); movq saved(%rip), %r11`,
  aarch64: (counter, count) =>
    `stp x16, x17, [sp, #-16]!; adrp x16, ${counter}; ldr x17, [x16, :lo12:${counter}]; add x17, x17, #${count}; str x17, [x16, :lo12:${counter}]; ldp x16, x17, [sp], #16`,
};

/** Before each label and each jump, adds up the instructions since the last. The flags are left alone. */
function withCounters(assembly, loops, architecture) {
  let [scalarForm, isCopy] = [null, false];
  let pending = { executed: 0, scalar: 0, packed: 0 };
  const lines = [];
  for (const line of assembly.split('\n')) {
    const text = line.trim();
    const kernel = /^k(\d+):/.exec(line);
    if (kernel) {
      const { operation, stride } = loops[kernel[1]];
      [scalarForm, isCopy] = [SCALAR_FORMS[operation], operation === 'copy' && stride !== 'indexed'];
    }
    if (/^\s+[a-z]/.test(line)) {
      pending.executed++;
      pending.scalar += Number(scalarForm?.test(text) ?? false);
      pending.packed += Number(
        PACKED_ARITHMETIC.test(text) || (isCopy && PACKED_LOAD.test(text)) || SCALABLE_LOAD.test(text),
      );
    }
    if (
      /^[\w.$]+:|^(j\w+|ret|call|ud2|b\s|bl\s|b\.?(eq|ne|c[cs]|h[is]|l[oste]|g[te]|mi|pl|v[sc]|any|none|n?first|n?last)\s|[ct]bn?z)/.test(
        text,
      )
    ) {
      for (const [counter, count] of Object.entries(pending))
        if (count > 0) lines.push(addTo[architecture](counter, count));
      pending = { executed: 0, scalar: 0, packed: 0 };
    }
    lines.push(line);
  }
  return lines.join('\n');
}

/** Prints each loop's counts for `ELEMENTS` more elements, which leaves out what happens before and after the loop. */
const driver = (loops) => `#include <stdio.h>
long executed, scalar, packed, saved;
static long a[8 * ${ELEMENTS}], b[8 * ${ELEMENTS}], c[8 * ${ELEMENTS}];
static int at[8 * ${ELEMENTS}];
int opaque(void) { return 1; }
typedef void kernel(void *, void *, void *, int *, long, long);
static void count(kernel *run) {
  executed = scalar = packed = 0;
  run(a, b, c, at, ${ELEMENTS}, 1);
  executed = -executed, scalar = -scalar, packed = -packed;
  run(a, b, c, at, 2 * ${ELEMENTS}, 1);
  printf("%ld %ld %ld\\n", executed, scalar, packed);
}
#define FILL(T, name) static void name(void) { for (int i = 0; i < 8 * ${ELEMENTS}; i++) ((T *)a)[i] = 0, ((T *)b)[i] = 3 + i % 90, ((T *)c)[i] = 2 + i % 7, at[i] = i * 7 % ${ELEMENTS}; }
${Object.entries(TYPES)
  .map(([type, name]) => `FILL(${name}, fill_${type})`)
  .join('\n')}
kernel ${loops.map((_, i) => `k${i}`).join(', ')};
int main(void) {
${loops.map(({ type }, i) => `  fill_${type}(); count(k${i});`).join('\n')}
}
`;

const WITHOUT_VECTORIZERS = {
  clang: ['-fno-vectorize', '-fno-slp-vectorize'],
  gcc: ['-fno-tree-vectorize'],
  rustc: ['-Cno-vectorize-loops', '-Cno-vectorize-slp'],
};

function countsOf(folder, file, loops, { compiler, family, flags, architecture }, extraFlags) {
  const run = (program, args) => execFileSync(program, args, { cwd: folder, encoding: 'utf8', stdio: 'pipe' });
  const toAssembly = family === 'rustc' ? ['-Copt-level=3', '--crate-type=lib', '--emit=asm'] : ['-S'];
  run(compiler, [...flags, ...extraFlags, ...toAssembly, file, '-o', 'plain.s']);
  writeFileSync(
    join(folder, 'counted.s'),
    withCounters(readFileSync(join(folder, 'plain.s'), 'utf8'), loops, architecture),
  );
  const isArm = architecture === 'aarch64';
  const linker = isArm ? 'aarch64-linux-gnu-gcc' : 'gcc';
  run(family === 'gcc' ? linker : 'clang-22', [
    ...(isArm && family !== 'gcc' ? ['--target=aarch64-linux-gnu', '-march=armv9-a'] : []),
    '-c',
    'counted.s',
  ]);
  // Rust's panic handlers are never reached.
  run(linker, ['-static', '-Wl,--unresolved-symbols=ignore-all', 'driver.c', 'counted.o', '-lm', '-o', 'counted']);
  const lines = (isArm ? run('qemu-aarch64', ['./counted']) : run('./counted', [])).trim().split('\n');
  return lines.map((line) => line.split(' ').map((count) => count / ELEMENTS));
}

/** For each loop, the verdict that it should get, and the instructions per element that say so. */
export function expectedVerdicts(folder, file, loops, setup) {
  writeFileSync(join(folder, 'driver.c'), driver(loops));
  const [built, plain] = [[], WITHOUT_VECTORIZERS[setup.family]].map((flags) =>
    countsOf(folder, file, loops, setup, flags),
  );
  return loops.map((loop, i) => {
    const [executed, scalar, packed] = built[i];
    const [unvectorized, , packedAnyway] = plain[i];
    const evidence = `${executed} instructions against ${unvectorized}, ${scalar} of the operation's scalar form, ${packed} packed`;
    if (executed === 0) return { verdict: 'replaced', evidence };
    const isInOrder = isFloat(loop.type) && loop.reduction === 'sum' && !setup.flags.includes('-ffast-math');
    // Lanes that save no instructions are still lanes, as where SSE2 builds a 64-bit product from three others. Beside
    // an operation that runs once for each element, packed instructions must be a good part of the loop.
    const isPacked = packed > 0 && (scalar < 0.9 || packed >= 0.3 * executed);
    const isInLanes = !isInOrder && isPacked && (unvectorized >= 1.5 * executed || packed !== packedAnyway);
    return { verdict: isInLanes ? 'vectorized' : 'not-vectorized', evidence };
  });
}
