import type { Opcode, Operands } from '../../model/instructions/opcode.ts';
import type { CodeImage, MachineFunction, MachineLoop } from '../../model/machine-code.ts';
import { holds } from '../../model/machine-code.ts';
import { memoPerObject } from '../../model/memo.ts';
import { iterationPaths } from './paths.ts';

export interface Block {
  /** Those from which control comes within one iteration. */
  predecessors: Block[];
  isLatch: boolean;
}

const STRAIGHT: Block = { predecessors: [], isLatch: true };

/** One instruction of a loop's body, with where its values come from and go. Stack slots count as registers. */
export interface Step {
  instruction: number;
  /** Its place among the steps. An input at the same or a later place comes from the iteration before. */
  position: number;
  opcode: Opcode;
  operands: Operands;
  block: Block;
  isConditional: boolean;
  /** Whether it lies in a nested loop. */
  isNested: boolean;
  /** Whether its memory operand is a fixed place in the stack frame. */
  usesStack: boolean;
  inputs: Step[];
  addressInputs: Step[];
  users: Step[];
}

const ARGUMENTS = { x86: ['di', 'si', 'v0', 'v1'], aarch64: ['x0', 'x1', 'v0', 'v1'] };
const RESULTS = { x86: ['a', 'd', 'v0', 'v1'], aarch64: ['x0', 'x1', 'v0', 'v1'] };
const SLOT_BYTES = 4;
/** Where branches meet, a register can have several definitions. Only the latest few are followed. */
const MAX_DEFINITIONS = 4;
const PROLOGUE_LENGTH = 12;

/** The registers through which a function reaches its stack frame. */
export const frameRegisters = memoPerObject(({ file, start, end }: MachineFunction): string[] => {
  for (let at = start; at < Math.min(end, start + PROLOGUE_LENGTH); at++) {
    const { reads, writes } = file.instructions.operands(at);
    if (reads[0] === 'sp' && (writes[0] === 'bp' || writes[0] === 'x29')) return ['sp', writes[0]];
  }
  return ['sp'];
});

export const isStackSlot = ({ address }: Operands, frame: readonly string[]): boolean =>
  address !== null && address.index === null && frame.includes(address.base ?? '');

function newStep(image: CodeImage, instruction: number, position: number, frame: readonly string[]): Step {
  const opcode = image.instructions.opcode(instruction);
  let operands = image.instructions.operands(instruction);
  if (opcode.flow === 'call') {
    const architecture = image.dialect === 'aarch64' ? 'aarch64' : 'x86';
    const { reads, writes } = operands;
    operands = {
      ...operands,
      reads: reads.concat(ARGUMENTS[architecture]),
      writes: writes.concat(RESULTS[architecture]),
    };
  }
  const usesStack = (operands.loads || operands.stores) && isStackSlot(operands, frame);
  return {
    instruction,
    position,
    opcode,
    operands,
    block: STRAIGHT,
    isConditional: false,
    isNested: false,
    usesStack,
    inputs: [],
    addressInputs: [],
    users: [],
  };
}

/** The instructions of one iteration, in the order in which they can run. */
export function loopSteps(loop: MachineLoop): Step[] {
  const image = loop.function.file;
  const { order, unavoidable, isEnd } = iterationPaths(loop);
  const frame = frameRegisters(loop.function);
  const steps: Step[] = [];
  const predecessors = image.blocks.predecessorsAmong(order);
  const blocks = new Map<number, Block>();
  for (const block of order) {
    const earlier = (predecessors.get(block) ?? []).flatMap((before) => blocks.get(before) ?? []);
    const own = { predecessors: earlier, isLatch: isEnd(block) };
    blocks.set(block, own);
    const isNested = !loop.isInner && !holds(loop.ownBlocks, image.blocks.start(block));
    for (let at = image.blocks.start(block); at < image.blocks.end(block); at++) {
      const step = newStep(image, at, steps.length, frame);
      step.block = own;
      step.isNested = isNested;
      step.isConditional = isNested || !unavoidable.has(block);
      steps.push(step);
    }
  }
  const definitions = new Map<string, Step[]>();
  for (const step of steps) define(step, definitions);
  return link(steps, definitions);
}

export function straightSteps(image: CodeImage, instructions: readonly number[]): Step[] {
  const steps = instructions.map((instruction, position) => newStep(image, instruction, position, ['sp']));
  return link(steps, new Map());
}

function slotsOf({ usesStack, operands: { address } }: Step): string[] {
  if (!usesStack || !address) return [];
  const first = Math.floor(address.offset / SLOT_BYTES);
  return Array.from({ length: Math.ceil(address.bytes / SLOT_BYTES) }, (_, i) => `${address.base} ${first + i}`);
}

function define(step: Step, definitions: Map<string, Step[]>): void {
  const { writes, stores } = step.operands;
  for (const place of stores && step.usesStack ? [...writes, ...slotsOf(step)] : writes) {
    const others = step.isConditional && definitions.get(place)?.filter(({ block }) => block !== step.block);
    definitions.set(place, others ? [step, ...others.slice(0, MAX_DEFINITIONS - 1)] : [step]);
  }
}

/** `definitions` holds those that are in force at the start. */
function link(steps: Step[], definitions: Map<string, Step[]>): Step[] {
  function gather(step: Step, place: string | null, into: Step[]): void {
    const known = place ? definitions.get(place) : undefined;
    if (!known) return;
    const isLocal = known[0].block === step.block && known[0].position < step.position;
    for (let i = 0; i < (isLocal ? 1 : known.length); i++) {
      if (into.includes(known[i])) continue;
      into.push(known[i]);
      known[i].users.push(step);
    }
  }
  for (const step of steps) {
    const { reads, address, loads } = step.operands;
    for (const place of reads) gather(step, place, step.inputs);
    if (loads) for (const slot of slotsOf(step)) gather(step, slot, step.inputs);
    if (address) {
      const into = step.opcode.operation === 'address' ? step.inputs : step.addressInputs;
      gather(step, address.base, into);
      gather(step, address.index, into);
    }
    define(step, definitions);
  }
  return steps;
}

/** The given steps, and all that `next` leads to from them. */
export function closure<Node = Step>(from: Iterable<Node>, next: (step: Node) => Node[]): Set<Node> {
  const reached = new Set(from);
  for (const step of reached) for (const other of next(step)) reached.add(other);
  return reached;
}
