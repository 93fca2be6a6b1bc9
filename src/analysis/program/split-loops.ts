// A second entry or a threaded jump can split one source loop into a nest of machine loops. Some of those have too few
// instructions of their own to be placed by them.
import { holds, instructionsOf, type MachineLoop } from '../../model/machine-code.ts';
import type { PlacedLoop } from './place-loops.ts';
import type { Scopes } from './scopes.ts';

/** Gives such a machine loop the place of the one in it. `placed` has each outer loop before those in it. */
export function joinSplitLoops(scopes: Scopes, placed: Map<MachineLoop, PlacedLoop>): void {
  for (const loop of [...placed.keys()].reverse()) {
    const [inner, outer] = [placed.get(loop) as PlacedLoop, loop.parent && placed.get(loop.parent)];
    if (!outer || !inner.place.source) continue;
    const isBetween = outer.loop.parent !== null && placed.get(outer.loop.parent)?.place.source === inner.place.source;
    const isPart = !outer.place.source && (isBetween || onlyLeadsInto(outer.loop, loop));
    if (isPart || reachesBeyond(scopes, inner, outer))
      placed.set(outer.loop, { ...outer, place: inner.place, scope: inner.scope });
  }
}

/** Whether a machine loop decides nothing itself, and goes round only from `inner`. */
function onlyLeadsInto({ latches, exits, forks }: MachineLoop, inner: MachineLoop): boolean {
  return exits.length + forks === 0 && latches.every((latch) => holds(inner.blocks, latch));
}

/** Whether a nested machine loop branches or calls in a source loop around that of the machine loop which holds it. */
function reachesBeyond(scopes: Scopes, inner: PlacedLoop, outer: PlacedLoop): boolean {
  const [wider, narrower] = [inner.scope.loopScope, outer.scope.loopScope];
  if (!wider || !narrower || wider === narrower || !narrower.isWithin(wider)) return false;
  if (inner.place.source !== wider.loop) return false;
  const { frames, instructions } = inner.loop.function.file;
  return instructionsOf(inner.loop.blocks).some((at) => {
    const scope = scopes.of(frames[at]);
    return instructions.flow(at) !== 'next' && !scope.isUnknown && scope.loopScope === wider;
  });
}
