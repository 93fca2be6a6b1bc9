// llvm-mca's output does not say which registers an instruction reads and writes, so this tells it from the text.
import type { Dialect } from '../../model/instructions/dialect.ts';

export interface Operation {
  mnemonic: string;
  /** The destination first, in every dialect. */
  operands: string[];
  reads: string[];
  writes: string[];
  /** The operand that is in memory, and the registers that make its address. */
  memory: string | null;
  address: string[];
  /** An AArch64 base register that the access itself advances. */
  advances: string | null;
}

const FLAGS = 'flags';

/** One name for a register at every width. */
function x86Registers(text: string): string[] {
  const names = text.matchAll(
    /(?<![\w.$])(?:[xyz]mm(\d+)|(k[0-7]|r\d\d?)[bwd]?|[re]?([abcd])[xlh]|[re]?([sd]i|[sb]p)l?)\b/g,
  );
  return Array.from(names, ([, vector, numbered, letter, pointer]) =>
    vector ? `v${vector}` : (numbered ?? letter ?? pointer),
  );
}

function a64Registers(text: string): string[] {
  const names = text.matchAll(/(?<![\w.$:])(?:([wx])|(p)|[bhsdqvz])(\d\d?)\b/g);
  return Array.from(names, ([, general, predicate, number]) => (general ? 'x' : (predicate ?? 'v')) + number);
}

const X86 = {
  noResult:
    /^(cmp[bwlq]?|test[bwlq]?|bt[wlq]?|v?u?comis[sd]|v?ptest|vtestp.|k(or)?test.|j\w+|callq?|push\w*|nop\w*|prefetch\w*)$/,
  overwrites:
    /^(mov|lea|set|pop|k|v(?!fn?m|pdp|pternlog|perm[ti]2|p?gather)|cvtt?(p|dq|s[sd]2si)|pmov|pshuf[dlh]|pextr|pabs|(r?sqrt|rcp|round)p|[lt]zcnt|andn[lq]?$|bextr|bzhi|bls|(sh[lr]|sar|ror|mul)x|pdep|pext)/,
  mergesLane: /^mov(s[sd]|[lh]{1,2}p[sd])$/,
  clears: /^v?(p?xor|p?sub(?!s[sd])|pcmp(eq|gt))/,
  readsFlags: /^(j(?!mp)|cmov|set|adc|sbb|adox)/,
  writesFlags:
    /^(add|sub|adc|sbb|and|andn|x?or|cmp|test|inc|dec|neg|s[ah][lr]|i?mul|bt|bs[fr]|popcnt|[lt]zcnt|v?u?comis[sd]|v?ptest)[bwlq]?$/,
  wide: /^i?(mul|div)[wlq]?$/,
  extends: /^(cltd|cqto|cdq|cqo)$/,
};

const A64 = {
  noResult: /^(st(?!l?xr)|f?c?cm[pn]e?$|tst|[ct]bn?z|b(l|r|lr)?$|b\.|prfm|ret)/,
  accumulates:
    /^(f?ml[as]|[su]ml[as]l|[su]ada|[su]aba|[su]sra|s[lr]i|[su]dot|movk|bf(i|xil|m)|bi[tf]|bsl|tbx|inc[bhwd])/,
  readsFlags: /^(b\.|f?cs|cinc|cneg|cinv|f?ccm|adc|sbc|b(eq|ne|c[sc]|h[si]|l[oste]|mi|pl|g[et])$)/,
  writesFlags: /^(f?c?cm[pn]e?$|tst|(add|sub|and|bic|adc|sbc|neg)s$|while)/,
};

export function operationOf(text: string, dialect: Dialect): Operation {
  const [, mnemonic, rest] = /^(?:(?:lock|rep\w*|notrack|\{\w+\}) )*(\S*) ?(.*)/.exec(text) ?? ['', '', ''];
  const operands = (rest.match(/(?:[^,([{]|\([^)]*\)|\[[^\]]*\]|\{[^}]*\})+/g) ?? []).map((operand) => operand.trim());
  if (dialect === 'x86-att') operands.reverse();
  return dialect === 'aarch64' ? a64Operation(mnemonic, operands) : x86Operation(mnemonic, operands);
}

function x86Operation(mnemonic: string, operands: string[]): Operation {
  const memory = mnemonic.startsWith('lea') ? null : (operands.find((operand) => /[([]/.test(operand)) ?? null);
  const registers = operands.map((operand) => (operand === memory ? [] : x86Registers(operand)));
  const [destination = [], ...sources] = registers;
  let writes = X86.noResult.test(mnemonic) ? [] : destination.slice(0, 1);
  const isOverwritten =
    (X86.overwrites.test(mnemonic) && !(X86.mergesLane.test(mnemonic) && !(memory && mnemonic[3] === 's'))) ||
    (mnemonic.startsWith('imul') && operands.length === 3);
  let reads = [...destination.slice(isOverwritten ? writes.length : 0), ...sources.flat()];
  if (X86.clears.test(mnemonic) && operands.length > 1 && operands.at(-1) === operands.at(-2)) reads = [];
  if (X86.extends.test(mnemonic)) [reads, writes] = [['a'], ['d']];
  if (X86.wide.test(mnemonic) && operands.length === 1) {
    [reads, writes] = [
      [...reads, 'a', ...(mnemonic.includes('div') ? ['d'] : [])],
      ['a', 'd'],
    ];
  }
  if (X86.readsFlags.test(mnemonic)) reads.push(FLAGS);
  if (X86.writesFlags.test(mnemonic)) writes.push(FLAGS);
  return { mnemonic, operands, reads, writes, memory, address: x86Registers(memory ?? ''), advances: null };
}

function a64Operation(mnemonic: string, operands: string[]): Operation {
  const memoryAt = operands.findIndex((operand) => operand.startsWith('['));
  const memory = operands[memoryAt] ?? null;
  const results = A64.noResult.test(mnemonic) ? 0 : memory && mnemonic.startsWith('ld') ? memoryAt : 1;
  const writes = operands.slice(0, results).flatMap(a64Registers);
  const keepsRest = A64.accumulates.test(mnemonic) || /\[\d+\]$/.test(operands[0] ?? '');
  const reads = operands
    .slice(keepsRest ? 0 : results)
    .flatMap((operand) => (operand === memory ? [] : a64Registers(operand)));
  if (A64.readsFlags.test(mnemonic)) reads.push(FLAGS);
  if (A64.writesFlags.test(mnemonic)) writes.push(FLAGS);
  const address = a64Registers(memory ?? '');
  const isAdvanced = memory !== null && (memory.endsWith('!') || memoryAt < operands.length - 1);
  return { mnemonic, operands, reads, writes, memory, address, advances: (isAdvanced && address[0]) || null };
}
