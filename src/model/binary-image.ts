import type { CodeImage, InstructionRange, MachineFunction, Segment } from './machine-code.ts';
import { memoPerObject } from './memo.ts';
import { countUpTo } from './sorted.ts';

/** Null for an assembly file, which does not say how long an instruction is. */
export function bytesOf({ binary }: CodeImage, { start, end }: InstructionRange): number | null {
  if (!binary) return null;
  let bytes = 0;
  for (let at = start; at < end; at++) bytes += binary.sizes[at];
  return bytes;
}

/** The runs of instructions that follow each other in memory, by address. A cold part is a run of its own. */
const runsOf = memoPerObject(({ addresses, binary }: CodeImage) => {
  const runs: InstructionRange[] = [];
  if (!addresses || !binary) return { runs, starts: [] };
  for (let at = 0; at < addresses.length; at++) {
    if (addresses[at] === addresses[at - 1] + binary.sizes[at - 1]) runs[runs.length - 1].end++;
    else runs.push({ start: at, end: at + 1 });
  }
  runs.sort((a, b) => addresses[a.start] - addresses[b.start]);
  return { runs, starts: runs.map(({ start }) => addresses[start]) };
});

/** The instruction that holds the byte at a link-time address, or -1. */
export function instructionAt(image: CodeImage, address: number): number {
  const { addresses, binary } = image;
  const { runs, starts } = runsOf(image);
  const run = runs[countUpTo(starts, address) - 1];
  if (!run || !addresses || !binary) return -1;
  const at = run.start + countUpTo(addresses.subarray(run.start, run.end), address) - 1;
  return address < addresses[at] + binary.sizes[at] ? at : -1;
}

/** The link-time address of an offset in the file, or null if that part is not loaded. */
export function addressOfOffset(segments: readonly Segment[], offset: number): number | null {
  const segment = segments.find((segment) => offset >= segment.offset && offset < segment.offset + segment.size);
  return segment ? segment.address + offset - segment.offset : null;
}

/** The address of the file's start, from which profilers count. */
export function baseAddress(segments: readonly Segment[]): number {
  const first = segments.find(({ size }) => size > 0);
  return first ? first.address - first.offset : 0;
}

const functionStarts = memoPerObject(({ functions }: CodeImage) => functions.map(({ start }) => start));

export const functionAround = (image: CodeImage, instruction: number): MachineFunction | undefined =>
  image.functions[countUpTo(functionStarts(image), instruction) - 1];
