import { memo, memoPerObject } from '../memo.ts';
import { type Address, blankOperands, constantOf, FLAGS, type Opcode, type Operands, splitOperands } from './opcode.ts';
import { resizedBits } from './x86.ts';

const REGISTER =
  /^%?(?:([xyz]?)mm(\d+)|(k[0-7])|(r\d\d?)([bwd]?)|([re]?)(?:([abcd])([xlh])|([sd]i|[sb]p|ip)(l?))|(st)(?:\(\d\))?)$/;
const SUFFIX_BYTES: Record<string, number> = { b: 1, w: 2, l: 4, d: 4, q: 8 };
const POINTER_BYTES: Record<string, number> = {
  byte: 1,
  word: 2,
  dword: 4,
  qword: 8,
  xmmword: 16,
  ymmword: 32,
  zmmword: 64,
};

const registerOf = memo((text: string): { name: string; bytes: number } | null => {
  const parts = REGISTER.exec(text);
  if (!parts) return null;
  const [, , vector, mask, numbered, suffix, size, letter, part, pointer, low, x87] = parts;
  if (vector || mask || x87) return { name: vector ? `v${vector}` : (mask ?? x87), bytes: 0 };
  if (numbered) return { name: numbered, bytes: SUFFIX_BYTES[suffix] ?? 8 };
  const bytes = size ? (size === 'r' ? 8 : 4) : low || (part && part !== 'x') ? 1 : 2;
  return { name: letter ?? pointer, bytes };
});

const registerIn = (text: string): ReturnType<typeof registerOf> => (text.length > 7 ? null : registerOf(text));

function addTerm(address: Address, term: string): void {
  const value = constantOf(term);
  if (Number.isNaN(value)) address.symbol += term;
  else address.offset += value;
}

const noAddress = (): Address => ({
  base: null,
  index: null,
  scale: 1,
  offset: 0,
  symbol: '',
  bytes: 0,
  advance: null,
});

/** Such as `table+8(%rdi,%rax,4)`. */
function attAddress(operand: string): Address {
  const address = noAddress();
  const open = operand.endsWith(')') ? operand.lastIndexOf('(') : operand.length;
  const [base = '', index = '', scale = '1'] = operand.slice(open + 1, -1).split(',');
  address.base = registerIn(base)?.name ?? null;
  address.index = registerIn(index.trim())?.name ?? null;
  address.scale = Number(scale);
  if (open > 0) for (const term of operand.slice(0, open).split(/\+|(?<=.)(?=-)/)) addTerm(address, term);
  return address;
}

