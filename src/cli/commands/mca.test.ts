import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { compileToAssembly, ITERATORS, KERNELS } from '../../../test/support/assembly.ts';
import { build } from '../../../test/support/capture.ts';
import { scratch } from '../../../test/support/files.ts';
import { optlens, optlensJson, optlensOutput, output } from '../../../test/support/run.ts';

const regionsOf = (cwd, ...args) => JSON.parse(optlensOutput(['mca', '--format', 'json', ...args], { cwd })).regions;
const fromText = (text, ...args) => regionsOf(scratch({ 'x.s': text }), 'x.s', '--cpu', 'skylake', ...args);
const loop = (name, ...body) =>
  `.globl ${name}\n${name}:\n.L${name}:\n${body.join('\n')}\ndecl %edi\njne .L${name}\nret\n`;

describe.each([
  ['clang-22', [], ['-mcpu=skylake']],
  ['clang-19', ['-masm=intel'], ['-mcpu=znver3', '-x86-asm-syntax=intel']],
  ['gcc', ['-mavx2'], ['-mcpu=haswell']],
  ['gcc', ['-masm=intel'], ['-mcpu=skylake', '-x86-asm-syntax=intel']],
  ['clang-22', ['--target=aarch64-linux-gnu'], ['-mcpu=neoverse-v2', '-mtriple=aarch64']],
  ['clang-22', ['--target=arm64-apple-macos'], ['-mcpu=apple-a14', '-mtriple=aarch64']],
])('%s %j', (compiler, flags, mcaFlags) => {
  test("every figure equals llvm-mca's own on the same instructions", () => {
    const { folder } = compileToAssembly(compiler, 'k.c', KERNELS, flags);
    const regions = regionsOf(folder, 'out.s', '--all', '--cpu', mcaFlags[0].slice('-mcpu='.length));
    expect(new Set(regions.map((region) => region.function))).toEqual(new Set(['scale', 'sum', 'nest']));
    for (const region of regions) {
      const report = output('llvm-mca-22', mcaFlags, { input: `${region.assembly.join('\n')}\n` });
      const figure = (name) => Number(new RegExp(`^${name}: +(\\S+)`, 'm').exec(report)[1]);
      expect([region.cyclesPerIteration, region.uops]).toEqual([
        figure('Total Cycles') / 100,
        figure('Total uOps') / 100,
      ]);
      expect(region.ipc).toBeCloseTo(figure('IPC'), 1.9);
    }
    expect(regions.find((region) => region.function === 'scale')).toMatchObject({
      role: 'vector',
      file: 'k.c',
      elementsPerIteration: expect.any(Number),
    });
    expect(regions.find((region) => region.function === 'nest')).toMatchObject({
      modelApplies: false,
      sumsPaths: true,
    });
  });
});

