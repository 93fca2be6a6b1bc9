// A scalar loop beside vector code is either its fallback for arrays that overlap, or another case of an unswitched loop.
import { computes, type Opcode } from '../../model/instructions/opcode.ts';
import type { MachineLoop } from '../../model/machine-code.ts';
import { groupBy } from '../../model/multimap.ts';
import { loopSteps } from './data-flow.ts';
import { bodyOf, scalarWork } from './work.ts';

/** Vector code may compute with other operations than its scalar twin, but it calls and divides where that does. */
const kindOf = ({ flow, operation }: Opcode): string =>
  flow === 'call' ? flow : operation === 'divide' ? operation : 'simple';

/**
 * Whether a scalar loop does a kind of work that `others`, instructions of its function, do at none of its positions.
 * One position is enough, since a vectorizer keeps only one of the operations that it merges.
 */
export function doesOtherWork(scalar: MachineLoop, others: readonly number[]): boolean {
  const { frames, instructions } = scalar.function.file;
  const keyOf = (at: number): string => `${frames[at]} ${kindOf(instructions.opcode(at))}`;
  const done = new Set(others.map(keyOf));
  const work = scalarWork(bodyOf(loopSteps(scalar), scalar.function, true), []).filter(
    ({ opcode }) => opcode.flow === 'call' || computes(opcode.operation),
  );
  return [...groupBy(work, ({ opcode }) => kindOf(opcode)).values()].some(
    (steps) => !steps.some(({ instruction }) => done.has(keyOf(instruction))),
  );
}
