// A loop that moves one structure at a time through a vector register has the instructions of a copy or a fill in lanes.
// What lies around it tells them apart.
import { computes } from '../../model/instructions/opcode.ts';
import { holds, instructionsOf, type MachineLoop } from '../../model/machine-code.ts';
import { memoPerObject } from '../../model/memo.ts';
import { frameRegisters, isStackSlot, loopSteps, type Step } from '../machine/data-flow.ts';
import { isDense, streamsOf } from '../machine/elements.ts';
import { countsByOne, inductionOf } from '../machine/induction.ts';
import { loopWork } from '../machine/loop-work.ts';
import { bodyOf } from '../machine/work.ts';
import { EventKind } from '../remarks/events.ts';
import type { LoopEvent } from '../remarks/loop-event.ts';
import type { Evidence } from './evidence.ts';
import { usesIntrinsics } from './intrinsics.ts';
import type { PlacedLoop } from './place-loops.ts';
import type { Scopes } from './scopes.ts';

/** The value that a loop fills with is made within so many instructions before it. */
const MAX_PREHEADER = 24;

const packedLines = memoPerObject(
  (evidence: Evidence) =>
    new Set(Array.from(evidence.events.all(EventKind.Packed), (row) => evidence.lineOf(evidence.locationOf(row)))),
);

/** Whether the main loop of a copy, which seems to work in lanes, only moves values that are as wide as a vector. */
export function movesWholeValues(
  evidence: Evidence,
  scopes: Scopes,
  parts: readonly PlacedLoop[],
  event: LoopEvent | null,
): boolean {
  const [main] = parts;
  const { loop, place, votes } = main;
  const { kind, isScalable } = loopWork(loop);
  if ((kind !== 'copy' && kind !== 'fill') || isScalable || event?.fate === 'vectorized') return false;
  if (parts.some((part) => mayBeRemainder(part.loop, loop)) || worksOnElements(loop)) return false;
  if (usesIntrinsics(evidence, place.source, loop)) return false;
  if (votes.some(({ frame }) => packedLines(evidence).has(evidence.lineOf(scopes.locationOf(frame))))) return false;
  if (hasStraightRemainder(loop)) return false;
  // Elements that cannot overlap are copied by `memcpy`, and the others need a scalar loop beside this one.
  if (event?.fate === 'scalar' || kind === 'copy') return true;
  // Only a fill of a fixed number of elements needs no remainder.
  return countsByOne(inductionOf(loopSteps(loop))) || hasGuard(scopes, main) || fillsWithLoadedValue(loop);
}

/** Whether a loop could be the remainder of a copy or a fill by `main`, and not another branch of the source loop. */
function mayBeRemainder(loop: MachineLoop, main: MachineLoop): boolean {
  const { inLanes, vectorBits } = loopWork(loop);
  if (!loop.isInner || (inLanes && vectorBits >= loopWork(main).vectorBits)) return false;
  const { steps, data, induction } = bodyOf(loopSteps(loop), loop.function, true);
  const stores = induction.accesses.filter(({ step }) => step.operands.stores);
  const works = (step: Step): boolean =>
    step.opcode.flow === 'call' || (computes(step.opcode.operation) && data.has(step));
  return stores.length > 0 && streamsOf(stores).every(isDense) && !steps.some(works);
}

/** Whether it rearranges lanes, or stores under a mask. */
function worksOnElements({ ownBlocks, function: { file } }: MachineLoop): boolean {
  return instructionsOf(ownBlocks).some((at) => {
    const { operation, vectorBits } = file.instructions.opcode(at);
    return vectorBits > 0 && (operation !== 'move' || /maskmov|\{%?k|^(ld|st)[234]/.test(file.instructions.text(at)));
  });
}

/** Whether the statement that stores vectors in the loop stores single elements beside it. */
function hasStraightRemainder(loop: MachineLoop): boolean {
  const { file, start, end } = loop.function;
  const isStore = (at: number): boolean => file.instructions.operands(at).stores;
  const storing = new Set(
    instructionsOf(loop.ownBlocks)
      .filter(isStore)
      .map((at) => file.frames[at]),
  );
  for (let at = start; at < end; at++) {
    if (!storing.has(file.frames[at]) || !isStore(at) || file.instructions.opcode(at).vectorBits > 0) continue;
    if (file.instructions.operands(at).address?.base !== 'sp') return true;
  }
  return false;
}

/** Whether the source loop branches outside its machine loop, as it does to skip a count of zero. */
function hasGuard(scopes: Scopes, { loop, scope: { loopScope }, place }: PlacedLoop): boolean {
  const { file, start, end } = loop.function;
  const latch = file.frames[loop.latches[0]];
  for (let at = start; at < end; at++) {
    if (file.instructions.flow(at) !== 'branch' || holds(loop.blocks, at)) continue;
    const frame = file.frames[at];
    if (
      place.source && loopScope ? scopes.of(frame).isWithin(loopScope) : frame === latch && !scopes.of(frame).isUnknown
    )
      return true;
  }
  return false;
}

/** Whether what it stores was loaded whole from a variable, and neither spread over lanes nor taken from the constants. */
function fillsWithLoadedValue({ header, ownBlocks, function: machine }: MachineLoop): boolean {
  const { start } = machine;
  const { instructions } = machine.file;
  const writerOf = (register: string | null | undefined, before: number): number | null => {
    for (let at = before - 1; at >= Math.max(start, Math.min(before, header) - MAX_PREHEADER); at--)
      if (instructions.operands(at).writes.includes(register ?? '')) return at;
    return null;
  };
  const spillFor = (load: number): number | null => {
    const reload = instructions.operands(load);
    if (!reload.address || !isStackSlot(reload, frameRegisters(machine))) return null;
    const { base, offset, bytes } = reload.address;
    for (let at = load - 1; at >= start; at--) {
      const { stores, address } = instructions.operands(at);
      if (stores && address?.base === base && address.offset === offset && address.bytes === bytes) return at;
    }
    return null;
  };
  const storesLoadedValue = (store: number): boolean => {
    const load = writerOf(instructions.operands(store).reads[0], store);
    if (load === null || instructions.opcode(load).operation !== 'move') return false;
    const { loads, address } = instructions.operands(load);
    // A call between the value and the loop puts the value on the stack.
    const spill = loads ? spillFor(load) : null;
    if (spill !== null) return storesLoadedValue(spill);
    const page = writerOf(address?.base, load);
    return loads && address?.base !== 'ip' && (page === null || instructions.opcode(page).mnemonic !== 'adrp');
  };
  return storesLoadedValue(instructionsOf(ownBlocks).find((at) => instructions.operands(at).stores) as number);
}