/** Such as `dword ptr [rdi + 4*rax + 8]`, or GCC's `DWORD PTR 8[rdi+rax*4]`. */
function intelAddress(operand: string): Address {
  const address = noAddress();
  const [, size = '', rest] = /^\[?(?:(\w+) (?:ptr|bcst) )?(.*)/i.exec(operand) as RegExpExecArray;
  address.bytes = POINTER_BYTES[size.toLowerCase()] ?? 0;
  for (const term of rest.replaceAll(' ', '').split(/[+[\]]|(?=-)/)) {
    const factors = term.split('*');
    const register = factors.map(registerIn).find(Boolean)?.name;
    if (!register) addTerm(address, term);
    else if (factors.length === 1 && address.base === null) address.base = register;
    else [address.index, address.scale] = [register, Number(factors.find((factor) => /^\d/.test(factor)) ?? 1)];
  }
  return address;
}

/** What the mnemonic says of how an instruction treats its operands. */
const habitsOf = memoPerObject((opcode: Opcode) => {
  const { operation, flow, elementBits, vectorBits } = opcode;
  const name = opcode.mnemonic.replace(/.* /, '');
  const isX87 = opcode.isFloat && name[0] === 'f';
  return {
    name,
    isX87,
    hasResult:
      flow === 'next' &&
      operation !== 'nop' &&
      !/^((cmp|test|bt|push)[bwlq]?|v?u?comi\w+|v?ptest|vtestp.|k(or)?test.|v?pcmp[ei]str.[lq]?|v?ldmxcsr)$/.test(
        name,
      ) &&
      !(isX87 && !/^f(n|i)?st/.test(name)),
    overwrites:
      /^(mov|lea|set|pop|k|f|v(?!f[nc]?m(add|sub)|pdp|pmadd52|pternlog|perm[ti]2|p?gather|psh[lr]dv)|cvt|pmov|pshuf[dlh]|pextr|extractps|pabs|r?sqrt|rcp|round|[lt]zcnt|bs[fr]|andn[lq]?$|bextr|bzhi|bls|(sh[lr]|sar|ror|mul)x|pdep|pext|lddqu|phminpos|aes(imc|keygen))/.test(
        name,
      ),
    /** These keep the rest of their destination register. `movss` and `movsd` do unless they load. */
    merges: /^mov[lh]{1,2}p[sd]$/.test(name),
    mergesRegisters: /^movs[sd]$/.test(name),
    /** With one register as both sources, the result does not depend on it. */
    clears: /^v?(p?xor|p?sub(?!s[sd]|p[sd])|pcmp(eq|gt)|kxn?or)/.test(name),
    readsFlags: /^(j(?!mp)|f?cmov|set|adc|sbb|adox|rc[lr])/.test(name),
    writesFlags:
      /^((add|sub|adcx?|adox|sbb|andn?|x?or|cmp|test|inc|dec|neg|s[ah][lr]d?|ro[lr]|i?mul|bt[crs]?|bs[fr]|bls(i|r|msk)|bzhi|bextr|popcnt|[lt]zcnt|xadd|cmpxchg)[bwlq]?|v?u?comis.|fu?comi?p?i?|v?ptest|vtestp.|k(or)?test.|v?pcmp[ei]str.)$/.test(
        name,
      ),
    /** With one operand, these work on the pair of `a` and `d`. */
    isWide: /^i?(mul|div)[bwlq]?$/.test(name),
    swaps: /^(xchg|xadd)/.test(name),
    memoryBytes:
      vectorBits > 0 ? vectorMemoryBits(opcode, name.replace(/^l?v/, '')) / 8 : scalarBytes(name, elementBits),
  };
});

function vectorMemoryBits({ operation, elementBits, vectorBits }: Opcode, name: string): number {
  const [from, to] = resizedBits(name) ?? [1, 1];
  if (from < to || (from > to && /^(pmov|cvtps2ph$)/.test(name)))
    return (vectorBits * Math.min(from, to)) / Math.max(from, to);
  // A shift of all lanes by one count reads that from 16 bytes.
  if (/^ps[lr][la][wdq]$/.test(name)) return Math.min(vectorBits, 128);
  const part = /[if](?:128|(32|64)x(\d))$/.exec(name);
  if (part && /^(insert|extract|broadcast)/.test(name)) return part[1] ? Number(part[1]) * Number(part[2]) : 128;
  if (/^mov[lh]p[sd]$/.test(name) || (name === 'movddup' && vectorBits === 128)) return 64;
  const isOneLane = ['broadcast', 'insert', 'extract', 'gather', 'scatter'].includes(operation) && name !== 'movddup';
  return isOneLane ? elementBits : vectorBits;
}

/** 0 where a register operand tells. */
function scalarBytes(name: string, elementBits: number): number {
  const source = /^mov[sz]x?([bwl])[wlq]?$|^(?:v?cvtu?si2s[sdh]|crc32)([bwlq])$/.exec(name);
  if (source) return SUFFIX_BYTES[source[1] ?? source[2]];
  return name.startsWith('set') ? 1 : (resizedBits(name.replace(/^l?v/, ''))?.[0] ?? elementBits) / 8;
}

const SIGN_FILLS = /^(cltd|cqto|cwtd|cdq|cqo|cwd)$/;

export function x86Operands(opcode: Opcode, text: string, isIntel: boolean): Operands {
  const habits = habitsOf(opcode);
  const { name } = habits;
  const listed = splitOperands(text.slice(text.indexOf(name) + name.length + 1));
  const texts = isIntel ? listed : listed.reverse();
  const operands = blankOperands(texts);
  const { reads, writes } = operands;
  const isWide = habits.isWide && texts.length === 1;
  let registerBytes = 0;
  texts.forEach((decorated, position) => {
    // AVX-512 appends a mask, a broadcast or a rounding mode in braces.
    const brace = decorated.indexOf('{');
    const operand = (brace < 0 ? decorated : decorated.slice(0, brace).trim()).replace(/^\*/, '');
    const mask = brace < 0 ? undefined : /\{%?(k\d)\}/.exec(decorated)?.[1];
    if (mask) reads.push(mask);
    const isResult = position === 0 && habits.hasResult && !isWide;
    const isOverwritten = isResult && (habits.overwrites || (texts.length === 3 && name.startsWith('imul')));
    const register = registerIn(operand);
    if (register) {
      const isMerged =
        habits.merges ||
        (habits.mergesRegisters && registerIn(texts[1] ?? '') !== null) ||
        (mask !== undefined && !decorated.includes('{z}') && register.name[0] === 'v');
      if (!isOverwritten || isMerged) reads.push(register.name);
      if (isResult || habits.swaps || (position === 1 && name.startsWith('mulx'))) writes.push(register.name);
      if (opcode.operation !== 'shift' || register.name !== 'c' || register.bytes > 1) registerBytes ||= register.bytes;
    } else if (isIntel ? /\[|ptr |^[c-gs]s:/i.test(operand) : isAttMemory(opcode, decorated, operand)) {
      operands.address = isIntel ? intelAddress(operand) : attAddress(operand);
      if (opcode.operation === 'address' || opcode.operation === 'nop') return;
      operands.stores ||= isResult || habits.swaps;
      operands.loads ||= !isOverwritten;
      if (decorated.includes('{1to')) operands.address.bytes = (opcode.elementBits || 32) / 8;
    } else if (opcode.flow === 'next' && operand) operands.immediate = constantOf(operand);
  });
  if (operands.address && (operands.loads || operands.stores))
    operands.address.bytes ||= habits.memoryBytes || registerBytes || (SUFFIX_BYTES[name[name.length - 1]] ?? 0);

  // With a constant count, memory holds the lanes that are shifted.
  if (
    operands.address &&
    opcode.operation === 'shift' &&
    opcode.vectorBits > 128 &&
    operands.immediate >= 0 &&
    !text.includes('{1to')
  )
    operands.address.bytes = opcode.vectorBits / 8;
  if (habits.clears && texts.length > 1 && texts.at(-1) === texts.at(-2)) reads.length = 0;
  if (texts.length === 0 && opcode.operation === 'resize') {
    reads.push('a');
    writes.push(SIGN_FILLS.test(name) ? 'd' : 'a');
  }
  if (isWide) {
    reads.push('a', ...(opcode.operation === 'divide' ? ['d'] : []));
    writes.push('a', 'd');
  }
  if (name.startsWith('mulx')) reads.push('d');
  if (habits.isX87) {
    reads.push('st');
    writes.push('st');
  }
  if (habits.readsFlags) reads.push(FLAGS);
  if (habits.writesFlags) writes.push(FLAGS);
  return operands;
}

/** A bare name or number is the place in memory, unless the instruction jumps there. */
const isAttMemory = ({ flow }: Opcode, decorated: string, operand: string): boolean =>
  operand !== '' && operand[0] !== '$' && (flow === 'next' || decorated[0] === '*');
