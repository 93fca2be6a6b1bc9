// Whether a loop's main work is done in lanes, told from its instructions alone.
import { functionAround } from '../../model/binary-image.ts';
import { computes, type Opcode, type OperationClass } from '../../model/instructions/opcode.ts';
import { type CodeImage, instructionsOf, type MachineFunction, type MachineLoop } from '../../model/machine-code.ts';
import { memoPerObject } from '../../model/memo.ts';
import { groupBy } from '../../model/multimap.ts';
import { closure, loopSteps, type Step, straightSteps } from './data-flow.ts';
import { coveredBytes, isDense, scalarElements, streamsOf, vectorElements } from './elements.ts';
import { inductionOf } from './induction.ts';
import { touchesVectors } from './lane-use.ts';
import { iterationPaths } from './paths.ts';
import { inOrderSum, isScalarFloatSum, laneAtATime, type SerialWork, serialAt } from './serial-work.ts';
import { type Body, bodyOf, costOf, outweighs, packedWork, scalarWork, weightOf } from './work.ts';

export interface LoopWork {
  inLanes: boolean;
  /** What is done in lanes. */
  kind: 'arithmetic' | 'copy' | 'fill' | null;
  /** Those in use in one register: 1 for scalar work, 0 where no instruction tells. For a scalable vector, the least. */
  lanes: number;
  /** 0 for scalar work. */
  vectorBits: number;
  isScalable: boolean;
  readonly elementsPerIteration: number | null;
  /** Null for work in lanes, and for a loop that is plainly scalar. */
  serial: SerialWork | null;
}

const REARRANGING: OperationClass[] = ['resize', 'convert', 'shuffle', 'insert', 'gather', 'scatter'];

const SCALAR = { inLanes: false, kind: null, lanes: 1, vectorBits: 0, isScalable: false, serial: null } as const;

/** The work of a loop that was found to move one structure at a time through vector registers. */
export const WHOLE_VALUES: LoopWork = { ...SCALAR, elementsPerIteration: null };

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
  const everyTime = Array.from(iterationPaths(loop).unavoidable, (block) => blocks.range(block));
  return instructionsOf(everyTime).some(
    (at) => instructions.opcode(at).vectorBits > 0 && computes(instructions.opcode(at).operation),
  );
}

/** For code without a loop, such as what is left of one that was fully unrolled. The instructions are in order. */
export function rangeWork(image: CodeImage, instructions: readonly number[]): LoopWork {
  if (instructions.every((instruction) => image.instructions.opcode(instruction).vectorBits === 0))
    return { ...SCALAR, elementsPerIteration: null };
  const code = functionAround(image, instructions[0]);
  return {
    ...workOf(bodyOf(straightSteps(image, instructions), code as MachineFunction, false)),
    elementsPerIteration: null,
  };
}

function workOf(body: Body): LoopWork {
  const { steps, wide, induction } = body;
  const sum = inOrderSum(body);
  const packed = packedWork(body);
  const scalar = scalarWork(body, packed);
  const serial = sum ? serialAt(body, 'in-order-sum', sum) : laneAtATime(body, scalar);
  // Where a costly operation is repeated for each lane, the vector instructions must take more of the time than it does.
  const isSplit = scalar.some((step) => step.instruction === serial?.instruction && weightOf(step) > 1);
  const isPacked = isSplit ? costOf(packed) > costOf(scalar) : outweighs(packed, scalar);
  const kind = sum ? null : isPacked ? 'arithmetic' : movingKind(body, scalar);
  if (kind) return inLanes(body, kind, kind === 'arithmetic' ? packed : [...wide]);
  const elementsPerIteration =
    serial && wide.size > 0 ? vectorElements(steps, wide, induction) : scalarElements(induction);
  return { ...SCALAR, serial, elementsPerIteration };
}