describe('with remarks', () => {
  let folder = '';
  beforeAll(() => {
    ({ folder } = compileToAssembly('clang-22', 'k.c', KERNELS));
  });
  const select = (...args) => regionsOf(folder, 'out.s', 'out.opt.yaml', '--cpu', 'skylake', ...args);

  test('a vector body and its remainder share their finding', () => {
    const { id } = optlensJson(['findings', 'out.s', 'out.opt.yaml', '--all'], { cwd: folder }).findings.find(
      ({ verdict }) => verdict === 'vectorized',
    );
    const [body, remainder] = select('--function', 'scale');
    const finding = { id, verdict: 'vectorized' };
    expect(body).toMatchObject({
      role: 'vector',
      line: 3,
      finding,
      elementsPerIteration: 8,
      cyclesPerElement: body.cyclesPerIteration / 8,
    });
    expect(remainder).toMatchObject({ role: 'remainder', line: 3, finding, elementsPerIteration: 1 });
  });

  test('a line of the body selects its loop, and a float sum waits for its addition', () => {
    const [region, ...others] = select('--at', 'k.c:15');
    expect([region.line, region.bottleneck, others]).toEqual([14, 'a dependency chain through addss', []]);
    expect(region.criticalChain.map((i) => region.assembly[i].split(' ')[0])).toEqual(['addss']);
    expect(select('--file', 'other.c')).toEqual([]);
  });

  test("the shared selection flags test a loop's finding", () => {
    const functions = (...args) => [...new Set(select(...args).map((region) => region.function))];
    expect(functions('--kind', 'passed', '--pass', 'loop-vectorize')).toEqual(['scale']);
    expect(functions('--name', 'CantReorderFPOps')).toEqual(['sum']);
    expect(functions('--exclude-name', 'CantReorderFPOps').sort()).toEqual(['nest', 'scale']);
    expect(functions('--min-hotness', '1')).toEqual([]);
  });

  test('CSV says in words where the model does not apply', () => {
    const csv = optlensOutput(['mca', 'out.s', '--cpu', 'skylake', '--format', 'csv'], { cwd: folder });
    expect(csv).toMatch(/,modelApplies,sumsPaths,warnings\n/);
    expect(csv).toMatch(/,scale,.*,true,false,\n/);
    expect(csv).toMatch(/,nest,.*,false,true,"?The model does not apply/);
  });

  test('several CPUs stand side by side, and a cut is announced', () => {
    const { stdout, stderr } = optlens(['mca', 'out.s', '--cpu', 'skylake', '--cpu', 'znver4', '--top', '1'], {
      cwd: folder,
    });
    expect(stdout).toMatch(
      /^ +Part .* skylake .* znver4 .*\nk\.c:3 in scale\n +vector body ×8( +[\d.]+ +[\d.]+ +\w+){2}$/m,
    );
    expect(stderr).toContain('Not simulated: 2 more machine loops');
  });

  test.each([
    [['--cpu', 'z80'], /has no model of z80/],
    [['--llvm-mca', 'no-such-mca'], /cannot find no-such-mca/],
    [['--', '--no-such-option'], /failed: .*no-such-option/],
  ])('%j is an error', (args, message) => {
    expect(optlens(['mca', 'out.s', ...args], { cwd: folder })).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(message),
    });
  });

  test('without llvm-mca it says what to install', () => {
    expect(optlens(['mca', 'out.s'], { cwd: folder, env: { PATH: scratch() } })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Install LLVM'),
    });
  });
});

test("Rust loops stand on the user's lines", () => {
  const { folder } = compileToAssembly('rustc', 'k.rs', ITERATORS);
  expect(regionsOf(folder, 'out.s').map(({ file, line, role }) => `${file}:${line} ${role}`)).toEqual([
    'k.rs:4 vector',
    'k.rs:4 remainder',
    'k.rs:11 scalar',
  ]);
});

function captured(CC, source, ...flags) {
  const folder = scratch({ 'k.c': source });
  build(folder, ['k.c', '--', '-O3', ...flags], { CC });
  return folder;
}

test('a loop that was left scalar is no vector body, whatever registers it uses', () => {
  const source = `double total(const unsigned long *a, long n) {
  double s = 0;
  for (long i = 0; i < n; i++) s += a[i];
  return s;
}`;
  const [main] = regionsOf(captured('clang-22', source));
  expect(main.assembly.join()).toContain('subpd');
  expect(main).toMatchObject({ role: 'scalar', finding: { verdict: 'not-vectorized' } });
});

test('a loop that only moves a structure is no vector body', () => {
  const source = `struct entry { long key, value; };
void sift(struct entry *e, long i, long key) { for (; e[i - 1].key > key; i--) e[i] = e[i - 1]; }`;
  const [region] = regionsOf(captured('clang-22', source));
  expect([region.role, region.assembly.join()]).toEqual(['scalar', expect.stringContaining('xmm')]);
});

test.each(['znver4', 'skylake'])('a chain through an addition from memory is the limit on %s', (cpu) => {
  const text = loop(
    'f',
    'addl (%rdx,%rsi,4), %eax',
    'leal (%rax,%rax,2), %eax',
    'imull %eax, %eax',
    'addl 4(%rdx,%rsi,4), %eax',
    'leal (%rax,%rax,2), %eax',
  );
  expect(regionsOf(scratch({ 'x.s': text }), 'x.s', '--cpu', cpu)).toMatchObject([{ limit: 'dependency' }]);
});

test('for another architecture, the CPU is one that has the instructions', () => {
  const source =
    'void avg(unsigned char *restrict a, unsigned char *b, long n) { for (long i = 0; i < n; i++) a[i] = (a[i] + b[i] + 1) >> 1; }';
  const { folder } = compileToAssembly('clang-22', 'k.c', source, [
    '--target=aarch64-linux-gnu',
    '-march=armv9-a+i8mm',
  ]);
  const regions = regionsOf(folder, 'out.s', ...(process.arch === 'arm64' ? ['--cpu', 'neoverse-v2'] : []));
  expect(regions[0]).toMatchObject({ role: 'vector', cpu: 'neoverse-v2', modelApplies: true });
});

