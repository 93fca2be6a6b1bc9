import type { FrameId, MachineCode, MachineLoop } from '../../model/machine-code.ts';
import { memo, memoPerObject } from '../../model/memo.ts';
import type { SourceLoop } from '../../model/source-index.ts';
import type { Program } from '../program/program.ts';
import type { LoopSite } from '../program/site.ts';
import type { CodePlace } from './places.ts';

/** Whether anything of it still runs as a loop. Otherwise its code is simply part of the code around it. */
export const survives = ({ copies }: LoopSite): boolean =>
  copies.some(({ fate }) => fate !== 'unrolled' && fate !== 'replaced');

/**
 * Gives the loops that an instruction works for, innermost first. Those are the machine loops around it, and any source
 * loops within them that it was written in: peeled iterations, set-up, or a loop that was merged with the one around it.
 */
export const loopNests = memoPerObject((program: Program): ((place: CodePlace) => readonly LoopSite[]) => {
  const { evidence } = program;
  const { frames } = program.build.code as MachineCode;
  const bySource = new Map<SourceLoop | null, LoopSite>(
    program.loops.filter(survives).map((site) => [site.source, site]),
  );

  const machineNest = memo((loop: MachineLoop | null): LoopSite[] => {
    const site = loop && program.siteOfLoop(loop);
    return loop ? [...new Set([...(site ? [site] : []), ...machineNest(loop.parent)])] : [];
  });

  /** An instruction without a line goes with the one before it in its block. */
  function frameOf({ function: { file }, instruction }: CodePlace): FrameId {
    const start = file.blocks.start(file.blocks.at(instruction));
    let at = instruction;
    while (at > start && !evidence.hasLine(frames.location(file.frames[at]))) at--;
    return file.frames[at];
  }

  return memo((place: CodePlace) => {
    const around = machineNest(place.loop);
    const [innermost] = around;
    const written: LoopSite[] = [];
    for (const frame of frames.chain(frameOf(place))) {
      const location = evidence.canonical(frames.location(frame));
      if (!evidence.isUserLine(location)) continue;
      if (innermost?.source === null && innermost.location === location) return [...new Set([...written, ...around])];
      for (const loop of evidence.syntax.loopsAround(location)) {
        if (loop === innermost?.source) return [...new Set([...written, ...around])];
        const site = bySource.get(loop);
        if (site) written.push(site);
      }
    }
    // What the compiler moved into a machine loop from elsewhere runs as often as that loop.
    return innermost ? around : [...new Set(written)];
  });
});
