import { beforeAll, expect, test } from 'vitest';
import { decoded, x86Encodings, x86Texts } from '../../../test/support/opcodes.ts';

const FLOWS = {
  Call: 'call',
  IndirectCall: 'call',
  UnconditionalBranch: 'jump',
  IndirectBranch: 'jump',
  ConditionalBranch: 'branch',
  Return: 'return',
  Exception: 'trap',
};

/** Control comes back from a system call. Compilers use `int3` and `hlt` as traps, and a transaction can abort. */
const OWN_FLOWS = { syscall: 'next', sysenter: 'next', int3: 'trap', hlt: 'trap', xbegin: 'branch' };

/** What compilers emit for ordinary code. Of the other instructions, only the flow matters. */
const ORDINARY =
  /^(INTEL(8086|186|386|486)|X64|CMOV|S?SSE[\d_]*|AVX(2|512\w+|_\w+)?|FMA|F16C|BMI[12]|ADX|LZCNT|POPCNT|MOVBE|V?AES|V?PCLMULQDQ|GFNI)$/;
const SPECIAL =
  /^(l[arsfg]{1,2}[sl]?|verr|verw|arpl|xlatb|enter|(in|out|lod|sto|sca|mov|cmp)s[bwdq]?|v?(ld|st)mxcsr|v?maskmovdqu|maskmovq|prefetch\w+|nop|reservednop|ud\d|v[p]?4\w+|v(gather|scatter)pf\w+|cmpxchg|str|s[lig]dt|smsw|cvtt?p[sd]2pi|cvtpi2p[sd]|vcvtne[eo]\w+|vbcstne\w+|vfc?m(ul|add)csh)$/;

/** By iced-x86's name for the instruction, which is Intel's. */
const CLASSES = {
  divide: /^v?i?div([ps][sdh])?$/,
  'square-root': /^v?sqrt/,
  gather: /^vp?gather/,
  scatter: /^vp?scatter/,
  'min-max': /^v?(p?m(in|ax)|range)/,
};

/** The result's lanes differ from those in memory, or the instruction only moves bits about. */
const isUntyped = ({ operation, mnemonic }) =>
  !['add', 'multiply', 'divide', 'square-root', 'min-max', 'compare', 'round', 'count-bits', 'multiply-add'].includes(
    operation,
  ) || /p(madd|dp|cl|mulu?dq|cmp[ei]str|test$)|dpbf|vf(c?mul|c?madd)c/.test(mnemonic);

function disagreements(known, ours) {
  const flow = OWN_FLOWS[known.name] ?? FLOWS[known.flow] ?? 'next';
  if (known.isPrivileged && known.name !== 'hlt') return [];
  if (ours.flow !== flow)
    return known.features.every((name) => ORDINARY.test(name)) || ours.flow !== 'next' ? [`flow ${ours.flow}`] : [];
  if (
    flow !== 'next' ||
    SPECIAL.test(known.name.replace(/^(mov|cmp)s[sd]$/, 'sse')) ||
    !known.features.every((name) => ORDINARY.test(name))
  )
    return [];
  if (/\b[c-gs]s\b(?!:)/.test(known.text) || /^movs(lq|xd).*\b[a-d]x\b/.test(known.text)) return [];
  const memory = known.operands.find(({ isMemory }) => isMemory);
  const hasVectors = known.operands.some(({ isVector }) => isVector);
  const [first] = known.operands;
  const checks = Object.entries(CLASSES).map(([name, pattern]) => [
    name,
    pattern.test(known.name),
    ours.operation === name,
  ]);
  if (memory) {
    checks.push(
      ['loads', /Read/.test(memory.access), ours.loads],
      ['stores', /Write/.test(memory.access), ours.stores],
    );
    if (memory.access !== 'NoMemAccess') checks.push(['bytes', known.memoryBytes, ours.address?.bytes]);
    const isFloat = /Float/.test(known.memory);
    if (hasVectors && !isUntyped(ours)) {
      checks.push(['packed', known.isPacked, ours.lanes !== 1], ['float', isFloat, ours.isFloat]);
      checks.push(['element', known.elementBits, ours.elementBits]);
    }
    if (hasVectors && known.isPacked && known.memoryBytes >= 16) checks.push(['vector', true, ours.vectorBits > 0]);
  }
  if (first?.isVector) checks.push(['writes', /Write/.test(first.access), ours.writes.some((name) => name[0] === 'v')]);
  if (!hasVectors && !/MMX|mm\d/.test(ours.texts.join()) && !/fpclass/.test(known.name))
    checks.push(['scalar', 0, ours.vectorBits]);
  return checks
    .filter(([, theirs, own]) => theirs !== own)
    .map(([what, theirs, own]) => `${what} ${own}, not ${theirs}`);
}

let encodings = [];
beforeAll(() => {
  encodings = x86Encodings();
});

test.each([
  ['x86-att', ['llvm-objdump-22']],
  ['x86-intel', ['llvm-objdump-22', '-Mintel']],
  ['x86-att', ['objdump', '-Msuffix']],
  ['x86-intel', ['objdump', '-Mintel']],
])('every instruction is decoded as iced-x86 has it: %s from %j', (dialect, disassembler) => {
  const texts = x86Texts(encodings, disassembler);
  const known = encodings.flatMap((encoding, i) => (texts[i] ? { ...encoding, text: texts[i] } : []));
  expect(new Set(known.map(({ name }) => name)).size).toBeGreaterThan(1400);
  const wrong = known.flatMap((each) => {
    const ours = decoded(dialect, each.text);
    return (ours ? disagreements(each, ours) : []).map((what) => `${each.text.replace(/\s+/g, ' ')}: ${what}`);
  });
  expect(wrong).toEqual([]);
});