test.each(['clang-22', 'gcc'])('a binary from %s gives the figures of its assembly', (compiler) => {
  const { folder } = compileToAssembly(compiler, 'k.c', KERNELS, ['-fPIC']);
  output(compiler, ['-shared', 'out.s', '-o', 'k.so'], { cwd: folder });
  const figures = (input) =>
    regionsOf(folder, input, '--cpu', 'skylake', '--function', 'scale|sum').map(
      ({ line, role, elementsPerIteration, cyclesPerIteration }) => [
        line,
        role,
        elementsPerIteration,
        cyclesPerIteration,
      ],
    );
  expect(figures('k.so')).toEqual(figures('out.s'));
  expect(figures('k.so').map(([, role]) => role)).toContain('vector');
});

test("GCC's loops find their findings, and have a width unless they may be unrolled", () => {
  const source = `unsigned hash(const unsigned *a, long from, long to) {
  unsigned h = 0;
  for (long i = from;
       i < to; i++)
    h = h * 31 + a[i];
  return h;
}
long total(const long *a, long from) {
  long s = 0;
  for (long i = from; i < 1000; i++) {
    s += a[i];
  }
  return s;
}`;
  const hashOf = (regions) => regions.find((region) => region.function === 'hash');
  const regions = regionsOf(captured('gcc', source));
  expect(hashOf(regions)).toMatchObject({ line: 3, finding: { verdict: 'not-vectorized' }, elementsPerIteration: 1 });
  expect(regions.find(({ role }) => role === 'vector')).toMatchObject({ line: 10, finding: { verdict: 'vectorized' } });
  expect(hashOf(regionsOf(captured('gcc', source, '-funroll-loops'))).elementsPerIteration).toBeNull();
});

test("GCC's vector body is not taken for the loop before it", () => {
  const source = `void opaque(void);
void both(int *a, int *b, int n) {
  for (int i = 0; i < n; i++) {
    a[i] += 3; opaque();
  }
  for (int i = 0; i < n; i++) {
    b[i] ^= b[i] >> 2;
  }
}`;
  expect(regionsOf(captured('gcc', source)).map(({ line, role }) => `${line} ${role}`)).toEqual([
    '6 vector',
    '3 scalar',
  ]);
});

test('a Rust loop has its width although its remarks stand on a line of its body', () => {
  const source = `#[no_mangle]
pub fn widen(from: &[u8], to: &mut [u16], n: usize) {
    for i in 0..n {
        let level = u16::from(from[i]);
        to[i] = level * level;
    }
}`;
  const cwd = scratch({ 'k.rs': source });
  build(cwd, ['k.rs', '--', '--crate-type=lib']);
  const remarks = optlensOutput(['remarks', '--name', '^Vectorized$'], { cwd });
  const [, lanes, times] = /^k\.rs:4:.*width: (\d+), interleaved count: (\d+)/.exec(remarks);
  expect(regionsOf(cwd)).toMatchObject([
    { line: 3, role: 'vector', elementsPerIteration: lanes * times },
    { line: 3, role: 'remainder', elementsPerIteration: 1 },
  ]);
});

test('the remainder of an unrolled loop tells its elements when its remark is missing', () => {
  const source = 'void **last(void **p, long n) { while (n--) p = *p; return p; }';
  const { folder } = compileToAssembly('clang-22', 'k.c', source, ['-foptimization-record-passes=loop-vectorize']);
  expect(regionsOf(folder, '.')).toMatchObject([
    { role: 'scalar', elementsPerIteration: 8 },
    { role: 'remainder', elementsPerIteration: 1 },
  ]);
});

