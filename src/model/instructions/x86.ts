// Takes the spellings of LLVM, GCC and GNU objdump, in AT&T and Intel syntax.
import { classifier, type Flow, makeOpcode, type Opcode, type OperationClass } from './opcode.ts';

const flowClass = classifier<Flow>([
  ['call', 'l?call[wlq]?'],
  ['jump', 'l?jmp(abs|[wlq])?'],
  ['branch', 'j[a-z]{1,4}|loop(n?[ez])?[lq]?|xbegin'],
  ['return', '(l|i|ui|sys)?ret[fn]?[wldq]?|sysexit[lq]?|eret[su]'],
  ['trap', 'ud[012][abwlq]?|hlt|int3'],
]);

const withoutPrefix = (mnemonic: string): string => mnemonic.slice(mnemonic.lastIndexOf(' ') + 1);
export const flowOf = (mnemonic: string): Flow => flowClass(withoutPrefix(mnemonic)) ?? 'next';

const sized = (names: string): string => `(${names})[bwlq]?`;

const integerClass = classifier<OperationClass>([
  ['nop', 'nop[wlq]?|endbr(32|64)|pause|prefetch\\w*|vzero(upper|all)|f?wait|fnop'],
  ['resize', 'mov[sz](b[wlq]|w[lq]|lq|xd?|x[bwl])|c(btw|wtl|ltq|wtd|ltd|qto|bw|wde?|dqe?|qo)'],
  ['string', '(movs|stos|lods|scas|cmps)[bwldq]?'],
  ['move', sized('mov|movabs|movbe|movnti|xchg')],
  ['address', sized('lea')],
  ['stack', sized('push[f2]?p?|pop[f2]?p?|leave|enter')],
  ['atomic', 'mfence|cmp\\w+xadd'],
  ['add', sized('add|sub|adc|sbb|inc|dec|neg|adcx|adox|xadd')],
  ['multiply', sized('i?mul|mulx')],
  ['divide', sized('i?div')],
  ['logic', sized('and|andn|x?or|not|bt[crs]|bls(i|r|msk)|bzhi')],
  ['shift', sized('s[ah][lr][dx]?|r[oc][lr]|rorx|bextr')],
  ['compare', sized('cmp|test|bt|c(cmp|test)[a-z]{1,2}')],
  ['select', '(cf?c?mov|set)(?!ssbsy)[a-z]+'],
  ['count-bits', sized('popcnt|[lt]zcnt|bs[fr]')],
  ['arithmetic', sized('pdep|pext|bswap|crc32')],
  ['mask', 'k(add|andn?|mov|not|x?n?or|(or)?test|shift[lr]|unpck[bwd])[bwdq]'],
]);

const x87Class = classifier<OperationClass>([
  ['add', 'fi?(add|subr?)[pslt]?'],
  ['multiply', 'fi?mul[pslt]?'],
  ['divide', 'fi?divr?[pslt]?|fprem1?'],
  ['square-root', 'fsqrt'],
  ['compare', 'f[ui]?com\\w*|ftst'],
  ['select', 'fcmov\\w+'],
  ['convert', 'fi(ld|stt?p?)(s|l|ll|q)?'],
  ['round', 'frndint'],
  ['move', 'f(ld|stp?)[slt]?|fld[1z]|fxch'],
  ['arithmetic', 'f(abs|chs|sin|cos|sincos|pa?tan|scale|2xm1|yl2x(p1)?)'],
]);

const FLOAT = '([ps][sdh]|bf16)';

