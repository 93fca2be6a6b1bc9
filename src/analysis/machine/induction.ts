// How a loop's registers and addresses advance, found by running one iteration on linear expressions.
import { FLAGS, isVectorRegister } from '../../model/instructions/opcode.ts';
import type { Block, Step } from './data-flow.ts';

/**
 * `constant` plus multiples, none of them 0, of the values that registers had when the iteration began. Null for anything
 * else. Most sums only change the constant, and share the lists.
 */
export type Linear = { names: readonly string[]; factors: readonly number[]; constant: number } | null;
type Known = NonNullable<Linear>;

const NONE: readonly never[] = [];
const ONCE: readonly number[] = [1];

export const constantly = (constant: number): Linear =>
  Number.isNaN(constant) ? null : { names: NONE, factors: NONE, constant };
export const only = (name: string): Known => ({ names: [name], factors: ONCE, constant: 0 });
export const factorOf = ({ names, factors }: Known, name: string): number => factors[names.indexOf(name)] ?? 0;
export const isZero = ({ names, constant }: Known): boolean => constant === 0 && names.length === 0;
/** Whether a value is one term once, plus any constant. */
export const isShifted = ({ names, factors }: Known, name: string): boolean =>
  names.length === 1 && names[0] === name && factors[0] === 1;

export function sum(left: Linear, right: Linear, factor = 1): Linear {
  if (!left || !right) return null;
  const constant = left.constant + right.constant * factor;
  if (right.names.length === 0 || factor === 0) return { names: left.names, factors: left.factors, constant };
  if (left.names.length === 0 && factor === 1) return { names: right.names, factors: right.factors, constant };
  const names = left.names.slice();
  const factors = left.factors.slice();
  for (let i = 0; i < right.names.length; i++) {
    const at = names.indexOf(right.names[i]);
    const total = (at < 0 ? 0 : factors[at]) + right.factors[i] * factor;
    if (at < 0) factors[names.push(right.names[i]) - 1] = total;
    else if (total !== 0) factors[at] = total;
    else for (const list of [names, factors]) list.splice(at, 1);
  }
  return { names, factors, constant };
}

const times = (value: Linear, factor: number): Linear =>
  Number.isNaN(factor) ? null : sum(constantly(0), value, factor);

/** By register; one that is missing still has the value with which the iteration began. */
type Values = Map<string, Linear>;

const registerValue = (values: Values, register: string): Linear =>
  values.has(register) ? (values.get(register) as Linear) : only(register);

/** Where paths meet, a register has a value only if it has the same on each. */
function agreed(paths: readonly Values[]): Values {
  if (paths.length < 2) return new Map(paths[0]);
  const met: Values = new Map();
  for (const register of new Set(paths.flatMap((values) => [...values.keys()]))) {
    const [first, ...others] = paths.map((values) => registerValue(values, register));
    const isSame = (other: Linear): boolean => {
      const difference = sum(first, other, -1);
      return difference !== null && isZero(difference);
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
    if (value?.constant && isShifted(value, register)) gains.set(register, value.constant);
  }
  // A register that only trails a counter, as after `mov %rcx, %rax`, moves with it.
  const gainOf = (register: string): number => {
    const value = values.get(register);
    if (value === undefined || gains.has(register)) return gains.get(register) ?? 0;
    if (value === null) return Number.NaN;
    return value.names.reduce(
      (total, other, i) => total + value.factors[i] * (values.has(other) ? (gains.get(other) ?? Number.NaN) : 0),
      0,
    );
  };
  const accesses = places.map(([step, place]): Access => {
    const terms = (place?.names.map((name, i): [string, number] => [name, place.factors[i]]) ?? []).sort(([a], [b]) =>
      a < b ? -1 : 1,
    );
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
