// Whether a loop's main work is done in lanes, told from its instructions alone.
import { EMPTY_STRING, type StringId } from '../../model/ids.ts';
import { computes, makeOpcode, type Opcode, type OperationClass } from '../../model/instructions/opcode.ts';
import {
  type CodeImage,
  instructionsOf,
  type MachineCall,
  type MachineFunction,
  type MachineLoop,
} from '../../model/machine-code.ts';
import { memoPerObject } from '../../model/memo.ts';
import { groupBy } from '../../model/multimap.ts';
import { vectorVariantOf } from '../../model/runtime-symbols.ts';
import { callsByInstruction } from './checks.ts';
import { closure, loopSteps, type Step, straightSteps } from './data-flow.ts';
import { coveredBytes, isDense, scalarElements, streamsOf, vectorElements } from './elements.ts';
import { countsByOne, type Induction, inductionOf } from './induction.ts';
import { type LaneUse, laneUseOf } from './lane-use.ts';
import { iterationPaths } from './paths.ts';

/** What keeps a loop that was given vector form from gaining by it. */
export interface SerialWork {
  cause: 'in-order-sum' | 'scalar-call' | 'scalar-operation';
  instruction: number;
  callee: StringId;
}

export interface LoopWork {
  inLanes: boolean;
  /** What is done in lanes. */
  kind: 'arithmetic' | 'copy' | 'fill' | null;
  /** In one register: 1 for scalar work, 0 where no instruction tells. For a scalable vector, the least. */
  lanes: number;
  /** 0 for scalar work. */
  vectorBits: number;
  isScalable: boolean;
  readonly elementsPerIteration: number | null;
  /** Null for work in lanes, and for a loop that is plainly scalar. */
  serial: SerialWork | null;
}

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

const SCALAR = { inLanes: false, kind: null, lanes: 1, vectorBits: 0, isScalable: false, serial: null } as const;

/** The code under study. */
interface Body extends LaneUse {
  steps: Step[];
  induction: Induction;
  calls: ReadonlyMap<number, MachineCall>;
  isLoop: boolean;
}

