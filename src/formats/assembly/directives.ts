import { DEBUG_SECTIONS, type DebugSections } from '../dwarf/units.ts';

const KINDS = {
  loc: 'loc',
  file: 'file',
  section: 'section pushsection popsection previous text data bss',
  set: 'set equ',
  declare: 'type globl global',
  size: 'size',
  'frame-start': 'cfi_startproc',
  'frame-end': 'cfi_endproc',
  uleb: 'uleb128',
  sleb: 'sleb128',
  ascii: 'ascii',
  asciz: 'asciz string',
};

/** `.word` is AArch64's: no compiler writes it for x86, where it is half the size. */
const INTEGER_SIZES = { 1: 'byte', 2: 'short value hword 2byte', 4: 'long word int 4byte', 8: 'quad xword 8byte' };

/** A number is the size of the integer that the directive emits. */
export type Directive = keyof typeof KINDS | 'other' | number;

export function directiveOf(word: string): Directive {
  const keyIn = (table: Record<string, string>): string | undefined =>
    Object.keys(table).find((key) => table[key].split(' ').includes(word.slice(1)));
  return (keyIn(KINDS) as Directive | undefined) ?? (Number(keyIn(INTEGER_SIZES)) || 'other');
}

/** `code` takes in ordinary data too, since jump tables lie there. */
export function sectionKind(operands: string): keyof DebugSections | 'code' | 'ignored' {
  const debug = /^(?:\.|__DWARF,__)debug_([\w.]+)/.exec(operands)?.[1];
  if (debug === undefined) return /^(\.|\w+,__)(gcc_except_tab|eh_frame|apple_)/.test(operands) ? 'ignored' : 'code';
  // Mach-O cuts section names short.
  const name = debug === 'str_offs' ? 'str_offsets' : debug;
  return DEBUG_SECTIONS.find((section) => section === name) ?? 'ignored';
}
