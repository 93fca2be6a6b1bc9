import { holds, instructionsOf, type MachineFunction, type MachineLoop } from '../../model/machine-code.ts';
import { memoPerObject } from '../../model/memo.ts';
import { loopSteps } from './data-flow.ts';
import { isFallbackFor } from './fallback.ts';
import { inductionOf } from './induction.ts';
import { loopWork } from './loop-work.ts';
import { blockOrder } from './paths.ts';

/** A `remainder` is a scalar loop for what the main loop leaves over, or for the cases that it cannot take. */
export type LoopRole = 'vector-body' | 'vector-epilogue' | 'remainder' | 'scalar';

/** The machine loops that together run a source loop once. */
export interface MachineCopy {
  main: MachineLoop;
  /** The main loop first. */
  parts: { loop: MachineLoop; role: LoopRole }[];
}

/** Loops whose sizes differ by less are taken to run at one pace, unless their strides say otherwise. */
const UNROLLED_RATIO = 1.4;

interface Member {
  loop: MachineLoop;
  /** Whether a vectorizer made it, even if its work then runs a lane at a time. */
  isVector: boolean;
  /** The bytes by which its slowest array moves in an iteration, or else its counter's gain; 0 if neither is known. */
  pace: number;
  /** The others that can run after it, before the loop around them goes round. */
  later: Set<MachineLoop>;
}

const blockPositions = memoPerObject(
  (code: MachineFunction) => new Map(blockOrder(code).map((block, position) => [block, position])),
);

/**
 * Splits the machine loops of one source loop, in one function, into copies. A copy has at most one loop of each pace,
 * in the order vector body, vector epilogue, remainder. So a loop starts a new copy where it cannot continue the last.
 */
export function loopRoles(loops: readonly MachineLoop[]): MachineCopy[] {
  if (loops.length <= 1) return loops.map((loop) => copyOf([loop]));
  const all = new Set(loops);
  const outermost = (loop: MachineLoop): MachineLoop =>
    loop.parent && all.has(loop.parent) ? outermost(loop.parent) : loop;
  const { blocks } = loops[0].function.file;
  const positions = blockPositions(loops[0].function);
  const positionOf = ({ header }: MachineLoop): number => positions.get(blocks.at(header)) ?? header + positions.size;
  const roots = loops.filter((loop) => outermost(loop) === loop).sort((a, b) => positionOf(a) - positionOf(b));

  const groups: Member[][] = [];
  for (const member of roots.map((loop) => memberOf(loop, roots))) {
    const before = groups.findLast((group) => group.some(({ later }) => later.has(member.loop)));
    if (before && continues(before, member)) before.push(member);
    else groups.push([member]);
  }
  const versioned = new Set<Member[]>();
  for (const fallback of groups.filter((group) => !group.some(({ isVector }) => isVector))) {
    const vector = groups.find((group) => !versioned.has(group) && isFallbackOf(group, fallback));
    if (!vector) continue;
    versioned.add(vector);
    vector.push(...fallback.splice(0));
  }

  return groups
    .filter(({ length }) => length > 0)
    .map((group) => {
      const ordered = group
        .toSorted((a, b) => Number(b.isVector) - Number(a.isVector) || comparePaces(b, a))
        .map(({ loop }) => loop);
      const copy = copyOf(ordered);
      // A `continue` can make two nested machine loops of one source loop.
      for (const loop of loops) {
        if (!roots.includes(loop) && ordered.includes(outermost(loop)))
          copy.parts.push({ loop, role: loopWork(loop).inLanes ? 'vector-body' : 'scalar' });
      }
      return copy;
    });
}

function copyOf(ordered: MachineLoop[]): MachineCopy {
  const [main] = ordered;
  const roleOf = (loop: MachineLoop): LoopRole => {
    if (loop === main) return loopWork(loop).inLanes ? 'vector-body' : 'scalar';
    return loopWork(loop).inLanes && loopWork(main).inLanes ? 'vector-epilogue' : 'remainder';
  };
  return { main, parts: ordered.map((loop) => ({ loop, role: roleOf(loop) })) };
}

function memberOf(loop: MachineLoop, others: readonly MachineLoop[]): Member {
  const { inLanes, serial } = loopWork(loop);
  const isVector = inLanes || (serial !== null && serial.cause !== 'in-order-sum');
  const { stride, gain } = paceOf(loop);
  return { loop, isVector, pace: stride || gain, later: loopsAfter(loop, others) };
}