function bodyOf(steps: Step[], code: MachineFunction, isLoop: boolean): Body {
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

export const loopWork = memoPerObject((loop: MachineLoop): LoopWork => {
  const { instructions } = loop.function.file;
  const opcodes = instructionsOf(loop.ownBlocks).map((instruction) => instructions.opcode(instruction));
  const mayAddInOrder = loop.isInner && loop.forks === 0 && opcodes.filter(isScalarFloatSum).length > 1;
  // Most loops need no closer look, unless their pace is asked for.
  if (!mayAddInOrder && !mayWorkInLanes(loop, opcodes)) {
    return {
      ...SCALAR,
      get elementsPerIteration() {
        return loop.isInner ? scalarElements(inductionOf(loopSteps(loop))) : null;
      },
    };
  }
  const body = bodyOf(loopSteps(loop), loop.function, true);
  return loop.isInner ? workOf(body) : outerWork(loop, body);
});

/** Moving whole vectors is work only for a loop that has one path, or for the loop around such work. */
function mayWorkInLanes(loop: MachineLoop, opcodes: readonly Opcode[]): boolean {
  const vectors = opcodes.filter(({ vectorBits }) => vectorBits > 0);
  if (vectors.length === 0) return false;
  if (loop.isInner) return loop.forks <= 1 || vectors.some(({ operation }) => operation !== 'move');
  if (loop.function.loops.every((inner) => inner.parent !== loop || loopWork(inner).inLanes)) return true;
  const { blocks, instructions } = loop.function.file;
  const everyTime = [...iterationPaths(loop).unavoidable].map((block) => ({
    start: blocks.start(block),
    end: blocks.end(block),
  }));
  return instructionsOf(everyTime).some(
    (at) => instructions.opcode(at).vectorBits > 0 && computes(instructions.opcode(at).operation),
  );
}

/** For code without a loop, such as what is left of one that was fully unrolled. The instructions are in order. */
export function rangeWork(image: CodeImage, instructions: readonly number[]): LoopWork {
  if (instructions.every((instruction) => image.instructions.opcode(instruction).vectorBits === 0))
    return { ...SCALAR, elementsPerIteration: null };
  const code = image.functions.find(({ start, end }) => instructions[0] >= start && instructions[0] < end);
  return {
    ...workOf(bodyOf(straightSteps(image, instructions), code as MachineFunction, false)),
    elementsPerIteration: null,
  };
}

function workOf(body: Body): LoopWork {
  const { steps, wide, induction } = body;
  const sum = inOrderSum(body);
  const packed = comparesRecords(body) ? [] : steps.filter((step) => isPackedWork(step, wide));
  const scalar = scalarWork(body, packed);
  const serial = sum ? serialAt(body, 'in-order-sum', sum) : laneAtATime(body, scalar);
  // Where a costly operation is repeated for each lane, the vector instructions must take more of the time than it does.
  const isSplit = scalar.some((step) => step.instruction === serial?.instruction && weightOf(step) > 1);
  const isPacked = isSplit ? total(packed, weightOf) > total(scalar, weightOf) : outweighs(packed, scalar);
  const kind = sum ? null : isPacked ? 'arithmetic' : movingKind(body, scalar);
  if (kind) return inLanes(body, kind, kind === 'arithmetic' ? packed : [...wide]);
  const elementsPerIteration =
    serial && wide.size > 0 ? vectorElements(steps, wide, induction) : scalarElements(induction);
  return { ...SCALAR, serial, elementsPerIteration };
}

/** A `memcmp` of 16 or 32 bytes becomes a vector comparison, though the loop still takes one record at a time. */
function comparesRecords({ steps, wide, induction }: Body): boolean {
  const packed = steps.filter((step) => isPackedWork(step, wide));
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

/**
 * The code around a vectorized inner loop has vector instructions too: it sets up and sums that loop's lanes. A loop
 * with loops in it works in lanes if their lanes are its iterations, or if they are scalar and matter little.
 */
function outerWork(loop: MachineLoop, body: Body): LoopWork {
  const { steps, wide, induction } = body;
  const packed = comparesRecords(body) ? [] : steps.filter((step) => isPackedWork(step, wide));
  const walksVectors = induction.accesses.some(
    ({ step, stride }) => wide.has(step) && !step.isConditional && stride !== 0,
  );
  const ownsLanes =
    walksVectors && loop.function.loops.every((inner) => inner.parent !== loop || walksAcrossLanes(inner));
  const hasVectorLoops = steps.some((step) => step.isNested && wide.has(step));
  const counted = ownsLanes ? packed : hasVectorLoops ? [] : packed.filter(({ isConditional }) => !isConditional);
  const isInLanes = counted.length > 0 && outweighs(counted, scalarWork(body, packed));
  return { ...(isInLanes ? inLanes(body, 'arithmetic', counted) : SCALAR), elementsPerIteration: null };
}

/** A loop whose own iterations fill the lanes moves on by whole vectors. One that goes down a column does not. */
function walksAcrossLanes(loop: MachineLoop): boolean {
  if (!loop.isInner || !loopWork(loop).inLanes || loopWork(loop).isScalable) return false;
  const { accesses } = inductionOf(loopSteps(loop));
  const streams = streamsOf(
    accesses.filter(({ step }) => step.opcode.operation !== 'broadcast' && step.opcode.vectorBits > 0),
  );
  return !streams.some((stream) => coveredBytes(stream) === Math.abs(stream[0].stride));
}

function inLanes({ steps, wide, induction }: Body, kind: LoopWork['kind'], work: Step[]): LoopWork {
  const vectorBits = Math.max(...work.map(({ opcode }) => opcode.vectorBits));
  const typed = work.filter(({ opcode }) => opcode.vectorBits === vectorBits && opcode.lanes > 1);
  const commonest = [...groupBy(typed, ({ opcode }) => opcode.lanes)].sort((a, b) => b[1].length - a[1].length)[0]?.[0];
  const elementsPerIteration = vectorElements(steps, wide, induction);
  const stride = Math.abs(induction.accesses.find(({ step, stride }) => stride && wide.has(step))?.stride ?? 0);
  const byPace = ((elementsPerIteration ?? 0) * vectorBits) / (8 * stride);
  const lanes = commonest ?? (Number.isInteger(byPace) && byPace > 1 ? byPace : 0);
  const isScalable = work.some(({ opcode }) => opcode.isScalable);
  return { inLanes: true, kind, lanes, vectorBits, isScalable, elementsPerIteration, serial: null };
}

function isPackedWork(step: Step, wide: ReadonlySet<Step>): boolean {
  const { operation } = step.opcode;
  if (step.opcode.flow === 'call') return wide.has(step);
  const isWork = computes(operation) || operation === 'gather' || operation === 'scatter';
  // `pxor %xmm0, %xmm0` only clears a register.
  return isWork && wide.has(step) && (step.operands.reads.length > 0 || step.operands.loads);
}

const weightOf = ({ opcode, isNested }: Step): number =>
  (opcode.flow === 'call' ? CALL_WEIGHT : (WEIGHTS[opcode.operation] ?? 1)) * (isNested ? NESTED_TRIPS : 1);

const total = (steps: readonly Step[], amount: (step: Step) => number): number =>
  steps.reduce((sum, step) => sum + amount(step), 0);

const outweighs = (packed: readonly Step[], scalar: readonly Step[]): boolean =>
  total(packed, (step) => weightOf(step) * (step.opcode.lanes || step.opcode.vectorBits / USUAL_ELEMENT_BITS)) >
  total(scalar, weightOf);

const onlyMoves = ({ opcode }: Step): boolean => !computes(opcode.operation) && opcode.flow === 'next';

/** What is done to one element at a time. Counting, addressing, and moving elements into and out of lanes are not work. */
function scalarWork({ steps, data, wide }: Body, packed: readonly Step[]): Step[] {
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

/**
 * A loop without arithmetic works in lanes if all it does is move whole vectors along an array.
 * One that moves a structure in a vector register also tests it, or leaves gaps, or counts by one.
 */
function movingKind({ steps, wide, induction, isLoop }: Body, scalar: readonly Step[]): 'copy' | 'fill' | null {
  const stores = induction.accesses.filter(({ step }) => step.operands.stores && wide.has(step));
  if (stores.length === 0 || scalar.length > 0) return null;
  const sources = [
    ...closure(
      stores.map(({ step }) => step),
      ({ inputs }) => inputs,
    ),
  ];
  const loads = induction.accesses.filter(
    ({ step, stride }) => sources.includes(step) && step.operands.loads && (stride !== 0 || !isLoop),
  );
  const kind = loads.some(({ step }) => step.operands.address?.base !== 'ip') ? 'copy' : 'fill';
  const isScalable = steps.some(({ opcode }) => opcode.isScalable);
  if (!isLoop || isScalable) return kind;
  const walks = streamsOf(stores).every((stream) => Math.abs(stream[0].stride) > 0 && isDense(stream));
  const isMasked = stores.some(({ step }) => step.isConditional);
  const rearranges = sources.some(({ opcode }) => opcode.operation === 'shuffle' || opcode.operation === 'resize');
  const readsArrays = loads.every(({ step, stride }) => !Number.isNaN(stride) && (wide.has(step) || rearranges));
  return walks && readsArrays && !isMasked && (rearranges || !countsByOne(induction)) ? kind : null;
}

const isScalarFloatSum = ({ operation, isFloat, vectorBits }: Opcode): boolean =>
  isFloat && vectorBits === 0 && (operation === 'add' || operation === 'multiply-add' || operation === 'multiply');

/** The first of several float operations that each wait for the one before, within an iteration and into the next. */
function inOrderSum({ steps, wide, isLoop }: Body): Step | null {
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
function laneAtATime(body: Body, scalar: readonly Step[]): SerialWork | null {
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

const serialAt = ({ calls }: Body, cause: SerialWork['cause'], { instruction }: Step): SerialWork => ({
  cause,
  instruction,
  callee: calls.get(instruction)?.target ?? EMPTY_STRING,
});
