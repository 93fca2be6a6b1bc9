import type { Dialect, Flow, VectorUse } from '../../model/machine-code.ts';

// x86 and AArch64 share no mnemonic with two meanings, so one table serves both.
const FLOWS: [Flow, RegExp][] = [
  ['prefix', /^(rep|repn?[ez]|lock|notrack|bnd|data16|rex64)$/],
  ['call', /^(call[lq]?|bl|blr(a[ab]z?)?)$/],
  ['jump', /^(jmp[lq]?|b|br(a[ab]z?)?)$/],
  ['branch', /^(j[a-z]{1,4}|loop(n?[ez])?|[ct]bn?z|b\.\w+|b(eq|ne|cs|cc|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le))$/],
  ['stop', /^(ret[lq]?|reta[ab]|ud[12][lq]?|hlt|brk|udf)$/],
];

export const flowOf = (mnemonic: string): Flow => FLOWS.find(([, pattern]) => pattern.test(mnemonic))?.[0] ?? 'next';

const DIALECTS: [Dialect, RegExp][] = [
  ['x86-att', /%([re][abcd]x|[re][sd]i|[re][sb]p|r\d+|[xyz]mm\d)|^retq/m],
  ['x86-intel', /\b([re][abcd]x|[re][sd]i|[re][sb]p|[xyz]mm\d+)\b/],
  ['aarch64', /\b(w\d+|x\d+|[wx]zr|v\d+\.\d+[bhsd])\b|^f\w+\s+[sd]\d+,/m],
];

/** Tells the dialect by the registers in some instructions, a line each. */
export const dialectOf = (sample: string): Dialect => DIALECTS.find(([, sign]) => sign.test(sample))?.[0] ?? 'other';

/** An instruction without its comment, and with single spaces. */
export function bareInstruction(line: string, dialect: Dialect): string {
  const comment = line.search(dialect === 'aarch64' ? /\/\/|;/ : /#/);
  return (comment < 0 ? line : line.slice(0, comment)).replace(/\s+/g, ' ').trim();
}

export const isRegister = (name: string): boolean => /^(%\w+|r[abcd]x|r[sd]i|r[sb]p|r\d\d?|x\d\d?)$/.test(name);

/** Scalar code uses these on whole registers too: for signs, selects and zeros, or to reach one lane. */
const X86_NOT_LANES =
  /^v?((?!p|broadcast|gather)\w*s[sdh][lq]?|cvt\w*s[sdhi]2\w+|mov[dq]|mov[lh]{1,2}p[sd]|movddup|movs[lh]dup|p?(and|andn|or|xor|ternlog)(p[sd]|[dq])?|blendvp[sd]|p?(extr|insr|insert|extract)\w+|shufp[sd]|pshufd|p?unpck\w+|p?broadcast\w+)$/;
const X86_MOVE = /^v?(mov(nt)?([au]?p[sd]|dq[au]?\d*)|lddqu)$/;
const A64_NOT_LANES = /^(f?mov|movi|mvni|umov|smov|ins|dup|bsl|bi[tf]|fneg|cnt|u?addl?v)(\.|$)/;

export interface Lanes {
  use: VectorUse;
  bits: number;
}
const NO_LANES: Lanes = { use: 'none', bits: 0 };

/** What a line of assembly does with vector lanes. Spills and copies between registers count for nothing. */
export function lanesOf(line: string, dialect: Dialect): Lanes {
  const text = bareInstruction(line, dialect);
  const [mnemonic] = text.split(' ', 1);
  if (dialect === 'aarch64') {
    if (/\bz\d+\./.test(text)) return { use: /^(ld|st)/.test(mnemonic) ? 'moves' : 'arithmetic', bits: 0 };
    const shape = /\.(16b|8h|4s|2d)\b|(\bq\d)|\.(8b|4h|2s)\b/.exec(text);
    if (!shape || A64_NOT_LANES.test(mnemonic) || /\[(sp|x29)\b/.test(text)) return NO_LANES;
    return { use: /^(ld|st)/.test(mnemonic) ? 'moves' : 'arithmetic', bits: shape[3] ? 64 : 128 };
  }
  const bits = /\bzmm\d/.test(text) ? 512 : /\bymm\d/.test(text) ? 256 : /\bxmm\d/.test(text) ? 128 : 0;
  if (bits === 0) return NO_LANES;
  if (X86_MOVE.test(mnemonic)) {
    return /[([]/.test(text) && !/\(%r[si]p\)|\[r[si]p( [+-] [\w.]+)?\]/.test(text) ? { use: 'moves', bits } : NO_LANES;
  }
  // The integer forms of the logical operations do work on lanes, unless they only clear a register.
  const isLogic = /^v?p(and|andn|or|xor|ternlog)/.test(mnemonic) || (bits > 128 && /^v(and|or|xor)/.test(mnemonic));
  const isScalar = isLogic ? /(mm\d+), ?%?[xyz]\1\b/.test(text) : X86_NOT_LANES.test(mnemonic);
  return isScalar ? NO_LANES : { use: 'arithmetic', bits };
}
