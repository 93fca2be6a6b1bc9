import { type Dialect, dialectOfTarget } from '../../model/instructions/dialect.ts';

/** How much of a file's start is searched. */
const SAMPLE_BYTES = 1 << 16;

/** Directives that only one architecture has, then mnemonics, then syntax. A bare name is no sign: a global may be `w0`. */
const SIGNS: [Dialect, RegExp][] = [
  ['x86-att', /^\s*\.(att|intel)_syntax\b/m],
  ['other', /^\s*\.(attribute|option|machine(mode)?|abiversion|syntax|eabi_attribute|functype|module|abicalls)\s/m],
  ['aarch64', /^\s*\.(arch\s+armv[89]|variant_pcs|aeabi_subsection)/m],
  ['x86-att', /^\s*((ret|call|push|mov|add|sub|cmp|xor|lea|test|inc|dec)[lq]|jmp|v?(mov|add|mul)[au]?[sp][sd])\s/m],
  ['aarch64', /^\s*(ld[rp][bh]?|st[rp][bh]?|adrp|cbn?z|b\.\w\w|fmov|csel|subs|bl)\s|^\s*(\/\/|;) %bb\.0/m],
  ['x86-att', /%([re][abcd]x|[re][sd]i|[xyz]mm\d)/],
  ['aarch64', /\bv\d+\.\d+[bhsd],|^\s*(f\w+\s+[sd]|(add|sub|mul|madd|eor|orr)\s+[wx])\d+,/m],
];

/** The unit's target says which architecture a file is for. A file without a unit must say so itself. */
export function dialectOf(bytes: Buffer, target: string | undefined): Dialect {
  const sample = bytes.toString('latin1', 0, SAMPLE_BYTES);
  const dialect = target ? dialectOfTarget(target) : (SIGNS.find(([, sign]) => sign.test(sample))?.[0] ?? 'other');
  return dialect === 'x86-att' && /^\s*\.intel_syntax\b/m.test(sample) ? 'x86-intel' : dialect;
}

export const isForMachO = (bytes: Buffer): boolean =>
  /^\s*\.(section\s+__TEXT,|build_version\s)/m.test(bytes.toString('latin1', 0, SAMPLE_BYTES));