/**
 * The code around a vectorized inner loop has vector instructions too: it sets up and sums that loop's lanes. A loop
 * with loops in it works in lanes if their lanes are its iterations, or if they are scalar and matter little.
 */
function outerWork(loop: MachineLoop, body: Body): LoopWork {
  const { steps, wide, induction } = body;
  const packed = packedWork(body);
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

/** x86 has no narrower vectors than 128 bits, so code that loads and stores less leaves the upper lanes idle. */
function bitsInUse({ steps, data }: Body, vectorBits: number): number {
  if (vectorBits > 128) return vectorBits;
  const own = steps.filter(touchesVectors);
  const fillsOtherwise = ({ opcode }: Step): boolean =>
    opcode.isScalable || (REARRANGING.includes(opcode.operation) && !/^v?movlp/.test(opcode.mnemonic));
  const accesses = own.filter((step) => step.operands.stores || (step.operands.loads && data.has(step)));
  const widths = new Set(own.flatMap(({ opcode }) => (computes(opcode.operation) && opcode.elementBits) || []));
  if (widths.size > 1 || accesses.length === 0 || own.some(fillsOtherwise)) return vectorBits;
  return Math.min(vectorBits, Math.max(...accesses.map(({ operands }) => 8 * (operands.address?.bytes || vectorBits))));
}

function inLanes(body: Body, kind: LoopWork['kind'], work: Step[]): LoopWork {
  const { steps, wide, induction } = body;
  const vectorBits = Math.max(...work.map(({ opcode }) => opcode.vectorBits));
  const typed = work.filter(({ opcode }) => opcode.vectorBits === vectorBits && opcode.lanes > 1);
  const commonest = [...groupBy(typed, ({ opcode }) => opcode.lanes)].sort((a, b) => b[1].length - a[1].length)[0]?.[0];
  const elementsPerIteration = vectorElements(steps, wide, induction);
  const stride = Math.abs(induction.accesses.find(({ step, stride }) => stride && wide.has(step))?.stride ?? 0);
  const byPace = ((elementsPerIteration ?? 0) * vectorBits) / (8 * stride);
  const inUse = commonest && Math.max(2, (commonest * bitsInUse(body, vectorBits)) / vectorBits);
  const lanes = inUse ?? (Number.isInteger(byPace) && byPace > 1 ? byPace : 0);
  const isScalable = work.some(({ opcode }) => opcode.isScalable);
  return { inLanes: true, kind, lanes, vectorBits, isScalable, elementsPerIteration, serial: null };
}

/**
 * A loop without arithmetic works in lanes if all it does is move whole vectors along an array.
 * One that moves a structure in a vector register often tests it, or leaves gaps.
 */
function movingKind({ steps, wide, induction, isLoop }: Body, scalar: readonly Step[]): 'copy' | 'fill' | null {
  const stores = induction.accesses.filter(({ step }) => step.operands.stores && wide.has(step));
  if (stores.length === 0 || scalar.length > 0) return null;
  const sources = closure(
    stores.map(({ step }) => step),
    ({ inputs }) => inputs,
  );
  const loads = induction.accesses.filter(
    ({ step, stride }) => sources.has(step) && step.operands.loads && (stride !== 0 || !isLoop),
  );
  const kind = loads.some(({ step }) => step.operands.address?.base !== 'ip') ? 'copy' : 'fill';
  const isScalable = steps.some(({ opcode }) => opcode.isScalable);
  if (!isLoop || isScalable) return kind;
  const walks = streamsOf(stores).every((stream) => Math.abs(stream[0].stride) > 0 && isDense(stream));
  const isMasked = stores.some(({ step }) => step.isConditional);
  const rearranges = [...sources].some(({ opcode }) => opcode.operation === 'shuffle' || opcode.operation === 'resize');
  const readsArrays = loads.every(({ step, stride }) => !Number.isNaN(stride) && (wide.has(step) || rearranges));
  return walks && readsArrays && !isMasked ? kind : null;
}