/** The least step of an array's address and of a register in an iteration, and the narrowest access; 0 where there is none. */
const paceOf = memoPerObject((loop: MachineLoop): { stride: number; gain: number; width: number } => {
  if (!loop.isInner || loopWork(loop).isScalable) return { stride: 0, gain: 0, width: 0 };
  const { accesses, gains } = inductionOf(loopSteps(loop));
  const least = (steps: number[]): number =>
    steps
      .map(Math.abs)
      .filter((step) => step > 0)
      .sort((a, b) => a - b)[0] ?? 0;
  return {
    stride: least(accesses.map(({ stride }) => stride)),
    gain: least([...gains.values()]),
    width: least(accesses.map(({ step }) => step.operands.address?.bytes ?? 0)),
  };
});

/**
 * The source iterations in one iteration of each loop of a copy, main loop first. They walk the same arrays, so one
 * count gives the others: that of a remainder that was not unrolled, else the one `reported` for the main loop.
 */
export function elementsOfParts(loops: readonly MachineLoop[], reported: number | null): (number | null)[] {
  const own = loops.map((loop) => loopWork(loop).elementsPerIteration);
  const rolled = loops.findIndex((loop, i) => own[i] === 1 && !loopWork(loop).inLanes);
  const [known, count] = rolled >= 0 ? [loops[rolled], 1] : [loops[0], reported ?? own[0]];
  const base = paceOf(known);
  return loops.map((loop, i) => {
    if (loop === known) return count;
    const { stride, gain } = paceOf(loop);
    const scaled = (count ?? Number.NaN) * (base.stride > 0 || stride > 0 ? stride / base.stride : gain / base.gain);
    return Number.isInteger(scaled) && scaled > 0 ? scaled : ((i === 0 ? reported : null) ?? own[i]);
  });
}

/** A loop's blocks, its header first, and those that can run after it before the loop around it goes round. */
function blocksFrom(loop: MachineLoop): Set<number> {
  const { blocks } = loop.function.file;
  const { parent } = loop;
  const reached = new Set([blocks.at(loop.header)]);
  for (const block of reached) {
    for (const next of blocks.successors(block)) {
      const start = blocks.start(next);
      if (!parent || (start !== parent.header && holds(parent.blocks, start))) reached.add(next);
    }
  }
  return reached;
}

function loopsAfter(loop: MachineLoop, others: readonly MachineLoop[]): Set<MachineLoop> {
  const { blocks } = loop.function.file;
  const siblings = others.filter((other) => other !== loop && other.parent === loop.parent);
  if (siblings.length === 0) return new Set();
  const reached = blocksFrom(loop);
  return new Set(siblings.filter(({ header }) => reached.has(blocks.at(header))));
}

/** Positive if `a` does more in an iteration than `b`, and 0 if they do alike. */
function comparePaces(a: Member, b: Member): number {
  const [left, right] = [loopWork(a.loop), loopWork(b.loop)];
  if (left.isScalable !== right.isScalable) return left.isScalable ? 1 : -1;
  if (a.pace > 0 && b.pace > 0) return a.pace - b.pace;
  const ratio = a.loop.instructionCount / b.loop.instructionCount;
  return Math.max(ratio, 1 / ratio) < UNROLLED_RATIO ? left.vectorBits - right.vectorBits : ratio - 1;
}

/** Unrolling puts its remainder before or after the loop, so only vector code must come before scalar code. */
function continues(group: readonly Member[], next: Member): boolean {
  // A vector epilogue that moves 4 or 8 bytes does so in a plain register, at the pace of an unrolled remainder.
  const isEpilogue = ({ loop }: Member): boolean => group[0].isVector && paceOf(loop).width > paceOf(next.loop).width;
  return group.every((member) =>
    member.isVector === next.isVector
      ? comparePaces(member, next) !== 0 || (!next.isVector && isEpilogue(member))
      : member.isVector,
  );
}

/** Where arrays may overlap, GCC runs a scalar version instead of the vector loop and its remainder. */
function isFallbackOf(group: readonly Member[], fallback: readonly Member[]): boolean {
  const isAlternative = (a: Member, b: Member): boolean => !a.later.has(b.loop) && !b.later.has(a.loop);
  if (!group[0]?.isVector || !group.every((member) => fallback.every((other) => isAlternative(member, other))))
    return false;
  // A scalar loop that differs from the remainder does other work: it is another case of an unswitched loop.
  const remainders = group.filter(({ isVector }) => !isVector);
  const isAlike = ({ loop }: Member): boolean =>
    Math.abs(loop.instructionCount - fallback[0].loop.instructionCount) <= 2;
  if (remainders.length > 0 && !(remainders.length === 1 && fallback.length === 1 && isAlike(remainders[0])))
    return false;
  const { blocks } = group[0].loop.function.file;
  const ranges = Array.from(blocksFrom(group[0].loop), (block) => blocks.range(block));
  return isFallbackFor(fallback[0].loop, instructionsOf(ranges));
}
