import { memoPerObject } from '../memo.ts';
import { CONDITION } from './aarch64.ts';
import { type Address, constantOf, FLAGS, type Opcode, type Operands, splitOperands } from './opcode.ts';

const REGISTER = /(?<![\w.$:#])(?:([wx])|(p)n?|[bhsdqvz])(\d\d?)(?![\w$@])|(?<![\w.$:])w?(sp)\b/g;
const BYTES: Record<string, number> = { b: 1, h: 2, w: 4, s: 4, x: 8, d: 8, q: 16, z: 16, p: 2 };
/** SVE counts in multiples of the vector's length, which is taken to be the least: 16 bytes. */
const SCALABLE_BYTES = 16;

function registersIn(operand: string): string[] {
  const names = Array.from(operand.matchAll(REGISTER), ([, general, predicate, number, stack]) =>
    stack ? stack : (general ? 'x' : (predicate ?? 'v')) + number,
  );
  // A list such as `{v0.4s - v3.4s}`, which can wrap round to v0.
  if (operand[0] !== '{' || !operand.includes('-') || names.length !== 2) return names;
  const [first, last] = names.map((name) => Number(name.slice(1)));
  return Array.from({ length: ((last - first) & 31) + 1 }, (_, i) => names[0][0] + ((first + i) & 31));
}

const habitsOf = memoPerObject(({ mnemonic, flow, operation, isScalable }: Opcode) => ({
  hasResult:
    flow === 'next' &&
    operation !== 'nop' &&
    !/^(st(?!l?x[rp])|f?c?cm[pn]e?$|p?te?st$|msr|d[ms]b|cterm)/.test(mnemonic),
  accumulates:
    operation === 'insert' ||
    /^(b?f?c?m?ml[as]|f?n?m(ad|sb)$|fnml[as]|(sqr?d|[su]|us)m?ml[as]|[su]ada|[su]aba|[su]r?sra|s[lr]i|\w*dot$|movk|bf(i|xil|m|c)$|bi[tf]$|bsl|tbx|(sq|uq)?(inc|dec)[bhwdp]$|cas|aes[de]|sha|\w*(xtu?n|shru?n|hn|cvtx?n)[2t]$)/.test(
      mnemonic,
    ),
  readsFlags: new RegExp(`^(bc?\\.|f?cs|cinc|cneg|cinv|f?ccm|adcs?$|sbcs?$|ngc|b${CONDITION}$)`).test(mnemonic),
  writesFlags:
    /^(f?c?cm[pn]e?$|p?te?st$|(add|sub|and|bic|adc|sbc|neg|orr|eor|ptrue|brk\w+)s$|while|cterm)/.test(mnemonic) ||
    (isScalable && /^(cmp|n?match)/.test(mnemonic)),
  loads: /^(ld|cas|swp)/.test(mnemonic),
  stores: /^(st|cas|swp|ld(add|clr|eor|set|[su]m(ax|in)))/.test(mnemonic),
  /** `ldadd x0, x1, [x2]` reads its first register, and writes its second. */
  exchanges: /^(swp|ld(add|clr|eor|set|[su]m(ax|in)))/.test(mnemonic),
}));

/** Such as `[x0, x1, lsl #2]`, `[x0, #16]!` or `[x0, #1, mul vl]`; `after` is the operand that follows it. */
function addressOf(operand: string, after: string | undefined, bytes: number): Address {
  const [base = '', second = '', modifier = ''] = splitOperands(operand.slice(1, operand.lastIndexOf(']')));
  const index = registersIn(second)[0] ?? null;
  const constant = constantOf(second) * (modifier === 'mul vl' ? Math.min(bytes, SCALABLE_BYTES) : 1);
  const offset = Number.isNaN(constant) ? 0 : constant;
  const step = after === undefined ? null : (registersIn(after)[0] ?? constantOf(after));
  return {
    base: registersIn(base)[0] ?? null,
    index,
    scale: index ? 2 ** (constantOf(modifier.split(' ')[1] ?? '') || 0) : 1,
    offset,
    symbol: index === null && Number.isNaN(constant) ? second : '',
    bytes,
    advance: operand.endsWith('!') ? offset : step,
  };
}

function accessBytes(
  { mnemonic, operation, elementBits, vectorBits, isScalable, lanes }: Opcode,
  data: string[],
): number {
  const count = Math.max(1, registersIn(data[0] ?? '').length) * (/^(ld|st)\w*p(sw)?$/.test(mnemonic) ? 2 : 1);
  const narrow = BYTES[/(?:r|p|[1-4]r?)s?([bhwd])$/.exec(mnemonic)?.[1] ?? ''];
  if (operation !== 'move' && vectorBits > 0) return count * (narrow ?? elementBits / 8);
  if (narrow) return count * narrow * (isScalable ? lanes : 1);
  return count * (vectorBits / 8 || (BYTES[data.at(-1)?.[0] ?? ''] ?? 0));
}

/** The constant that an instruction works with. SVE's `incw x8` and `cntw x8` imply theirs. */
function immediateOf(mnemonic: string, texts: string[]): number {
  const counted = /^(?:inc|dec|cnt)([bhwd])$/.exec(mnemonic);
  if (counted) return (SCALABLE_BYTES / BYTES[counted[1]]) * Number(/mul #?(\w+)/.exec(texts.at(-1) ?? '')?.[1] ?? 1);
  const at = texts.findIndex((text) => !Number.isNaN(constantOf(text)));
  if (at < 0) return Number.NaN;
  const shift = constantOf(/^lsl (\S+)/.exec(texts[at + 1] ?? '')?.[1] ?? '0');
  return constantOf(texts[at]) * 2 ** shift * (/^(add|rd)vl$/.test(mnemonic) ? SCALABLE_BYTES : 1);
}

export function aarch64Operands(opcode: Opcode, text: string): Operands {
  const habits = habitsOf(opcode);
  const space = text.indexOf(' ');
  const texts = space < 0 ? [] : splitOperands(text.slice(space + 1));
  const memoryAt = texts.findIndex((operand) => operand[0] === '[');
  // The last operand of a direct branch or of `adrp` is a name, which may look like a register.
  const endsInName =
    opcode.operation === 'address' || (opcode.flow !== 'next' && !/^(br|blr|ret)/.test(opcode.mnemonic));
  const data = memoryAt >= 0 ? texts.slice(0, memoryAt) : endsInName && !opcode.isScalable ? texts.slice(0, -1) : texts;
  const address = memoryAt < 0 ? null : addressOf(texts[memoryAt], texts[memoryAt + 1], accessBytes(opcode, data));
  const isPredicate = (operand: string): boolean => /^pn?\d+\/[zm]/.test(operand);
  const isResult = (operand: string, position: number): boolean =>
    habits.hasResult &&
    (habits.exchanges ? position === 1 : address && habits.loads ? !isPredicate(operand) : position === 0);
  // A merging predicate keeps the destination's inactive lanes, and `orr v0.4s, #1` changes its only register.
  const keepsResult =
    habits.accumulates ||
    data.some((operand) => operand.endsWith('/m')) ||
    (opcode.operation === 'logic' && opcode.vectorBits > 0 && /^#?\d/.test(data[1] ?? ''));
  const writes = data.filter(isResult).flatMap(registersIn);
  const reads = data.filter((operand, position) => keepsResult || !isResult(operand, position)).flatMap(registersIn);
  if (habits.readsFlags) reads.push(FLAGS);
  if (habits.writesFlags) writes.push(FLAGS);
  const accesses = address !== null && opcode.operation !== 'nop';
  return {
    texts,
    reads,
    writes,
    address,
    loads: accesses && habits.loads,
    stores: accesses && habits.stores,
    immediate: immediateOf(opcode.mnemonic, data),
  };
}