test("twin uses of a library's loop have a width where their remarks agree", () => {
  const source = `#[no_mangle]
pub fn brightest(a: &[(u8, u64)], b: &[(u8, u64)]) -> (Option<u8>, Option<u8>) {
    let first = a.iter().map(|pair| pair.0).max();
    (first, b.iter().map(|pair| pair.0).max())
}`;
  const cwd = scratch({ 'k.rs': source });
  build(cwd, ['k.rs', '--', '--crate-type=lib']);
  const remarks = optlensOutput(['remarks', '--name', '^Vectorized$'], { cwd });
  const [, lanes, times] = /width: (\d+), interleaved count: (\d+).* or k\.rs/.exec(remarks);
  const bodies = regionsOf(cwd).filter(({ role }) => role === 'vector');
  expect(bodies.map((body) => body.elementsPerIteration)).toEqual([lanes * times, lanes * times]);
});

test('text lists the like copies of an inlined loop once, and JSON all of them', () => {
  const source = `static inline float sum(const float *a, long n) {
  float s = 0;
#pragma nounroll
  for (long i = 0; i < n; i++) s += a[i];
  return s;
}
${['f', 'g', 'h'].map((name, i) => `float ${name}(const float *a, long n) { return sum(a, n) * ${i + 2}; }`).join('\n')}`;
  const cwd = captured('clang-22', source);
  const text = optlensOutput(['mca', '--at', 'k.c:4'], { cwd });
  expect(text).toContain('k.c:4 in f, and the same in 2 other functions\n');
  expect(text.match(/^Line +Instruction/gm)).toHaveLength(1);
  expect(regionsOf(cwd)).toHaveLength(3);
});

test('a loop with one path ranks before one with branches', () => {
  const text = loop('forks', 'testl %eax, %eax', 'je .Lskip', 'incl (%rsi)', '.Lskip:') + loop('plain', 'incl %eax');
  expect(fromText(text).map((region) => region.function)).toEqual(['plain', 'forks']);
});

test('names the limit', () => {
  const text =
    loop('port', 'vdivps (%rsi), %ymm1, %ymm0') +
    loop('chain', 'movq 8(%rax), %rax', 'addq %rax, %rbx') +
    loop('width', ...Array(30).fill('nop'));
  const bottlenecks = Object.fromEntries(fromText(text).map((region) => [region.function, region.bottleneck]));
  expect(bottlenecks).toEqual({
    port: 'port SKLFPDivider, busy with vdivps',
    chain: 'a dependency chain through movq',
    width: 'dispatch width: 32 µops, 6 a cycle',
  });
});

test("Mach-O's local symbols need no definition", () => {
  const text = `.section __TEXT,__text\n_f:\nLBB0_1:\naddps LCPI0_0(%rip), %xmm0\njne LBB0_1\nretq\n`;
  expect(fromText(text)).toMatchObject([{ function: 'f', modelApplies: true }]);
});

test('an SVE loop is the vector body beside its NEON remainder, on a CPU that has SVE', () => {
  const source = 'void add(float *restrict a, float *b, int n) {\n  for (int i = 0; i < n; i++) a[i] += 2 * b[i];\n}\n';
  const { folder } = compileToAssembly('clang-22', 'k.c', source, ['--target=aarch64-linux-gnu', '-mcpu=neoverse-v1']);
  const regions = regionsOf(folder, 'out.s', ...(process.arch === 'arm64' ? ['--cpu', 'neoverse-v1'] : []));
  expect(regions.map(({ role }) => role)).toEqual(['vector', 'vector-remainder', 'remainder']);
  expect(regions[0]).toMatchObject({ cpu: 'neoverse-v1', modelApplies: true, elementsPerIteration: null });
});

test('gives no width where lanes widen or arrays have gaps', () => {
  const text =
    loop('plain', 'movups (%rsi,%rax,4), %xmm0', 'addps %xmm0, %xmm1', 'addq $4, %rax') +
    loop('widens', 'pmovzxbd (%rsi), %xmm0', 'paddd %xmm0, %xmm1', 'addq $4, %rsi') +
    loop('gaps', 'movups (%rsi), %xmm0', 'addps %xmm0, %xmm1', 'addq $64, %rsi');
  expect(Object.fromEntries(fromText(text).map((region) => [region.function, region.elementsPerIteration]))).toEqual({
    plain: 4,
    widens: null,
    gaps: null,
  });
});

