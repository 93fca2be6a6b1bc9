import type { LocationId } from '../../model/ids.ts';
import {
  type FrameId,
  holds,
  type MachineCode,
  type MachineFunction,
  type MachineLoop,
  NO_FRAME,
} from '../../model/machine-code.ts';
import { loopWork } from '../machine/loop-work.ts';
import type { Evidence } from '../program/evidence.ts';

// What an innermost machine loop has.
const CALLS = 1;
const VECTOR_ARITHMETIC = 2;

/** The machine loops around each of some ids, summed up over all copies. */
class Surroundings {
  /** The most of any copy. */
  readonly depths: Uint8Array;
  /** The instructions that an iteration of the lightest loop runs, with those of its callees; 0 if there is none. */
  readonly work: Int32Array;
  readonly traits: Uint8Array;

  constructor(length: number) {
    this.depths = new Uint8Array(length);
    this.work = new Int32Array(length);
    this.traits = new Uint8Array(length);
  }

  note(id: number, depth: number, work: number, traits: number): void {
    if (id === 0) return;
    if (depth > this.depths[id]) this.depths[id] = Math.min(depth, 255);
    if (this.work[id] === 0 || work < this.work[id]) this.work[id] = work;
    this.traits[id] |= traits;
  }
}

/** How deep in loops each position is in the machine code, and how tight those loops are. */
export class Nesting {
  private readonly sites: Surroundings;

  constructor(
    private readonly evidence: Evidence,
    { frames, files }: MachineCode,
  ) {
    const byFrame = new Surroundings(frames.length);
    for (const file of files) {
      for (const machine of file.functions) for (const loop of machine.loops) this.survey(byFrame, machine, loop);
    }
    this.sites = new Surroundings(evidence.pools.locations.length);
    const { depths, work, traits } = byFrame;
    for (let frame = 1 as FrameId; frame < frames.length; frame++) {
      if (depths[frame] === 0) continue;
      // The user's call stands for what a library put in its place.
      for (let at = frame, isOwn = true; at !== NO_FRAME && isOwn; at = frames.caller(at)) {
        this.sites.note(evidence.canonical(frames.location(at)), depths[frame], work[frame], traits[frame]);
        isOwn = !evidence.isInUserFile(frames.location(at));
      }
    }
  }

  private survey(byFrame: Surroundings, { calls, file }: MachineFunction, loop: MachineLoop): void {
    const { blocks, depth } = loop;
    let work = loop.instructionCount;
    for (const { instruction, target } of calls) {
      if (holds(blocks, instruction)) work += this.evidence.functions.workOf(target);
    }
    const traits =
      (work > loop.instructionCount ? CALLS : 0) | (loopWork(loop).kind === 'arithmetic' ? VECTOR_ARITHMETIC : 0);
    for (const { start, end } of blocks) {
      for (let at = start; at < end; at++) byFrame.note(file.frames[at], depth, work, loop.isInner ? traits : 0);
    }
  }

  depthAt(site: LocationId): number {
    return this.sites.depths[site] ?? 0;
  }

  workAt(site: LocationId): number {
    return this.sites.work[site] ?? 0;
  }

  isBesideCalls(site: LocationId): boolean {
    return (this.sites.traits[site] & CALLS) !== 0;
  }

  /** As in a loop of intrinsics, or one whose statements were merged into vector instructions. */
  isBesideVectors(site: LocationId): boolean {
    return (this.sites.traits[site] & VECTOR_ARITHMETIC) !== 0;
  }
}
