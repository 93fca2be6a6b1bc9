import type { Build } from '../../model/build.ts';
import type { ListedLoop } from '../../model/listing.ts';
import type { MachineLoop } from '../../model/machine-code.ts';
import { positionOf } from '../describe.ts';
import { loopVerdicts } from '../findings/records.ts';
import type { LoopRole } from '../machine/loop-roles.ts';
import { loopWork } from '../machine/loop-work.ts';
import { programOf } from '../program/program.ts';
import type { LoopCopy } from '../program/site.ts';
import { idOf } from '../topics/finding-record.ts';

/** Only the main loop of a copy has its verdict. The others say what they are for. */
function summaryOf(loop: MachineLoop, copy: LoopCopy | undefined, role: LoopRole | undefined): string {
  if (loop.function.file.dialect === 'other') return '';
  const work = loopWork(loop);
  const width = work.lanes > 1 ? ` ×${work.lanes}${work.isScalable ? ' or more' : ''}` : '';
  if (role === 'vector-epilogue') return `vector epilogue${width}`;
  if (role === 'remainder') return 'scalar remainder';
  // Its vector code was unrolled into straight code, which has no bracket.
  if (copy?.fate === 'vectorized' && copy.work?.inLanes && !work.inLanes && loop.isInner) return 'scalar fallback';
  const fate = copy?.fate ?? (work.inLanes ? 'vectorized' : loop.isInner ? 'scalar' : 'outer');
  return fate === 'vectorized' ? `vectorized${width}` : fate === 'outer' ? 'outer loop' : 'not vectorized';
}

/** What became of a machine loop's source. One outside the user's code has a finding only with `external`. */
export function describeLoop(
  build: Build,
  loop: MachineLoop,
  external: boolean,
): Pick<ListedLoop, 'file' | 'line' | 'finding' | 'summary'> {
  const program = programOf(build, external);
  const site = program.siteOfLoop(loop);
  const copy = site?.copies.find(({ loops }) => loops.some((part) => part.loop === loop));
  const record = site && copy ? loopVerdicts(program)(site) : null;
  const position = site && positionOf(build, site.location);
  return {
    file: position?.file ?? null,
    line: position?.line || null,
    finding: record && { id: idOf(record), verdict: record.verdict },
    summary: summaryOf(loop, copy, copy?.loops.find((part) => part.loop === loop)?.role),
  };
}
