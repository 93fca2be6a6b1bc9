import type { LocationId, StringId } from '../../model/ids.ts';
import { type FrameId, type MachineCode, NO_FRAME } from '../../model/machine-code.ts';
import { groupBy } from '../../model/multimap.ts';
import type { Evidence } from '../program/evidence.ts';
import type { FindingRecord } from '../topics/finding-record.ts';

/** By position: how deep in machine loops its deepest copy is. */
function machineDepths(evidence: Evidence, { frames, files }: MachineCode): Uint8Array {
  const byFrame = new Uint8Array(frames.length);
  for (const file of files) {
    for (const { loops } of file.functions) {
      for (const { ownBlocks, depth } of loops) {
        for (const { start, end } of ownBlocks)
          for (let at = start; at < end; at++)
            byFrame[file.frames[at]] = Math.max(byFrame[file.frames[at]], Math.min(depth, 255));
      }
    }
  }
  const depths = new Uint8Array(evidence.pools.locations.length);
  for (let frame = 1 as FrameId; frame < frames.length; frame++) {
    // The user's call stands for what a library put in its place.
    for (let at = frame, isOwn = byFrame[frame] > 0; at !== NO_FRAME && isOwn; at = frames.caller(at)) {
      const location = evidence.canonical(frames.location(at));
      depths[location] = Math.max(depths[location], byFrame[frame]);
      isOwn = !evidence.isInUserFile(location);
    }
  }
  return depths;
}

/** The loops around findings. */
export class Nesting {
  private readonly depths: Uint8Array | null;
  private readonly loopsIn: Map<StringId, FindingRecord[]>;
  /** By the position of one of its reasons: a loop. Without the source, that is all that tells what is in it. */
  private readonly byReason = new Map<LocationId, FindingRecord>();

  constructor(
    private readonly evidence: Evidence,
    loops: FindingRecord[],
  ) {
    const { code } = evidence.build;
    this.depths = code && machineDepths(evidence, code);
    this.loopsIn = groupBy(loops, ({ symbol }) => symbol);
    for (const loop of loops) for (const row of loop.reasons) this.byReason.set(evidence.userLocationOf(row), loop);
  }

  /** How many loops a finding is known to be in. */
  depthOf(record: FindingRecord): number {
    const { topic, depth, location } = record;
    if (topic !== 'loop' && topic !== 'call' && depth === 0) return 0;
    const byReason = topic === 'call' && this.byReason.has(location) ? 1 : 0;
    return Math.max(depth, byReason, this.depths?.[location] ?? 0);
  }

  /** The innermost loop of its own function that a finding is in, if that is known. */
  loopAround({ symbol, location, site }: FindingRecord): FindingRecord | null {
    const { syntax } = this.evidence;
    let [around, start] = [this.byReason.get(location) ?? null, -1];
    for (const loop of this.loopsIn.get(symbol) ?? []) {
      const range = loop.site !== site && loop.site?.kind === 'loop' && loop.site.source?.range;
      if (range && range.start > start && syntax.holds(range, location)) [around, start] = [loop, range.start];
    }
    return around;
  }
}
