import type { RemarkSet } from '../../model/build.ts';
import { EMPTY_STRING } from '../../model/ids.ts';
import type { CodeImage, MachineCall } from '../../model/machine-code.ts';
import { briefName } from '../symbols/readable-name.ts';
import { intelSyntax } from './intel-syntax.ts';

const ADDRESS_LABEL = /\.L[\da-f]+/;
const MANGLED = /"?(?<![\w.$])(?:\.L|l)?_?(_[ZR][\w$.]+?)(?:\$local)?"?(?![\w$.])/g;

/** An instruction for people: names are readable, and a comment gives the one that the operands do not show. */
export function instructionText(
  { remarks: { pools }, demangle }: RemarkSet,
  { instructions, dialect, binary }: CodeImage,
  instruction: number,
  call: MachineCall | undefined,
  isIntel: boolean,
): { text: string; comment: string | null } {
  const readable = (symbol: string): string => briefName(demangle(symbol));
  const written =
    isIntel && dialect === 'x86-att'
      ? intelSyntax(instructions.opcode(instruction), instructions.operands(instruction))
      : // binutils leaves out the space between operands.
        instructions.text(instruction).replace(/,(?=[^ ])(?![^(]*\))/g, ', ');
  const reference = binary?.referenceOf(instruction);
  const symbol = pools.text(reference?.symbol ?? call?.target ?? EMPTY_STRING);
  if (!binary) {
    const text = written.replace(MANGLED, (_, mangled) => readable(mangled));
    return { text, comment: symbol && !written.includes(symbol) ? readable(symbol) : null };
  }
  if (!reference || !ADDRESS_LABEL.test(written)) return { text: written, comment: symbol ? readable(symbol) : null };
  const name = readable(symbol) + (reference.kind === 'slot' ? '@GOTPCREL' : '');
  return { text: written.replace(ADDRESS_LABEL, () => name), comment: null };
}
