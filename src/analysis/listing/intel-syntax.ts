// A capture keeps AT&T syntax only, and must open where there is no disassembler to ask for the other.
import type { Opcode, Operands } from '../../model/instructions/opcode.ts';

const SIZE_NAMES: Record<number, string | undefined> = {
  1: 'byte',
  2: 'word',
  4: 'dword',
  8: 'qword',
  10: 'tbyte',
  16: 'xmmword',
  32: 'ymmword',
  64: 'zmmword',
};
const SUFFIX_BYTES: Record<string, number> = { b: 1, w: 2, l: 4, q: 8 };
const RENAMED: Record<string, string | undefined> = {
  cbtw: 'cbw',
  cwtl: 'cwde',
  cltq: 'cdqe',
  cwtd: 'cwd',
  cltd: 'cdq',
  cqto: 'cqo',
  movslq: 'movsxd',
};
const CONDITION = 'n?(?:[abgl]e?|[ceopsz])|p[eo]';
/** The instructions that AT&T syntax gives a suffix for their size. */
const SUFFIXED = new RegExp(
  `^(ad[cd]|ad[co]x|andn?|bextr|bls(?:i|r|msk)|bs[fr]|bswap|bt[crs]?|bzhi|call|cmov(?:${CONDITION})|cmp|cmpxchg|crc32|dec|i?div|i?mul|inc|jmp|lea|leave|[lt]zcnt|mov|movabs|movbe|movnti|mulx|neg|no[pt]|x?or|pdep|pext|pop|popcnt|push|r[co][lr]|rorx|rdrand|rdseed|ret|s[ah][lr]x?|sbb|sh[lr]d|sub|test|xadd|xchg|v?cvtu?si2s[sdh]|v?cvtt?s[sdh]2u?si|pushf|popf)([bwlq])$`,
);
const EXTENDING = /^mov([sz])([bw])[wlq]$/;
const STRING = /^(movs|stos|lods|scas|cmps)([bwlq])$/;
const X87 = /^(fi?(?:ld|stp?|sttp|add|subr?|mul|divr?|comp?))(ll|[slqt])$/;
const X87_BYTES: Record<string, number> = { fs: 4, fl: 8, ft: 10, is: 2, il: 4, ill: 8, iq: 8 };
/** These say in their suffix how wide their source is. */
const NARROWING = /^(vcvt\w+2\w+?|vfpclassp[sdh])([xyz])$/;

/** The mnemonic in Intel's spelling, with the size of its memory operand where only the suffix gave that. */
function translated(name: string, { texts, address }: Operands): [mnemonic: string, bytes?: number] {
  const isVector = texts.some((text) => text.includes('mm'));
  const [, extension, source] = EXTENDING.exec(name) ?? [];
  if (extension) return [`mov${extension}x`, SUFFIX_BYTES[source]];
  const [, string, unit] = (!isVector && STRING.exec(name)) || [];
  if (string) return [string + unit.replace('l', 'd'), SUFFIX_BYTES[unit]];
  const [, float, precision] = (address && X87.exec(name)) || [];
  if (float) return [float, X87_BYTES[(float[1] === 'i' ? 'i' : 'f') + precision]];
  // AT&T assemblers swap these where the result is not the top of the stack.
  if (/^f(sub|div)r?p?$/.test(name) && texts.length === 2 && texts[0] !== '%st')
    return [name.replace(/(?<=^f...)r?/, (reversed) => (reversed ? '' : 'r'))];
  const [, narrowing, width] = NARROWING.exec(name) ?? [];
  if (narrowing) return [narrowing, 16 << 'xyz'.indexOf(width)];
  const [, plain, suffix] = (!(isVector && name === 'movq') && SUFFIXED.exec(name)) || [];
  if (plain) return /2u?si$/.test(plain) ? [plain] : [plain, SUFFIX_BYTES[suffix]];
  return [RENAMED[name] ?? name, name.endsWith('mxcsr') ? 4 : name.startsWith('prefetch') ? 1 : undefined];
}

const MEMORY = /^(%\w+:)?(.*?)(?:\((%\w+)?(?:, ?(%\w+)(?:, ?(\d))?)?\))?$/;

function memoryOperand(text: string, bytes: number): string {
  const [, segment = '', offset, base, index, scale = '1'] = MEMORY.exec(text) as RegExpExecArray;
  const terms = [
    base,
    index && (scale === '1' && base ? index : `${scale}*${index}`),
    /^(0x)?0$/.test(offset) ? '' : offset,
  ];
  const sum = terms.filter(Boolean).join(' + ').replace('+ -', '- ') || '0';
  return `${SIZE_NAMES[bytes] ? `${SIZE_NAMES[bytes]} ptr ` : ''}${segment}[${sum}]`;
}

/** An instruction that was written in AT&T syntax, in Intel's. */
export function intelSyntax({ mnemonic, flow, operation }: Opcode, operands: Operands): string {
  const prefixEnd = mnemonic.lastIndexOf(' ') + 1;
  const [name, suffixBytes] = translated(mnemonic.slice(prefixEnd), operands);
  const bytes = operation === 'address' ? 0 : (suffixBytes ?? (flow === 'next' ? (operands.address?.bytes ?? 0) : 8));
  const texts = operands.texts.map((decorated) => {
    const [, star, operand, decoration] = /^(\*?)(.*?)((?: ?\{.*)?)$/.exec(decorated) as RegExpExecArray;
    const isMemory = !/^(\$|$|%\w+$|%st)/.test(operand) && (flow === 'next' || star !== '');
    return ((isMemory ? memoryOperand(operand, bytes) : operand.replace(/^\$/, '')) + decoration).replaceAll('%', '');
  });
  return `${mnemonic.slice(0, prefixEnd)}${name} ${texts.join(', ')}`.trimEnd();
}
