// Takes the spellings of LLVM, GCC and GNU objdump, and Apple's, which moves the arrangement to the mnemonic.
import { classifier, type Flow, makeOpcode, type Opcode, type OperationClass } from './opcode.ts';

export const CONDITION = '(eq|ne|cs|cc|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)';
const ARRANGEMENT_SUFFIX = /(?<!^bc?)\.\d*[bhsdq]$/;

const flowClass = classifier<Flow>([
  ['call', 'bl|blr(a[ab]z?)?'],
  ['jump', 'b|br(a[ab]z?)?'],
  ['branch', `[ct]bn?z|bc?\\.\\w+|b${CONDITION}|cb[bh]?${CONDITION}`],
  ['return', 'e?ret(a[ab](sppcr?)?)?|drps'],
  ['trap', 'brk|udf|hlt'],
]);

export const flowOf = (mnemonic: string): Flow => flowClass(mnemonic) ?? 'next';

const operationClass = classifier<OperationClass>([
  ['nop', 'nop|hint|bti|yield|r?prf\\w+|(pac|aut|xpac)\\w+'],
  ['atomic', '(ld|st)(add|clr|eor|set|[su]m(ax|in)|b?f(add|max|min)(nm)?)[alpbh]*|(rcws?)?(cas|swp)\\w*|d[ms]b'],
  ['atomic', 'ld(a?x|a|ap|apu|la)[rp](s?[bhw])?|st(l?x|ll?|lu)[rp][bh]?'],
  ['string', '(cpyf?|setg?)[pme]\\w*'],
  ['broadcast', 'dup[mq]?|fdup|ld[1-4]r\\w*|movi|mvni|cpy|fcpy|index'],
  ['move', '(ld|st)\\w+|f?mov[knz]?|movprfx'],
  ['address', 'adrp?'],
  ['mask', 'while\\w+|p(true|false|test|first|next|unpk|sel|ext)\\w*|brk[abnp]\\w*|cntp|(rd|wr|set)ffrs?|cterm\\w+'],
  ['insert', 'insr?'],
  ['extract', '[su]mov|c?last[ab]'],
  ['resize', '[su]xt[bhwl]2?|(sq|uq)?xtu?n[2bt]?|[su]unpk(hi|lo)'],
  ['shuffle', '(zip|uzp|trn)q?[12]?|extq?|tb[lx]q?|splice|compact|rev64|luti\\d'],
  ['ordered-sum', 'fadda'],
  ['reduce', '([suf]?(add|max|min)(l|nm)?|and|e?or)q?v|[suf]?(add|max|min)(nm)?p'],
  ['multiply-add', '(b?f|[su]|us|su|sqr?d)?n?(c?m(add|sub|ad|sb|l[as])|mmla|c?v?dot|mop[as])\\w*'],
  ['multiply', '(b?f|[sup]|sqr?d)?n?(mul|mneg)\\w*'],
  ['divide', '[suf]divr?'],
  ['square-root', 'fsqrt'],
  ['convert', '(b?f|[su])j?cvt\\w*|b?f[12]cvt\\w*'],
  ['round', 'frint\\w+'],
  ['min-max', '(b?f|[su])a?(max|min|clamp)\\w*'],
  ['compare', 'f?c?cm[pn]\\w*|f?cm(eq|ne|g[et]|l[etos]|h[is]|tst|uo)|fac(g|l)[et]|tst|n?match'],
  ['select', 'f?csel|cs(et|etm|inc|inv|neg)|c(inc|inv|neg)|sel|bsl(1n|2n)?|nbsl|bi[tf]'],
  ['count-bits', 'cnt|cl[sz]|ctz'],
  ['add', '(b?f|[su]|us|su)?[qr]?h?(add|sub|ada|neg)\\w*|(adc|sbc|ngc)\\w*|([su]q)?(inc|dec)[bhwdp]'],
  ['logic', '(n?and|n?or[rn]?|eo[rn]|bic|not|mvn)s?|eor(3|bt|tb)|bcax|cnot'],
  ['shift', '(ls[lr]|as[r]|ror)[rvd]?|[su]?q?r?sh[lr]\\w*|[su]r?sra|s[lr]i|[su]?bf(m|i|iz|x|xil|c)|extr|xar|rax1'],
  [
    'arithmetic',
    '(f|sq)?abs|[suf]ab[ad]\\w*|rbit|rev\\w*|(crc32|aes|sha|sm[34])\\w+|[fu]r(ecp|sqrt)\\w|b(dep|ext|grp)',
  ],
  ['other', 'cnt[bhwd]|rds?vl'],
]);