test.each(['llvm-mca-22', 'llvm-mca-14'])('%s: a bad region costs the others nothing', (program) => {
  const text =
    loop('a', 'lock', 'incl (%rax)', 'rep;movsb') +
    loop('b', 'frob %eax') +
    loop('c', 'vaddps %zmm0, %zmm1, %zmm2') +
    loop('d', 'incl %eax');
  const regions = regionsOf(scratch({ 'x.s': text }), 'x.s', '--cpu', 'btver2', '--llvm-mca', program);
  expect(regions.sort((a, b) => a.function.localeCompare(b.function))).toMatchObject([
    { modelApplies: true, assembly: ['lock incl (%rax)', 'rep movsb', 'decl %edi', 'jne .La'] },
    { cyclesPerIteration: null, warnings: [expect.stringContaining('rejects `frob %eax`')] },
    { cyclesPerIteration: null, warnings: [expect.stringContaining('lacks `vaddps')] },
    { modelApplies: true, warnings: [] },
  ]);
});

test('passes arguments on, and takes the newest llvm-mca', () => {
  const text = loop('f', 'addl $1, (%rax)');
  expect(fromText(text, '--', '-noalias=false')[0].cyclesPerIteration).toBeGreaterThan(
    4 * fromText(text)[0].cyclesPerIteration,
  );
  const tools = scratch();
  const path = (name) => output('which', [name]).trim();
  symlinkSync(path('llvm-mca-14'), join(tools, 'llvm-mca-14'));
  symlinkSync(path('llvm-mca-22'), join(tools, 'llvm-mca'));
  expect(
    optlensOutput(['mca', 'x.s', '--cpu', 'znver4'], { cwd: scratch({ 'x.s': text }), env: { PATH: tools } }),
  ).toContain('on znver4');
});

describe('markers', () => {
  const SOURCE = `#define MARK(text) __asm__ volatile("# LLVM-MCA-" text ::: "memory")
static inline void bump(int *p) { MARK("BEGIN bump"); *p += 3; MARK("END"); }
void copies(int *p, int *q) { bump(p); bump(q); }
void empty(void) { MARK("BEGIN empty"); MARK("END empty"); }
void open(int *p) { MARK("BEGIN open"); *p = 1; }
void stray(void) { MARK("END stray"); }
void inside(float *a, int n) {
#pragma nounroll
  for (int i = 0; i < n; i++) { MARK("BEGIN inside"); a[i] *= 2; MARK("END"); }
}
void around(float *a, int n) { MARK("BEGIN around"); for (int i = 0; i < n; i++) a[i] *= 2; MARK("END"); }
`;

  test.each([
    ['clang-22', []],
    ['clang-22', ['--target=arm64-apple-macos']],
    ['gcc', ['-O2']],
  ])('%s %j: copies are numbered, and doubtful regions draw warnings', (compiler, flags) => {
    const regions = regionsOf(compileToAssembly(compiler, 'm.c', SOURCE, flags).folder, 'out.s').filter(
      ({ role }) => role === 'marked',
    );
    const warnings = Object.fromEntries(regions.map(({ name, warnings }) => [name, warnings.join()]));
    expect(warnings).toEqual({
      'bump #1': '',
      'bump #2': '',
      empty: expect.stringContaining('empty'),
      open: expect.stringContaining('no end marker'),
      stray: expect.stringContaining('no begin marker'),
      inside: expect.stringMatching(/^Markers inside a loop/),
      around: expect.stringMatching(/^The region holds a loop/),
    });
    expect(regions[0]).toMatchObject({ file: 'm.c', line: 2, function: 'copies', modelApplies: true });
  });

  test('a region needs no function around it', () => {
    const cwd = scratch({ 'x.s': '# LLVM-MCA-BEGIN x\naddq %rax, %rbx\n# LLVM-MCA-END\n' });
    expect(optlensOutput(['mca', 'x.s'], { cwd })).toMatch(/^outside any function\n +region x +\d/m);
  });

  test('an MC Ruler folder gives its regions, on the CPU of its flags', () => {
    const assembly = readFileSync(compileToAssembly('clang-22', 'm.c', SOURCE).assembly);
    const cwd = scratch({
      'build/mc_ruler/app/src/m.s': assembly,
      'build/mc_ruler/app/src/m.flags': '-mcpu\nbtver2\n-o=out.txt\n',
      'build/other.s': loop('other'),
    });
    const regions = regionsOf(cwd, 'build', '--all');
    expect(regions[0]).toMatchObject({ name: 'bump #1', cpu: 'btver2', cpuSource: 'build' });
    expect(regions.map((region) => region.function)).not.toContain('other');
  });
});
