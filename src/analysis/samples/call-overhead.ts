import type { Profile } from '../../model/hot-spots.ts';
import type { MachineCode, MachineFunction } from '../../model/machine-code.ts';
import { memo } from '../../model/memo.ts';
import { append } from '../../model/multimap.ts';
import type { StackId } from '../../model/samples.ts';
import { addTo, type CodePlace, instructionShares, placeOf, placeOfStack } from './places.ts';

/** Whether inlining would remove an instruction: it enters or leaves its function, or saves a register. */
function isEntryOrExit({ function: machine, instruction, loop }: CodePlace): boolean {
  const { instructions } = machine.file;
  if (loop) return false;
  if (instruction === machine.start || instructions.flow(instruction) === 'return') return true;
  if (instructions.opcode(instruction).operation === 'stack') return true;
  return (
    instructions.operands(instruction).writes.includes('sp') || /^(stp|ldp) .*\[sp/.test(instructions.text(instruction))
  );
}

/** By call instruction: the share of the time that goes into calling and returning, without the callee's own work. */
export function callOverheads(profile: Profile, code: MachineCode): Map<CodePlace, number> {
  const { stacks, weights, total } = profile.samples;
  const overheads = new Map<CodePlace, number>();
  const withoutCaller = new Map<MachineFunction, number>();
  const sampled = new Set<MachineFunction>();
  const isOverhead = memo(isEntryOrExit);
  const flowAt = ({ function: { file }, instruction }: CodePlace, offset = 0): string =>
    file.instructions.flow(instruction + offset);

  for (let stack = 1 as StackId; stack < weights.length; stack++) {
    const place = weights[stack] > 0 && placeOfStack(profile, stack);
    if (!place) continue;
    const share = weights[stack] / total;
    sampled.add(place.function);
    if (flowAt(place) === 'call') addTo(overheads, place, share);
    // A sample lands just after the instruction that took the time, here the return.
    else if (place.instruction > place.function.start && flowAt(place, -1) === 'call')
      addTo(overheads, placeOf(place.function, place.instruction - 1), share);
    else if (isOverhead(place)) {
      const caller = placeOfStack(profile, stacks.caller(stack));
      if (caller) addTo(overheads, caller, share);
      else addTo(withoutCaller, place.function, share);
    }
  }

  // Where the profile has no callers, the calls to a function divide its overhead as the code around them is hot.
  const calls = new Map<MachineFunction, CodePlace[]>();
  for (const machine of withoutCaller.size > 0 ? sampled : []) {
    for (const { target, instruction } of machine.calls) {
      const callee = code.functionsNamed(target).find((each) => withoutCaller.has(each));
      if (callee) append(calls, callee, placeOf(machine, instruction));
    }
  }
  for (const [callee, places] of calls) {
    const heats = places.map((place) => heatAround(profile, place) + Number.EPSILON);
    const sum = heats.reduce((a, b) => a + b);
    places.forEach((place, i) => {
      addTo(overheads, place, ((withoutCaller.get(callee) ?? 0) * heats[i]) / sum);
    });
  }
  return overheads;
}

function heatAround(profile: Profile, { function: { file }, instruction }: CodePlace): number {
  const shares = instructionShares(profile)(file);
  const block = file.blocks.at(instruction);
  let heat = 0;
  for (let at = file.blocks.start(block); at < file.blocks.end(block); at++) heat += shares.get(at) ?? 0;
  return heat;
}
