import { EMPTY_STRING, type StringId } from '../../model/ids.ts';
import type { Opcode } from '../../model/instructions/opcode.ts';
import { groupBy } from '../../model/multimap.ts';
import { closure, type Step } from './data-flow.ts';
import { type Body, onlyMoves, weightOf } from './work.ts';

/** What keeps a loop that was given vector form from gaining by it. */
export interface SerialWork {
  cause: 'in-order-sum' | 'scalar-call' | 'scalar-operation';
  instruction: number;
  callee: StringId;
}

export const isScalarFloatSum = ({ operation, isFloat, vectorBits }: Opcode): boolean =>
  isFloat && vectorBits === 0 && (operation === 'add' || operation === 'multiply-add' || operation === 'multiply');

/** The first of several float operations that each wait for the one before, within an iteration and into the next. */
export function inOrderSum({ steps, wide, isLoop }: Body): Step | null {
  const ordered = steps.find(({ opcode }) => opcode.operation === 'ordered-sum');
  if (ordered || !isLoop) return ordered ?? null;
  const isLink = (step: Step): boolean =>
    isScalarFloatSum(step.opcode) || (step.opcode.operation === 'move' && step.inputs.length > 0);
  const fromLanes = closure(wide, ({ users }) => users.filter(onlyMoves));
  // GCC's in-order sum of an array has no vector instruction at all.
  const onlyAdds = steps.every(
    (step) => isLink(step) || (!step.operands.stores && !step.isConditional && step.opcode.flow !== 'call'),
  );
  for (const first of steps.filter(
    (step) => isLink(step) && step.inputs.some(({ position }) => position >= step.position),
  )) {
    const after = closure([first], ({ users, position }) =>
      users.filter((user) => isLink(user) && user.position > position),
    );
    const lasts = first.inputs.filter((input) => input.position >= first.position && after.has(input));
    const cycle = closure(lasts, ({ inputs, position }) =>
      inputs.filter((input) => after.has(input) && input.position < position),
    );
    const links = [...cycle].filter(({ opcode }) => isScalarFloatSum(opcode)).sort((a, b) => a.position - b.position);
    const takesLane = ({ inputs }: Step): boolean => inputs.some((input) => fromLanes.has(input) && !cycle.has(input));
    const isSum = links.every(({ opcode }) => opcode.operation === links[0].opcode.operation);
    const takesElement = (link: Step): boolean => link.operands.loads || link.inputs.some((input) => !cycle.has(input));
    if (isSum && (links.filter(takesLane).length > 1 || (onlyAdds && links.filter(takesElement).length > 1)))
      return links[0];
  }
  return null;
}

/** The costliest scalar operation that is repeated for the lanes of a vector, if there is one. */
export function laneAtATime(body: Body, scalar: readonly Step[]): SerialWork | null {
  const { wide, calls } = body;
  const before = closure(wide, ({ inputs, position }) => inputs.filter((input) => input.position < position));
  const after = closure(wide, ({ users, position }) => users.filter((user) => user.position > position));
  const kinds = groupBy(
    scalar.filter((step) => step.opcode.vectorBits === 0 && (before.has(step) || after.has(step))),
    ({ instruction, opcode }) => `${opcode.mnemonic} ${calls.get(instruction)?.target}`,
  );
  const [costliest] = [...kinds.values()]
    .filter(areIndependent)
    .sort((a, b) => weightOf(b[0]) - weightOf(a[0]) || b.length - a.length);
  if (!costliest) return null;
  return serialAt(body, costliest[0].opcode.flow === 'call' ? 'scalar-call' : 'scalar-operation', costliest[0]);
}

/** Lanes do not wait for each other. A call seems to, since it may read any register. */
const areIndependent = (steps: Step[]): boolean =>
  steps.length > 1 &&
  (steps[0].opcode.flow === 'call' ||
    !closure([steps[0]], ({ users, position }) => users.filter((user) => user.position > position)).has(
      steps[steps.length - 1],
    ));

export const serialAt = ({ calls }: Body, cause: SerialWork['cause'], { instruction }: Step): SerialWork => ({
  cause,
  instruction,
  callee: calls.get(instruction)?.target ?? EMPTY_STRING,
});
