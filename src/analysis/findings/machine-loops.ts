import { EMPTY_STRING, type LocationId, NO_LOCATION, type StringId } from '../../model/ids.ts';
import {
  type FrameId,
  type MachineCode,
  type MachineFunction,
  type MachineLoop,
  NO_FRAME,
} from '../../model/machine-code.ts';
import type { Evidence } from '../program/evidence.ts';

/** The machine loops that one copy of a source loop became: vector body, remainder, unrolled and so on. */
export interface CompiledLoop {
  /** The loop statement in the user's code, or their call to the library function that holds it; else NO_LOCATION. */
  site: LocationId;
  /** The library function called at `site`, if that holds the loop. */
  within: StringId;
  loops: MachineLoop[];
  /** Null if the assembly does not tell. */
  isVector: boolean | null;
  /** The positions of its instructions and of the calls inlined into it, as `Evidence.site` gives them. */
  locations: Set<LocationId>;
  /** The same for its latches and exits alone, each with the nearest position outwards in the user's code. */
  branches: Map<LocationId, LocationId>;
}

export const isVectorBody = ({ blockNames }: MachineLoop): boolean =>
  blockNames.some((name) => name.includes('vector.body'));

/** The inner loops of a function, grouped by the source loop that they came from. */
export function compiledLoops(evidence: Evidence, code: MachineCode, machine: MachineFunction): CompiledLoop[] {
  const { frames } = code;
  const groups = new Map<string, CompiledLoop>();
  const groupOfFrame = new Map<FrameId, CompiledLoop>();
  const inner = machine.loops.filter(({ isInner }) => isInner);
  for (const loop of [...inner.filter((loop) => !isVectorBody(loop)), ...inner.filter(isVectorBody)]) {
    const chainsAt = (instructions: number[]): FrameId[][] =>
      instructions.map((at) => frames.chain(machine.file.frames[at]).reverse()).filter(({ length }) => length > 0);
    const body = chainsAt(
      loop.blocks.flatMap(({ start, end }) => Array.from({ length: end - start }, (_, i) => start + i)),
    );
    const branches = chainsAt([...loop.latches, ...loop.exits]);
    const { site, caller, within = EMPTY_STRING } = homeOf(evidence, code, loop, branches, body);
    const key = site === NO_LOCATION ? loop.label : `${site} ${caller}`;
    // Up to clang 19, a vector loop's latch has the position of its last statement, which its remainder has too.
    const remainder = isVectorBody(loop) ? groupOfFrame.get(machine.file.frames[loop.latches[0]]) : undefined;
    let group = groups.get(key) ?? remainder;
    if (!group) {
      group = { site, within, loops: [], isVector: false, locations: new Set(), branches: new Map() };
      groups.set(key, group);
    }
    group.loops.push(loop);
    for (const frame of new Set(body.flat())) {
      group.locations.add(evidence.site(frames.location(frame)));
      if (evidence.pools.lineAt(frames.location(frame)) !== 0) groupOfFrame.set(frame, group);
    }
    for (const chain of branches) {
      let shown = NO_LOCATION;
      for (const location of chain.map((frame) => evidence.site(frames.location(frame)))) {
        if (evidence.isUserLine(location)) shown = location;
        group.branches.set(location, shown || location);
      }
    }
  }
  for (const group of groups.values()) group.isVector = vectorEvidence(group.loops);
  return [...groups.values()];
}

function vectorEvidence(loops: MachineLoop[]): boolean | null {
  if (loops[0].function.file.dialect === 'other') return null;
  const usingVectors = loops.filter(({ vectorUse }) => vectorUse !== 'none');
  if (usingVectors.some(isVectorBody)) return true;
  // Without block names, vector registers may be at work within a single iteration.
  return usingVectors.some(({ blockNames }) => blockNames.length === 0) ? null : false;
}

/** An iterator's `next` holds the branch of the `for` loop that calls it, and is the home only of loops nested in that. */
const STEPPING = /^(next|next_back)$/;

/** Follows a loop's inline chains (outermost call first) inwards for as long as the loop lies within one call. */
function homeOf(
  evidence: Evidence,
  { frames }: MachineCode,
  loop: MachineLoop,
  allBranches: FrameId[][],
  body: FrameId[][],
): { site: LocationId; caller: FrameId; within?: StringId } {
  const hasLine = (frame: FrameId): boolean => evidence.pools.lineAt(frames.location(frame)) !== 0;
  const placed = body.filter((chain) => chain.some(hasLine));
  const placedBranches = allBranches.filter((chain) => chain.some(hasLine));
  const branches = placedBranches.length > 0 ? placedBranches : placed;
  if (branches.length === 0) return { site: NO_LOCATION, caller: NO_FRAME };
  const [spine] = branches;
  let level = 0;
  for (; level + 1 < spine.length; level++) {
    const isInside = (chain: FrameId[]): boolean => chain[level] === spine[level] && chain.length > level + 1;
    if (!branches.every(isInside) || 2 * placed.filter(isInside).length <= placed.length) break;
    const isStep = STEPPING.test(evidence.functions.paths.of(frames.function(spine[level + 1])).at(-1) ?? '');
    if (isStep && !(loop.parent && placed.every(isInside))) break;
  }

  const locationOf = (frame: FrameId): LocationId => evidence.site(frames.location(frame));
  const caller = frames.caller(spine[level]);
  if (evidence.ownership.isUserLocation(locationOf(spine[level]))) {
    const own = [...branches, ...placed].find(
      (chain) => frames.caller(chain[level] ?? NO_FRAME) === caller && chain[level] && hasLine(chain[level]),
    );
    const location = own ? locationOf(own[level]) : NO_LOCATION;
    return { site: evidence.sourceLoops.around(location) ?? location, caller };
  }
  const call = spine.slice(0, level).findLastIndex((frame) => evidence.isInUserFile(locationOf(frame)));
  if (call < 0 || !hasLine(spine[call])) return { site: NO_LOCATION, caller };
  return { site: locationOf(spine[call]), caller, within: frames.function(spine[call + 1]) };
}
