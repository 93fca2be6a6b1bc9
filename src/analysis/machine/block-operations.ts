// GCC can write `memset`, `memcpy` and the copy of a large structure in place: as a string instruction, or as a small loop.
import type { OperationClass } from '../../model/instructions/opcode.ts';
import { type CodeImage, instructionsOf, type MachineLoop } from '../../model/machine-code.ts';

const MOVING: OperationClass[] = ['move', 'resize', 'address', 'nop'];
const COUNTING: OperationClass[] = ['add', 'compare', 'control'];

/** Whether a loop has one path, and does nothing but count and move memory. */
export function onlyMovesMemory({ isInner, forks, ownBlocks, function: { file } }: MachineLoop): boolean {
  if (!isInner || forks > 0 || file.dialect === 'other') return false;
  const { instructions } = file;
  const own = instructionsOf(ownBlocks);
  const isMoveOrCount = (at: number): boolean => {
    const { operation, flow, isFloat, vectorBits } = instructions.opcode(at);
    if (MOVING.includes(operation)) return true;
    const { loads, stores } = instructions.operands(at);
    return COUNTING.includes(operation) && flow !== 'call' && !isFloat && vectorBits === 0 && !stores && !loads;
  };
  return own.every(isMoveOrCount) && own.some((at) => instructions.operands(at).stores);
}

/** All that the compiler writes for one operation has one source position. */
export function mayBeBlockOperation(loop: MachineLoop): boolean {
  const { frames } = loop.function.file;
  return instructionsOf(loop.ownBlocks).every((at) => frames[at] === frames[loop.header]) && onlyMovesMemory(loop);
}

/** The function that some instructions stand for, given those that are in a string instruction or a loop of this kind. */
export function blockOperationOf({ instructions }: CodeImage, own: readonly number[]): 'memset' | 'memcpy' {
  const copies = (at: number): boolean =>
    instructions.opcode(at).operation === 'string'
      ? /movs/.test(instructions.opcode(at).mnemonic)
      : instructions.operands(at).loads;
  return own.some(copies) ? 'memcpy' : 'memset';
}
