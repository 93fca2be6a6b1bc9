import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ALGORITHMS, compileToAssembly, ITERATORS, KERNELS } from '../../../test/support/assembly.ts';
import { output } from '../../../test/support/run.ts';
import { loopWork } from '../../analysis/machine/loop-work.ts';
import { MachineCode } from '../../model/machine-code.ts';
import { Pools } from '../../model/pools.ts';
import { readAssembly } from './reader.ts';

function read(text) {
  const [pools, code] = [new Pools(), new MachineCode()];
  const target = { pools, frames: code.frames, resolveFile: (name) => pools.internFile(name, name) };
  const file = readAssembly(Buffer.from(text), 'out.s', null, target);
  code.add(file);
  const place = (location) =>
    `${basename(pools.text(pools.pathAt(location)))}:${pools.lineAt(location)}:${pools.columnAt(location)}`;
  return {
    file,
    named: (name) => code.functionsNamed(pools.strings.intern(name))[0],
    callees: (machine) => machine.calls.map(({ target, isTail }) => pools.text(target) + (isTail ? ' (tail)' : '')),
    chainAt: (instruction) =>
      code.frames.chain(file.frames[instruction]).map((frame) => place(code.frames.location(frame))),
  };
}

const shapes = ({ file }) =>
  file.functions.map(({ loops }) =>
    loops.map(({ function: _, parent, ...shape }) => shape).sort((a, b) => a.header - b.header),
  );

const ARM = ['--target=aarch64-linux-gnu'];

describe.each([
  ['clang-22', [], 'x86-att'],
  ['clang-19', ['-masm=intel'], 'x86-intel'],
  ['clang-14', ['-gdwarf-4'], 'x86-att'],
  ['clang-22', ARM, 'aarch64'],
  ['clang-22', ['--target=arm64-apple-macos'], 'aarch64'],
  ['clang-19', ['--target=x86_64-apple-macos'], 'x86-att'],
  ['gcc', [], 'x86-att'],
  ['gcc', ['-masm=intel', '-fno-plt', '-g', '-dA', '-fverbose-asm'], 'x86-intel'],
])('%s %j', (compiler, flags, dialect) => {
  test('gives functions, calls, nested loops and inlined positions', () => {
    const { file, named, callees, chainAt } = read(
      readFileSync(compileToAssembly(compiler, 'k.c', KERNELS, flags).assembly),
    );
    expect(file.dialect).toBe(dialect);
    expect(file.functions).toHaveLength(3);
    expect(callees(named('scale'))).toEqual(expect.arrayContaining(['ext', 'ext (tail)']));
    expect(callees(named('nest'))).toEqual(['ext']);

    const vector = named('scale').loops.find((loop) => loopWork(loop).inLanes);
    expect(vector).toMatchObject({ isInner: true, depth: 1 });
    expect(chainAt(vector.latches[0]).join()).toMatch(/^k\.c:[34]:\d+,k\.c:8:3$/);

    const [outer, inner, ...others] = named('nest').loops;
    expect([outer.isInner, inner.parent, inner.depth, others]).toEqual([false, outer, 2, []]);
    expect(
      inner.blocks.some(({ start, end }) =>
        named('nest').calls.some(({ instruction }) => instruction >= start && instruction < end),
      ),
    ).toBe(true);
  });
});

test.each([
  ['clang-22', 'a.cpp', ALGORITHMS, []],
  ['clang-19', 'a.cpp', ALGORITHMS, ['-g', '-ffunction-sections']],
  ['clang-14', 'a.cpp', ALGORITHMS, ['-gdwarf-4']],
  ['clang-22', 'k.c', KERNELS, ARM],
  ['gcc', 'a.cpp', ALGORITHMS, []],
  ['gcc', 'a.cpp', ALGORITHMS, ['-g', '-gdwarf-4']],
  ['rustc', 'k.rs', ITERATORS, []],
])('every instruction has the inlined calls that llvm-symbolizer finds: %s %s %#', (compiler, name, source, flags) => {
  const { folder, assembly } = compileToAssembly(compiler, name, source, flags);
  const cwd = { cwd: folder };
  const linking = ['-shared', '-nostdlib', ...(compiler === 'gcc' ? [] : ['--ld-path=ld.lld-22'])];
  const target = flags.filter((flag) => flag.startsWith('--target'));
  output(compiler === 'gcc' ? 'gcc' : 'clang-22', [...target, ...linking, 'out.s', '-o', 'out.so'], cwd);
  const listing = output('llvm-objdump-22', ['-d', '-j.text', '--no-show-raw-insn', 'out.so'], cwd);
  const addresses = [...listing.matchAll(/^ +([\da-f]+):\s+(\w+)/gm)].filter(([, , word]) => !/^(nop|int3)/.test(word));
  const answers = output(
    'llvm-symbolizer-22',
    ['-e', 'out.so', '--basenames', '-f=none', ...addresses.map(([, at]) => `0x${at}`)],
    cwd,
  );
  const expected = answers
    .trim()
    .split('\n\n')
    .map((answer) => answer.split('\n').slice(1));

  const { file, chainAt } = read(readFileSync(assembly));
  expect(expected.flat().length).toBeGreaterThan(10);
  expect(Array.from(file.frames, (_, instruction) => chainAt(instruction).slice(1))).toEqual(expected);
});