/** For names without their leading `v`. */
const vectorClass = classifier<OperationClass>([
  ['nop', '(gather|scatter)pf\\w+'],
  ['gather', 'p?gather\\w+'],
  ['scatter', 'p?scatter\\w+'],
  ['mask', 'p?movmsk\\w+|pmov(m2[bwdq]|[bwdq]2m)|pbroadcastm\\w+'],
  ['broadcast', 'p?broadcast\\w+|movddup'],
  ['insert', 'pinsr[bwdq]|insert\\w+'],
  ['extract', 'pextr[bwdq]|extract\\w+|extrq'],
  ['resize', 'pmov([sz]x|u?s)?[bwdq]{2}|pack[su]s\\w+'],
  ['shuffle', 'p?(shuf|unpck|perm|align|compress|expand)\\w*|mov(hl|lh|[hl])p[sd]|movs[hl]dup|ps[lr]ldq'],
  ['shuffle', 'p?blend([wd]|p[sd])'],
  ['move', 'p?(mask)?mov\\w*|lddqu'],
  ['select', 'p?blend[vm]\\w+|pcmov'],
  ['convert', '(cvt|bcstne)\\w+'],
  ['multiply-add', 'f[nc]?m(add|sub)\\w+|4fn?madd\\w+|p(madd|4?dp|macs|madcs)\\w+|dp(bf16|ph)?p[sd]'],
  ['reduce', 'p?h(add|sub|minpos)\\w+'],
  ['add', `(add|sub|addsub)${FLOAT}|p(add|sub)\\w+`],
  ['multiply', `(fc?)?mulc?${FLOAT}|p(cl)?mul(?!tishift)\\w+`],
  ['divide', `div${FLOAT}`],
  ['square-root', `sqrt${FLOAT}`],
  ['min-max', 'p?(min|max)\\w+|range\\w+'],
  ['logic', 'p?(andn?|x?or|ternlog)(p[sd]|[dq])?'],
  ['shift', 'p(s[lr][la]|ro[lrt]|sh[lra]|multishift)\\w+'],
  ['compare', 'p?(cmp|test)\\w*|u?com[ix]\\w+|pcom\\w+|fpclass\\w+'],
  ['round', '(round|rndscale)\\w+'],
  ['count-bits', 'p(opcnt|lzcnt)\\w'],
]);

const BITS: Record<string, number> = { b: 8, w: 16, d: 32, q: 64 };
const FLOAT_BITS: Record<string, number> = { h: 16, s: 32, d: 64 };
const REGISTER_BITS: Record<string, number> = { m: 64, x: 128, y: 256, z: 512 };

/** The width of the type on one side of a conversion's name, such as `ps` or `udq`. */
function convertedBits(type: string): number {
  if (/bf16/.test(type)) return 16;
  const float = /[ps]([sdh])[xyz]?$/.exec(type);
  if (float) return FLOAT_BITS[float[1]];
  return /qq/.test(type) ? 64 : /dq|pi/.test(type) ? 32 : /w$/.test(type) ? 16 : /f8/.test(type) ? 8 : 0;
}

/** The widths of the elements that a conversion or a resize reads and writes. */
export function resizedBits(name: string): [from: number, to: number] | null {
  const resize = /^pmov(?:[sz]x|u?s)?([bwdq])([bwdq])$|^pack[su]s([wd])([bw])$/.exec(name);
  if (resize) return [BITS[resize[1] ?? resize[3]], BITS[resize[2] ?? resize[4]]];
  const conversion = /^cvt(?:ne2?|2)?(\w+?)2(\w+)$/.exec(name);
  return conversion && [convertedBits(conversion[1]), convertedBits(conversion[2])];
}

/** The width of the lanes that hold the result. */
function integerBits(name: string): number {
  if (/^p(andn?|x?or|ternlog|test$|cmov)|^(mov(nt)?dq[au]?$|lddqu|maskmovdqu)|128$|^ps[lr]ldq|^palignr/.test(name))
    return 0;
  const numbered = /(?:dq[au]|[if])(8|16|32|64)(?:x\d)?$/.exec(name);
  if (numbered) return Number(numbered[1]);
  if (/^(pmaddubsw|p?sadbw|mpsadbw|dbpsadbw)$/.test(name)) return name === 'psadbw' ? 64 : 16;
  if (/^p(dp|4dp)/.test(name)) return 32;
  if (/^(pclmul|pmadd52|punpck[hl]qdq)/.test(name)) return 64;
  if (/^(pcmp[ei]str|gf2p8)/.test(name)) return 8;
  const lane = /^punpck[hl]([bwd])|^pmov([bwdq])2m$/.exec(name);
  return BITS[lane?.[1] ?? lane?.[2] ?? name[name.length - 1]] ?? 0;
}

