// Sorts a body's instructions into the work that is done in lanes, and the work that is done an element at a time.
import { computes, makeOpcode, type OperationClass } from '../../model/instructions/opcode.ts';
import type { MachineCall, MachineFunction } from '../../model/machine-code.ts';
import { vectorVariantOf } from '../../model/runtime-symbols.ts';
import { callsByInstruction } from './checks.ts';
import { closure, type Step } from './data-flow.ts';
import { isDense, streamsOf } from './elements.ts';
import { countsByOne, type Induction, inductionOf } from './induction.ts';
import { type LaneUse, laneUseOf } from './lane-use.ts';

/** Rough costs, in simple operations. */
const WEIGHTS: Partial<Record<OperationClass, number>> = {
  multiply: 2,
  'multiply-add': 2,
  convert: 2,
  divide: 10,
  'square-root': 10,
};
const CALL_WEIGHT = 20;
/** How many iterations a nested loop is taken to have. */
const NESTED_TRIPS = 4;
/** The lanes of an instruction such as `pxor` are taken to be this wide. */
const USUAL_ELEMENT_BITS = 32;

/** The masks that say that every lane compared equal. */
const ALL_LANES = [0x3, 0xf, 0xff, 0xffff, 0xffffffff, -1];

/** The code under study. */
export interface Body extends LaneUse {
  steps: Step[];
  induction: Induction;
  calls: ReadonlyMap<number, MachineCall>;
  isLoop: boolean;
}

export function bodyOf(steps: Step[], code: MachineFunction, isLoop: boolean): Body {
  const induction = inductionOf(steps);
  const byInstruction = callsByInstruction(code);
  for (const step of steps) {
    const callee = byInstruction.get(step.instruction)?.target;
    const vector = callee && vectorVariantOf(code.file.nameOf(callee));
    if (vector)
      step.opcode = makeOpcode(step.opcode.mnemonic, 'arithmetic', { ...vector, flow: 'call', isFloat: true });
  }
  return { steps, induction, calls: byInstruction, isLoop, ...laneUseOf(steps, induction.accesses, isLoop) };
}

export function packedWork(body: Body): Step[] {
  const packed = body.steps.filter((step) => isPackedWork(step, body.wide));
  return comparesRecords(body, packed) ? [] : packed;
}

/** A `memcmp` of 16 or 32 bytes becomes a vector comparison, though the loop still takes one record at a time. */
function comparesRecords({ steps, wide, induction }: Body, packed: readonly Step[]): boolean {
  const accesses = induction.accesses.filter(({ step }) => wide.has(step));
  const testsAllLanes = ({ opcode, operands, inputs }: Step): boolean =>
    /^v?ptest$/.test(opcode.mnemonic) ||
    (ALL_LANES.includes(operands.immediate) && inputs.some((input) => input.opcode.operation === 'mask'));
  return (
    packed.every(({ opcode }) => opcode.operation === 'compare' || opcode.operation === 'logic') &&
    steps.some(testsAllLanes) &&
    !accesses.some(({ step }) => step.operands.stores) &&
    (countsByOne(induction) || !streamsOf(accesses).some((stream) => stream[0].stride !== 0 && isDense(stream)))
  );
}

function isPackedWork(step: Step, wide: ReadonlySet<Step>): boolean {
  const { operation } = step.opcode;
  if (step.opcode.flow === 'call') return wide.has(step);
  const isWork = computes(operation) || operation === 'gather' || operation === 'scatter';
  // `pxor %xmm0, %xmm0` only clears a register.
  return isWork && wide.has(step) && (step.operands.reads.length > 0 || step.operands.loads);
}

export const weightOf = ({ opcode, isNested }: Step): number =>
  (opcode.flow === 'call' ? CALL_WEIGHT : (WEIGHTS[opcode.operation] ?? 1)) * (isNested ? NESTED_TRIPS : 1);

const total = (steps: readonly Step[], amount: (step: Step) => number): number =>
  steps.reduce((sum, step) => sum + amount(step), 0);

export const costOf = (steps: readonly Step[]): number => total(steps, weightOf);

/** Whether more is done in lanes, counting each lane, than to single elements. */
export const outweighs = (packed: readonly Step[], scalar: readonly Step[]): boolean =>
  total(packed, (step) => weightOf(step) * (step.opcode.lanes || step.opcode.vectorBits / USUAL_ELEMENT_BITS)) >
  costOf(scalar);

export const onlyMoves = ({ opcode }: Step): boolean => !computes(opcode.operation) && opcode.flow === 'next';

/** What is done to one element at a time. Counting, addressing, and moving elements into and out of lanes are not work. */
export function scalarWork({ steps, data, wide }: Body, packed: readonly Step[]): Step[] {
  const feeding = closure(packed, (step) => [...step.inputs, ...step.addressInputs].filter(onlyMoves));
  const fed = closure(packed, ({ users }) => users.filter(onlyMoves));
  // Without masked stores, a vector condition is tested a lane at a time.
  const conditions = packed.filter(({ opcode }) => opcode.operation === 'compare');
  const testing = closure(conditions, ({ users }) =>
    users.filter((user) => onlyMoves(user) || ['compare', 'logic'].includes(user.opcode.operation)),
  );
  return steps.filter((step) => {
    const { opcode, operands } = step;
    if (wide.has(step) || testing.has(step)) return false;
    if (opcode.flow === 'call' || opcode.operation === 'atomic' || opcode.operation === 'string') return true;
    if (computes(opcode.operation)) return data.has(step) || opcode.isFloat || opcode.operation === 'divide';
    const accesses = (operands.loads && data.has(step)) || operands.stores;
    return accesses && !step.usesStack && !feeding.has(step) && !fed.has(step);
  });
}