test.each([
  ['k.c', KERNELS, []],
  ['k.c', KERNELS, ARM],
  ['k.c', KERNELS, ['-fno-pic']],
  ['k.c', KERNELS, ['--target=x86_64-apple-macos']],
  ['k.c', KERNELS, ['--target=arm64-apple-macos']],
  ['k.c', KERNELS, ['--target=riscv64-linux-gnu']],
  ['a.cpp', ALGORITHMS, []],
])("the branches give the loops that LLVM's comments name: %s %#", (name, source, flags) => {
  const text = readFileSync(compileToAssembly('clang-22', name, source, flags).assembly, 'utf8');
  const headers = text.matchAll(/^(\.?LBB\w+):.*\n?(?:\s+[#/;].*\n)*?.*Loop Header: Depth=(\d)/gm);
  const expected = Array.from(headers, ([, label, depth]) => `${label} ${depth}`);
  const found = read(text).file.functions.flatMap(({ loops }) => loops.map(({ label, depth }) => `${label} ${depth}`));
  expect(expected.length).toBeGreaterThan(3);
  expect(found.sort()).toEqual(expected.sort());
});

test.each([
  ['riscv64-linux-gnu', 'other'],
  ['s390x-linux-gnu', 'other'],
  ['powerpc64le-linux-gnu', 'other'],
  ['armv8a-linux-gnueabihf', 'other'],
  ['x86_64-linux-gnu', 'x86-att'],
  ['aarch64-linux-gnu', 'aarch64'],
])('names of globals do not decide the architecture: %s', (target, dialect) => {
  const source = 'int w0, x1, eax[9], xmm0; void f(int n) { for (int i = 0; i < n; i++) eax[i] += w0 * x1 + xmm0; }';
  const { assembly } = compileToAssembly('clang-22', 'g.c', source, [`--target=${target}`]);
  expect(read(readFileSync(assembly)).file.dialect).toBe(dialect);
});

test('a function that only ends the program is known by its code, or by what follows its calls', () => {
  const loop = (callee) =>
    `jmp .L${callee}2\n.L${callee}1:\n call ${callee}\n.L${callee}2:\n decl %edi\n js .L${callee}1\n jne .L${callee}2\n retq\n`;
  const functions = { f: loop('die'), g: loop('fatal'), h: loop('note'), die: 'call fatal\n' };
  const { named } = read(
    Object.entries(functions)
      .map(([name, body]) => `.globl ${name}\n${name}:\n ${body}`)
      .join(''),
  );
  expect(['f', 'g', 'h'].map((name) => named(name).calls[0].returns)).toEqual([false, false, true]);
  expect(['f', 'g', 'h'].map((name) => named(name).loops[0].instructionCount)).toEqual([3, 3, 4]);
});

test('a call through a register gets its callee if every path loads the same one', () => {
  const text = (second) =>
    `f:\n movq a@GOTPCREL(%rip), %r14\n movq %r14, %rbx\n.L1:\n callq *%rbx\n ${second}\n jne .L1\n retq\n`;
  const callees = (second) => (({ named, callees }) => callees(named('f')))(read(text(second)));
  expect(['decl %ebp', 'movq b@GOTPCREL(%rip), %rbx', 'movq (%rax), %rbx'].map(callees)).toEqual([['a'], [''], ['']]);
});

test('inline assembly can have numbered labels, lone prefixes and several statements on a line', () => {
  const { file, named } = read('f:\n1: lock; incl (%rdi); decl %esi # a; b\n jne 1b\n rep\n movsb\n retq\n');
  expect(Array.from(file.frames, (_, at) => file.instructions.text(at))).toEqual([
    'lock incl (%rdi)',
    'decl %esi',
    'jne 1b',
    'rep movsb',
    'retq',
  ]);
  expect(named('f').loops).toMatchObject([{ header: 0, latches: [2] }]);
});

test('code after a call that never returns does not follow from it', () => {
  const { named } = read('f:\n jmp .L2\n.L1:\n call abort@PLT\n.L2:\n decl %edi\n js .L1\n jne .L2\n ret\n');
  expect(named('f').loops).toMatchObject([{ label: '.L2', instructionCount: 3, exits: [3, 4], latches: [4] }]);
});

test('a jump out of a loop after its last branch is no part of it', () => {
  const text =
    'f:\n# %bb.0:\n.LBB0_1: # =>This Inner Loop Header: Depth=1\n decl %edi\n jne .LBB0_1\n jmp .LBB0_3\n.LBB0_2:\n nop\n.LBB0_3:\n ret\n';
  expect(read(text).named('f').loops).toMatchObject([{ instructionCount: 2, exits: [1], latches: [1] }]);
});

test.each(['\r\n', '\r'])('lines may end in %j', (end) => {
  const text = '\t.text\n\t.type f,@function\nf:\n.L1:\n\tcallq g\n\tdecl %ebx\n\tjne .L1\n\tretq\n';
  const { named, callees } = read(text.replaceAll('\n', end));
  expect([named('f').loops.length, callees(named('f'))]).toEqual([1, ['g']]);
});

test('knows merged functions, quoted names and calls through the GOT', () => {
  const { named, callees } = read(
    '"gr\\303\\266 x":\n callq *a@GOTPCREL(%rip)\n callq *%rax\n jmpq *b@GOTPCREL(%rip)\n.set twin, "gr\\303\\266 x"\n',
  );
  expect(callees(named('twin'))).toEqual(['a', '', 'b (tail)']);
  expect(named('grö x')).toBe(named('twin'));
});

describe('odd input', () => {
  const sample = () => readFileSync(compileToAssembly('clang-22', 'k.c', KERNELS).assembly, 'utf8');

  test('CRLF and a byte-order mark change nothing', () => {
    const text = sample();
    const [clean, odd] = [read(text), read(`\ufeff${text.replaceAll('\n', '\r\n')}`)];
    expect(shapes(odd)).toEqual(shapes(clean));
    expect([...odd.file.frames]).toEqual([...clean.file.frames]);
    expect(odd.callees(odd.named('scale'))).toEqual(clean.callees(clean.named('scale')));
  });

  test('with lines cut out or moved, loops still lie within their functions', () => {
    const lines = sample().split('\n');
    const line = fc.nat(lines.length - 1);
    fc.assert(
      fc.property(fc.array(fc.tuple(line, line), { maxLength: 60, size: 'max' }), line, (moves, length) => {
        const edited = [...lines];
        for (const [from, to] of moves) edited[to] = lines[from];
        for (const { start, end, loops } of read(edited.slice(0, 2 * length).join('\n')).file.functions) {
          for (const block of loops.flatMap(({ blocks }) => blocks))
            expect(start <= block.start && block.start < block.end && block.end <= end).toBe(true);
        }
      }),
      { numRuns: 150 },
    );
  });

  test('any flow graph gives loops that nest, and that hold their latches', () => {
    const branches = fc.array(fc.tuple(fc.constantFrom('jne', 'jmp'), fc.nat(11)), { minLength: 12, maxLength: 12 });
    fc.assert(
      fc.property(branches, (blocks) => {
        const text = `f:\n${blocks.map(([verb, target], i) => `.L${i}:\n incl %eax\n ${verb} .L${target}\n`).join('')} ret\n`;
        const holds = ({ blocks }, at) => blocks.some(({ start, end }) => at >= start && at < end);
        for (const loop of read(text).named('f').loops) {
          expect(loop.latches.length > 0 && [loop.header, ...loop.latches].every((at) => holds(loop, at))).toBe(true);
          expect(!loop.parent || loop.blocks.every(({ start }) => holds(loop.parent, start))).toBe(true);
        }
      }),
    );
  });
});
