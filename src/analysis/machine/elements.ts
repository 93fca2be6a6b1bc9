// How many of the source's iterations one iteration of a machine loop covers. Null wherever two answers are possible.
import { computes } from '../../model/instructions/opcode.ts';
import { groupBy } from '../../model/multimap.ts';
import { closure, type Step } from './data-flow.ts';
import { type Access, countsByOne, type Induction } from './induction.ts';

const agreed = (counts: number[]): number | null =>
  counts.length > 0 && Number.isInteger(counts[0]) && counts.every((count) => count === counts[0]) ? counts[0] : null;

/** Whether the accesses of one stream leave no gap between one iteration and the next. */
export const isDense = (stream: readonly Access[]): boolean => coveredBytes(stream) >= Math.abs(stream[0].stride);

export function coveredBytes(stream: readonly Access[]): number {
  const bytes = new Map(stream.map(({ offset, step }) => [offset, step.operands.address?.bytes ?? 0]));
  return [...bytes.values()].reduce((sum, count) => sum + count, 0);
}

export const streamsOf = (accesses: readonly Access[]): Access[][] => [
  ...groupBy(accesses, ({ stream }) => stream).values(),
];

/** Unrolling repeats every access and every count, so a single load, a single store or a step of 1 shows that there was none. */
export function scalarElements(induction: Induction): number | null {
  if (countsByOne(induction)) return 1;
  const walking = induction.accesses.filter(({ stride }) => stride !== 0);
  // AArch64 makes one instruction of two neighbouring accesses, and any compiler may merge them into a vector.
  if (walking.some(({ step }) => step.opcode.vectorBits > 0 || /^(ld|st)p/.test(step.opcode.mnemonic))) return null;
  if (walking.some(({ step, stride }) => step.operands.address?.bytes === Math.abs(stride))) return 1;
  const stores = walking.filter(({ step }) => step.operands.stores).length;
  return stores === 1 || walking.filter(({ step }) => step.operands.loads).length === 1 ? 1 : null;
}

export function vectorElements(steps: readonly Step[], wide: ReadonlySet<Step>, induction: Induction): number | null {
  if (steps.some(({ opcode }) => opcode.isScalable)) return null;
  const walking = induction.accesses.filter(({ stride }) => stride !== 0);
  const streams = streamsOf(walking.filter(({ step }) => wide.has(step)));
  const byStream = streams.map((stream) => (isDense(stream) ? Math.abs(stream[0].stride) / elementBytes(stream) : NaN));
  const known = byStream.filter((count) => !Number.isNaN(count));
  const counter = counterGain(induction.gains, walking);
  // A counter may count the iterations of an SLP loop, each of which handles several elements.
  if (counter !== null && known.every((count) => count % counter === 0)) return counter;
  const hasShuffles = [...wide].some(({ opcode }) => ['shuffle', 'insert', 'extract'].includes(opcode.operation));
  return hasShuffles && known.length < byStream.length ? null : agreed(known);
}

/** The gain of a register that counts elements. A pointer or a byte offset will not do, nor a count of vectors. */
function counterGain(gains: Induction['gains'], walking: readonly Access[]): number | null {
  const movers = walking.flatMap((access) => access.movers);
  const countsBytes = (register: string): boolean =>
    movers.some(([name, factor]) => name === register && Math.abs(factor) === 1);
  const least = Math.min(...Array.from(gains.values(), Math.abs));
  const counters = [...gains].filter(([register, gain]) => Math.abs(gain) === least && !countsBytes(register));
  // A register that only tests for the end may count bytes as well.
  const isLikePointer = walking.some(({ stride }) => Math.abs(stride) === least);
  return counters.length > 0 && least > 1 && !isLikePointer ? least : null;
}

/** The size of an array's elements, from the arithmetic that is next to its loads and stores; NaN if there is none. */
function elementBytes(stream: readonly Access[]): number {
  const isUntyped = ({ opcode }: Step): boolean => opcode.elementBits === 0 || opcode.operation === 'move';
  const neighbours = stream.flatMap(({ step }) => [
    ...closure([step], (at) =>
      isUntyped(at) && at.opcode.vectorBits > 0 ? (step.operands.stores ? at.inputs : at.users) : [],
    ),
  ]);
  const typed = neighbours.filter((step) => !isUntyped(step) && step.opcode.vectorBits > 0);
  const keepsWidth = ({ opcode, operands }: Step): boolean =>
    computes(opcode.operation) &&
    opcode.operation !== 'convert' &&
    !/^v?p(madd|sad|dp|mulu?dq)|^v?blendv|^v?pblendv|dot$/.test(opcode.mnemonic) &&
    new Set(operands.texts.flatMap((text) => /\.\d+[bhsd]$/.exec(text) ?? [])).size <= 1;
  return (typed.every(keepsWidth) && agreed(typed.map(({ opcode }) => opcode.elementBits / 8))) || NaN;
}
