import { instructionsOf, type MachineLoop } from '../../model/machine-code.ts';
import { groupBy } from '../../model/multimap.ts';
import { loopSteps } from '../machine/data-flow.ts';
import { inductionOf } from '../machine/induction.ts';
import { loopWork } from '../machine/loop-work.ts';

/** The loop's control, and what was merged across its copies, are not repeated. */
const MIN_REPEATED = 0.6;
const MAX_FACTOR = 64;

/** How many of the source's iterations a machine loop does in one of its own. */
export function elementsPerIteration(loop: MachineLoop): number {
  return (loop.isInner && (loopWork(loop).elementsPerIteration ?? unrollFactor(loop))) || 1;
}

/** Unrolling repeats each operation of each source position, and multiplies the step of each counter. */
function unrollFactor(loop: MachineLoop): number {
  const { frames, instructions } = loop.function.file;
  const work = instructionsOf(loop.blocks).filter(
    (at) => !['move', 'nop', 'address'].includes(instructions.opcode(at).operation),
  );
  const repeats = [...groupBy(work, (at) => `${frames[at]} ${instructions.opcode(at).operation}`).values()].map(
    ({ length }) => length,
  );
  const steps = [...inductionOf(loopSteps(loop)).gains.values()];
  for (let factor = MAX_FACTOR; factor > 1 && steps.length > 0; factor--) {
    if (steps.some((step) => step % factor !== 0)) continue;
    const repeated = repeats.filter((count) => count % factor === 0).reduce((sum, count) => sum + count, 0);
    // Up to three instructions count and branch.
    if (repeated > 0 && repeated >= MIN_REPEATED * (work.length - 3)) return factor;
  }
  return 1;
}
