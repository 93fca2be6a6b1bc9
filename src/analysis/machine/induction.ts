// How a loop's registers and addresses advance, found by running one iteration on linear expressions.
import { FLAGS, isVectorRegister } from '../../model/instructions/opcode.ts';
import type { Block, Step } from './data-flow.ts';

/** `constant` plus multiples of the values that registers had when the iteration began. Null for anything else. */
export type Linear = { terms: Record<string, number>; constant: number } | null;

export const constantly = (constant: number): Linear => (Number.isNaN(constant) ? null : { terms: {}, constant });

export function sum(left: Linear, right: Linear, factor = 1): Linear {
  if (!left || !right) return null;
  const terms = { ...left.terms };
  for (const register in right.terms) terms[register] = (terms[register] ?? 0) + right.terms[register] * factor;
  return { terms, constant: left.constant + right.constant * factor };
}

const times = (value: Linear, factor: number): Linear =>
  Number.isNaN(factor) ? null : sum(constantly(0), value, factor);

/** By register; one that is missing still has the value with which the iteration began. */
type Values = Map<string, Linear>;

const registerValue = (values: Values, register: string): Linear =>
  values.has(register) ? (values.get(register) as Linear) : { terms: { [register]: 1 }, constant: 0 };

/** Where paths meet, a register has a value only if it has the same on each. */
function agreed(paths: readonly Values[]): Values {
  if (paths.length < 2) return new Map(paths[0]);
  const met: Values = new Map();
  for (const register of new Set(paths.flatMap((values) => [...values.keys()]))) {
    const [first, ...others] = paths.map((values) => registerValue(values, register));
    const isSame = (other: Linear): boolean => {
      const difference = sum(first, other, -1);
      return difference?.constant === 0 && Object.values(difference.terms).every((factor) => factor === 0);
    };
    met.set(register, others.every((other) => other === first || isSame(other)) ? first : null);
  }
  return met;
}

/** One load or store. */
export interface Access {
  step: Step;
  /** Equal for the accesses whose addresses differ by a constant. */
  stream: string;
  offset: number;
  /** How far it moves in an iteration: 0 if it stays in place, NaN if that is no constant. */
  stride: number;
  /** The registers that move it, each with its factor in the address. */
  movers: [register: string, factor: number][];
}

export interface Induction {
  /** By register, the constant that it gains in each iteration. */
  gains: Map<string, number>;
  /** Without those to the stack frame. */
  accesses: Access[];
}

export const countsByOne = ({ gains }: Induction): boolean => [...gains.values()].some((gain) => Math.abs(gain) === 1);

export function inductionOf(steps: readonly Step[]): Induction {
  let values: Values = new Map();
  const afterBlock = new Map<Block, Values>();
  const valueIn = (register: string | null): Linear =>
    register === null ? constantly(0) : registerValue(values, register);
  const places: [Step, Linear][] = [];
  for (const step of steps) {
    if (!afterBlock.has(step.block)) {
      values = agreed(step.block.predecessors.map((block) => afterBlock.get(block) as Values));
      afterBlock.set(step.block, values);
    }
    const { address, writes, loads, stores } = step.operands;
    const place =
      address && sum(sum(valueIn(address.base), valueIn(address.index), address.scale), constantly(address.offset));
    if ((loads || stores) && !step.usesStack) places.push([step, place]);
    // A nested loop repeats its instructions an unknown number of times.
    const result = step.isNested ? null : step.opcode.operation === 'address' ? place : resultOf(step, valueIn);
    for (const register of writes)
      values.set(register, register === writes[0] && !isVectorRegister(register) ? result : null);
    if (address?.base && address.advance !== null) {
      const { base, advance } = address;
      values.set(base, sum(valueIn(base), typeof advance === 'number' ? constantly(advance) : valueIn(advance)));
    }
    if (step.isNested && address?.base && address.advance !== null) values.set(address.base, null);
  }
  values = agreed([...afterBlock].filter(([{ isLatch }]) => isLatch).map(([, after]) => after));

  const gains = new Map<string, number>();
  for (const [register, value] of values) {
    if (value?.constant && value.terms[register] === 1 && Object.keys(value.terms).length === 1)
      gains.set(register, value.constant);
  }
  // A register that only trails a counter, as after `mov %rcx, %rax`, moves with it.
  const gainOf = (register: string): number => {
    const value = values.get(register);
    if (value === undefined || gains.has(register)) return gains.get(register) ?? 0;
    if (value === null) return Number.NaN;
    return Object.entries(value.terms).reduce(
      (total, [other, factor]) => total + factor * (values.has(other) ? (gains.get(other) ?? Number.NaN) : 0),
      0,
    );
  };
  const accesses = places.map(([step, place]): Access => {
    const terms = Object.entries(place?.terms ?? {}).sort();
    return {
      step,
      stream: place ? `${terms.join()} ${step.operands.address?.symbol}` : `#${step.position}`,
      offset: place?.constant ?? 0,
      stride: place ? terms.reduce((total, [register, factor]) => total + factor * gainOf(register), 0) : Number.NaN,
      movers: terms.filter(([register]) => gainOf(register) !== 0),
    };
  });
  return { gains, accesses };
}

export function resultOf(
  { opcode, operands }: Pick<Step, 'opcode' | 'operands'>,
  valueIn: (register: string) => Linear,
): Linear {
  const { operation, mnemonic, vectorBits, isFloat } = opcode;
  if (vectorBits > 0 || isFloat || operands.loads || operands.writes.length === 0) return null;
  const [first, second] = operands.reads.filter((register) => register !== FLAGS).map(valueIn);
  const { immediate, texts } = operands;
  if (operation === 'move' || operation === 'resize')
    return mnemonic === 'movk' ? null : first === undefined ? constantly(immediate) : first;
  if (first === undefined) return null;
  const shift = /^(?:lsl|[su]xtw) #?(\d+)$/.exec(texts.at(-1) ?? '')?.[1];
  const other = second === undefined ? constantly(immediate) : times(second, 2 ** Number(shift ?? 0));
  if (/^(inc|dec)[lq]?$/.test(mnemonic)) return sum(first, constantly(mnemonic[0] === 'i' ? 1 : -1));
  if (/^[la]sr /.test(texts.at(-1) ?? '')) return null;
  if (/^(add(s|vl|[lq])?|inc[bhwd])$/.test(mnemonic)) return sum(first, other);
  if (/^(sub[slq]?|dec[bhwd])$/.test(mnemonic)) return sum(first, other, -1);
  if (second !== undefined) return null;
  if (/^neg[slq]?$/.test(mnemonic)) return times(first, -(2 ** Number(shift ?? 0)));
  if (/^(not[lq]?|mvn)$/.test(mnemonic)) return sum(constantly(-1), first, -1);
  if (/^(s[ah]l[lq]?|lsl)$/.test(mnemonic)) return times(first, 2 ** (texts.length === 1 ? 1 : immediate));
  return /^imul/.test(mnemonic) ? times(first, immediate) : null;
}
