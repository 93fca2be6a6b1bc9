import type { LocationId } from '../../model/ids.ts';
import { type FrameId, type MachineCode, NO_FRAME } from '../../model/machine-code.ts';
import type { Context } from './context.ts';

/** How deep in loops each position is in the machine code, and how tight those are: the most of any of its copies. */
export class Nesting {
  private readonly depths: Uint8Array;
  /** The instructions in the smallest loop that has it among its own; 0 if there is none. */
  private readonly sizes: Int32Array;

  constructor(context: Context, { frames, files }: MachineCode) {
    const depths = new Uint8Array(frames.length);
    const sizes = new Int32Array(frames.length);
    for (const file of files) {
      for (const { loops } of file.functions) {
        for (const { blocks, depth, instructionCount } of loops) {
          for (const { start, end } of blocks) {
            for (let at = start; at < end; at++) note(depths, sizes, file.frames[at], depth, instructionCount);
          }
        }
      }
    }
    const { length } = context.pools.locations;
    this.depths = new Uint8Array(length);
    this.sizes = new Int32Array(length);
    for (let frame = 1 as FrameId; frame < frames.length; frame++) {
      if (depths[frame] === 0) continue;
      // The user's call stands for what a library put in its place.
      for (let at = frame, isOwn = true; at !== NO_FRAME && isOwn; at = frames.caller(at)) {
        note(this.depths, this.sizes, context.site(frames.location(at)), depths[frame], sizes[frame]);
        isOwn = !context.isInUserFile(frames.location(at));
      }
    }
  }

  depthAt(site: LocationId): number {
    return this.depths[site] ?? 0;
  }

  loopSizeAt(site: LocationId): number {
    return this.sizes[site] ?? 0;
  }
}

function note(depths: Uint8Array, sizes: Int32Array, id: number, depth: number, size: number): void {
  if (id === 0) return;
  if (depth > depths[id]) depths[id] = Math.min(depth, 255);
  if (sizes[id] === 0 || size < sizes[id]) sizes[id] = size;
}
