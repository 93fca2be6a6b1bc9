import { expect, test } from 'vitest';
import { aarch64Instructions, decoded } from '../../../test/support/opcodes.ts';

const BITS = { B: 8, H: 16, S: 32, D: 64 };

/** LLVM's own names for its opcodes tell their flow, their class and their type, as in `FDIVv4f32` or `SDIV_ZPmZ_S`. */
const FLOWS = {
  call: /^BL(R(A[AB]Z?)?)?$/,
  jump: /^(B|BR(A[AB]Z?)?)$/,
  branch: /^(BC?cc|[CT]BN?Z[WX]|CB[BH]?[A-Z]{2}[WX]r[ri])$/,
  return: /^(E?RET|DRPS)/,
  trap: /^(BRK|UDF|HLT)$/,
};
const CLASSES = {
  divide: /^[SUF]DIV/,
  'square-root': /^FSQRT/,
  'ordered-sum': /^FADDA_/,
  gather: /^GLD|^LDNT1\w+_ZZR/,
  scatter: /^SST|^STNT1\w+_ZZR/,
};
/** The matrix extension, and the instructions on groups of registers that came with it. No compiler vectorizes with them. */
const MATRIX = /\bza\b|\bza[\d.[]|\bzt0|\bpn\d|^(?!ld|st|tbl|ext|splice)\S+\s.*\{ z/;

function disagreements(name, ours) {
  const flow = Object.keys(FLOWS).find((key) => FLOWS[key].test(name)) ?? 'next';
  const checks = [
    ['flow', flow, ours.flow],
    ...Object.entries(CLASSES).map(([key, pattern]) => [key, pattern.test(name), ours.operation === key]),
  ];
  const isArithmetic = ['add', 'multiply', 'divide', 'square-root', 'min-max', 'compare', 'round'].includes(
    ours.operation,
  );
  const neon = /^[A-Z]+v(\d+)[if](\d+)(rz)?$/.exec(name);
  const sve = /^[A-Z]+_P?P?Z\w*_([BHSD])$/.exec(name);
  const scalar = /^F[A-Z]+([HSD])r{1,3}$/.exec(name);
  const keepsWidth = new Set(ours.texts.flatMap((text) => /\.\d*([bhsd])/.exec(text)?.[1] ?? [])).size <= 1;
  if (isArithmetic && neon && keepsWidth && !name.startsWith('PMULL'))
    checks.push(['lanes', Number(neon[1]), ours.lanes]);
  if (isArithmetic && sve && keepsWidth && !/^(BF|PMULL)/.test(name))
    checks.push(['element', BITS[sve[1]], ours.elementBits], ['scalable', true, ours.isScalable]);
  if (isArithmetic && scalar)
    checks.push(['scalar', `0 ${BITS[scalar[1]]} true`, `${ours.vectorBits} ${ours.elementBits} ${ours.isFloat}`]);
  if (/^[A-Z]+[WX]r[rixs]{0,2}$/.test(name)) checks.push(['general', 0, ours.vectorBits]);
  const access = /^(LD|ST)U?R([BHSDQWX])[BH]?(ui|i|ro[WX]|pre|post)$/.exec(name);
  if (access) checks.push(['bytes', { ...BITS, Q: 128, W: 32, X: 64 }[access[2]] / 8, ours.address?.bytes]);
  if (/^G?LD/.test(name) && ours.address) checks.push(['loads', true, ours.loads]);
  if (/^S?ST/.test(name) && ours.address) checks.push(['stores', true, ours.stores], ['loads', false, ours.loads]);
  if (/^(CAS|SWP|LD(ADD|CLR|EOR|SET|[SU]M(AX|IN))|LDA?X[RP]|STL?X[RP]|LDAR|STLR)/.test(name))
    checks.push(['atomic', 'atomic', ours.operation]);
  return checks
    .filter(([, theirs, own]) => theirs !== own)
    .map(([what, theirs, own]) => `${what} ${own}, not ${theirs}`);
}

test("every instruction is decoded as LLVM's name for it says, in the usual syntax and in Apple's", () => {
  const known = aarch64Instructions().filter(({ text }) => !MATRIX.test(text));
  expect(new Set(known.map(({ text }) => text.split(/[\s.]/)[0])).size).toBeGreaterThan(1200);
  const wrong = known.flatMap(({ text, name }) =>
    disagreements(name, decoded('aarch64', text)).map((what) => `${text} (${name}): ${what}`),
  );
  expect(wrong).toEqual([]);
});
