import { baseAddress, functionAround, instructionAt } from '../../model/binary-image.ts';
import type { Profile } from '../../model/hot-spots.ts';
import { type CodeImage, innermostLoopAt, type MachineFunction, type MachineLoop } from '../../model/machine-code.ts';
import { memo, memoPerObject } from '../../model/memo.ts';
import { NO_STACK, type StackId } from '../../model/samples.ts';

/** An instruction. There is one object for each that is asked about, so it can be a key. */
export interface CodePlace {
  readonly function: MachineFunction;
  readonly instruction: number;
  /** The innermost loop around it. */
  readonly loop: MachineLoop | null;
}

const placesIn = memoPerObject((_: CodeImage) => new Map<number, CodePlace>());

export function placeOf(machine: MachineFunction, instruction: number): CodePlace {
  const places = placesIn(machine.file);
  let place = places.get(instruction);
  if (!place) {
    place = {
      function: machine,
      instruction,
      loop: innermostLoopAt(machine, instruction),
    };
    places.set(instruction, place);
  }
  return place;
}

/** Gives the instruction that holds the byte at one of a profile's addresses. */
export const placeFinder = memoPerObject((image: CodeImage) => {
  const base = baseAddress(image.binary?.segments ?? []);
  return memo((address: number): CodePlace | null => {
    const instruction = instructionAt(image, base + address);
    const machine = functionAround(image, instruction);
    return machine && instruction < machine.end ? placeOf(machine, instruction) : null;
  });
});

/** Where a stack's innermost frame is; null in code that was not read. */
export function placeOfStack({ samples: { stacks }, images }: Profile, stack: StackId): CodePlace | null {
  const image = stack === NO_STACK ? null : images[stacks.binary(stack)];
  return image ? placeFinder(image)(stacks.address(stack)) : null;
}

export function addTo<Key>(sums: Map<Key, number>, key: Key, amount: number): void {
  sums.set(key, (sums.get(key) ?? 0) + amount);
}

/** What was spent in each instruction itself, as a share of the whole. */
export const sharesByPlace = memoPerObject((profile: Profile): ReadonlyMap<CodePlace, number> => {
  const { weights, total } = profile.samples;
  const shares = new Map<CodePlace, number>();
  for (let stack = 1 as StackId; stack < weights.length; stack++) {
    const place = weights[stack] > 0 && placeOfStack(profile, stack);
    if (place) addTo(shares, place, weights[stack] / total);
  }
  return shares;
});

/** The same for the instructions of each image, by their numbers. */
export const instructionShares = memoPerObject(
  (profile: Profile): ((image: CodeImage) => ReadonlyMap<number, number>) =>
    memo((image: CodeImage) => {
      const own = [...sharesByPlace(profile)].filter(([place]) => place.function.file === image);
      return new Map(own.map(([{ instruction }, share]) => [instruction, share]));
    }),
);
