// Nested loops that start at one instruction make one machine loop. The inner one is then often its first block alone.
import { instructionsOf, type MachineLoop } from '../../model/machine-code.ts';

export const lastOfHeader = ({ header, function: { file } }: MachineLoop): number =>
  file.blocks.end(file.blocks.at(header)) - 1;

/** The instructions of a machine loop's first block, if that is a loop of its own made of what `isInside`; else null. */
export function repeatedHeader(loop: MachineLoop, isInside: (instruction: number) => boolean): number[] | null {
  const last = lastOfHeader(loop);
  if (loop.latches.length < 2 || !loop.latches.includes(last)) return null;
  const { file } = loop.function;
  const block = instructionsOf([{ start: loop.header, end: last + 1 }]);
  // The test that skips an inner loop can also lead straight back to the header.
  const others = block.filter((at) => !isInside(at));
  return 2 * others.length < block.length && others.every((at) => file.instructions.flow(at) === 'next') ? block : null;
}