const BITS: Record<string, number> = { b: 8, h: 16, s: 32, d: 64, q: 128 };

export const isPlain = (mnemonic: string): boolean => flowOf(mnemonic) !== 'next' || mnemonic === 'adrp';

/**
 * The kinds of the registers, without their numbers: `v.4s v.4s v.s[` for `fmul v0.4s, v1.4s, v2.s[1]`.
 * An opening bracket stands for the start of an address, or for a lane's index.
 */
export function shapeOf(text: string): string {
  const kinds = text.matchAll(
    /(?<![\w.$:#])(?:([wx])(?:\d\d?|zr)|([bhsdqvzp])\d\d?(\.\d*[bhsdq])?)(?![\w.$@])( ?\}?\[)?| \[/g,
  );
  let shape = '';
  for (const [, general, letter, arrangement = '', index] of kinds)
    shape += general ? ' x' : letter ? ` ${letter}${arrangement}${index ? '[' : ''}` : ' [';
  return shape;
}

export function opcodeOf(spelled: string, shape: string): Opcode {
  const flow = flowOf(spelled);
  if (flow !== 'next') return makeOpcode(spelled, 'control', { flow });
  const mnemonic = spelled.replace(ARRANGEMENT_SUFFIX, '');
  const suffix = spelled.slice(mnemonic.length);
  const [data, address = ''] = shape.replace(/ v(?!\.)/g, ` v${suffix}`).split(' [');
  const registers = data.split(' ').slice(1);
  const hasVectors = registers.some((kind) => kind[0] === 'v' || kind[0] === 'z');
  const operation = refined(
    operationClass(mnemonic) ?? (hasVectors ? 'arithmetic' : 'other'),
    mnemonic,
    registers,
    address,
  );
  const isFloat = /^(b?f(?!(m|i|xil|c)$)|[su]cvtf)/.test(mnemonic);
  if (operation === 'address' || operation === 'mask' || operation === 'nop') return makeOpcode(mnemonic, operation);

  const widths = registers.map((kind) => BITS[/([bhsdq])\[?$/.exec(kind)?.[1] ?? ''] ?? 0);
  const elementBits = Math.max(0, ...widths);
  const isScalable = registers.some((kind) => kind[0] === 'z');
  const wholeBits = registers.map((kind, i) =>
    kind === 'q' ? 128 : Number(/^v\.(\d+)\w$/.exec(kind)?.[1] ?? 0) * widths[i],
  );
  const reachesLane = ['insert', 'extract'].includes(operation);
  const vectorBits = isScalable || reachesLane ? 128 : Math.max(0, ...wholeBits);
  // Bitwise operations are spelled with byte lanes whatever they hold.
  const isUntyped =
    elementBits === 128 ||
    (vectorBits > 0 &&
      (operation === 'logic' || /^(mov|movprfx|bsl|bi[tf]|ext)$/.test(mnemonic)) &&
      !reachesLane &&
      operation !== 'broadcast');
  return makeOpcode(mnemonic, operation, { isFloat, elementBits: isUntyped ? 0 : elementBits, vectorBits, isScalable });
}

/** `mov`, `dup` and the loads and stores each spell several operations. */
function refined(operation: OperationClass, mnemonic: string, registers: string[], address: string): OperationClass {
  const [first = '', ...others] = registers;
  const isStore = mnemonic.startsWith('st');
  if (first[0] === 'p' && (operation !== 'compare' || !others.some((kind) => kind[0] === 'z'))) return 'mask';
  if (operation === 'shift' && /^[su]shll/.test(mnemonic)) return 'resize';
  if (operation === 'arithmetic' && mnemonic.startsWith('rev') && /^[vz]/.test(first)) return 'shuffle';
  if (operation !== 'move' && operation !== 'broadcast') return operation;
  if (address.includes('z')) return isStore ? 'scatter' : 'gather';
  if (/^(ld|st)/.test(mnemonic)) return registers.at(-1)?.endsWith('[') ? (isStore ? 'extract' : 'insert') : operation;
  if (first.endsWith('[')) return 'insert';
  if (!/^[vz]/.test(first)) return others.some((kind) => kind.endsWith('[')) ? 'extract' : 'move';
  const copiesVector = others.some((kind) => /^[vz]/.test(kind) && !kind.endsWith('['));
  return copiesVector ? operation : 'broadcast';
}