/** GNU objdump 2.40 puts a stray `l` before a few mnemonics when it is asked for suffixes. */
function vectorOpcode(mnemonic: string, registerBits: number): Opcode {
  const name = mnemonic.replace(/^l?v/, '');
  const operation = vectorClass(name) ?? 'arithmetic';
  if (/^mov(nt)?[dqw]$|^mov(q2dq|dq2q)$/.test(name))
    return makeOpcode(mnemonic, 'move', { elementBits: BITS[name[name.length - 1]] });
  const resized = resizedBits(name);
  if (resized) {
    const isScalar = /^cvtt?u?s[sdhi]2/.test(name);
    const fields = { isFloat: operation === 'convert', elementBits: Math.max(...resized) };
    return makeOpcode(mnemonic, operation, { ...fields, vectorBits: isScalar ? 0 : registerBits });
  }
  const isInteger = /^p(?!erm(il2?|[it]2)?p[sd]$)/.test(name);
  const float = isInteger ? null : /([ps])([sdh])[xyz]?$|(?<=comi)(s)bf16$|bf16$/.exec(name);
  if (!float && name !== 'movddup' && !/^movs[hl]dup$/.test(name))
    return makeOpcode(mnemonic, operation, { elementBits: integerBits(name), vectorBits: registerBits });
  const isScalar = (float?.[1] ?? float?.[3]) === 's' && operation !== 'broadcast';
  // These serve any type of lane, since their encoding is the shortest.
  const isUntyped = operation === 'logic' || /^mov(nt|[au])p[sd]$/.test(name);
  const bits = float ? (FLOAT_BITS[float[2]] ?? 16) : name === 'movddup' ? 64 : 32;
  return makeOpcode(mnemonic, operation, {
    isFloat: true,
    elementBits: isUntyped ? 0 : bits,
    vectorBits: isScalar ? 0 : registerBits,
  });
}

/** `movq`, `movsd` and `cmpsd` also name vector instructions, and `xchg` is atomic only on memory. */
export const isPlain = (mnemonic: string): boolean =>
  flowOf(mnemonic) !== 'next' || (!/^(mov[qw]|movsd|cmpsd|xchg.?)$/.test(mnemonic) && !!integerClass(mnemonic));

/** The letter of the widest vector register, or `[` for a scalar instruction on memory. */
export function shapeOf(text: string): string {
  if (!/mm|fpclass/.test(text)) return /[([]/.test(text) ? '[' : '';
  let widest = '';
  for (const [, letter] of text.matchAll(/(?<![\w.$])([xyz]?)mm\d\d?(?![\w.$(@])/g))
    if ((letter || 'm') > widest) widest = letter || 'm';
  // A conversion that narrows from memory names the source's width in a suffix, or in Intel syntax before the address.
  const source = /^l?v(?:cvt|fpclass)\w+([xyz]) |\b([xyz])mmword/i.exec(text);
  const letter = (source?.[1] ?? source?.[2] ?? '').toLowerCase();
  const isNarrowed =
    widest === 'y' &&
    /^vcvt(t?pd2|u?qq2ps|u?dq2ph|ps2phx|neps2bf16)(?!u?qq)\w* [^%{]*[(]/.test(text) &&
    !text.includes('{1to4');
  return isNarrowed ? 'z' : letter > widest ? letter : widest;
}

export function opcodeOf(mnemonic: string, shape: string): Opcode {
  const flow = flowOf(mnemonic);
  if (flow !== 'next') return makeOpcode(mnemonic, 'control', { flow });
  if (mnemonic.startsWith('lock ') || (mnemonic.startsWith('xchg') && shape === '['))
    return makeOpcode(mnemonic, 'atomic');
  const name = withoutPrefix(mnemonic);
  if (shape in REGISTER_BITS) return vectorOpcode(name, REGISTER_BITS[shape]);
  // These can have no vector register, since they read memory into a general or a mask register.
  if (/^v?(cvtt?s[sdh]2u?si|fpclass)/.test(name)) return vectorOpcode(name, 128);
  const x87 = x87Class(name);
  return makeOpcode(mnemonic, x87 ?? integerClass(name) ?? 'other', { isFloat: x87 !== undefined });
}
