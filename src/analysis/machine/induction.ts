// How a loop's registers and addresses advance, found by running one iteration on linear expressions.
import { FLAGS, isVectorRegister } from '../../model/instructions/opcode.ts';
import type { Step } from './data-flow.ts';

/** `constant` plus multiples of the values that registers had when the iteration began. Null for anything else. */
type Linear = { terms: Record<string, number>; constant: number } | null;

const constantly = (constant: number): Linear => (Number.isNaN(constant) ? null : { terms: {}, constant });

function sum(left: Linear, right: Linear, factor = 1): Linear {
  if (!left || !right) return null;
  const terms = { ...left.terms };
  for (const [register, count] of Object.entries(right.terms))
    terms[register] = (terms[register] ?? 0) + count * factor;
  return { terms, constant: left.constant + right.constant * factor };
}

const times = (value: Linear, factor: number): Linear =>
  Number.isNaN(factor) ? null : sum(constantly(0), value, factor);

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

export function inductionOf(steps: readonly Step[]): Induction {
  const values = new Map<string, Linear>();
  const valueIn = (register: string | null): Linear => {
    if (register === null) return constantly(0);
    return values.has(register) ? (values.get(register) as Linear) : { terms: { [register]: 1 }, constant: 0 };
  };
  const places: [Step, Linear][] = [];
  for (const step of steps) {
    const { address, writes, loads, stores } = step.operands;
    const place =
      address && sum(sum(valueIn(address.base), valueIn(address.index), address.scale), constantly(address.offset));
    if ((loads || stores) && !step.usesStack) places.push([step, place]);
    const result = step.opcode.operation === 'address' ? place : resultOf(step, valueIn);
    // What a conditional block leaves in a register holds only within that block.
    for (const register of writes)
      values.set(register, register === writes[0] && !isVectorRegister(register) ? result : null);
    if (address?.base && address.advance !== null) {
      const { base, advance } = address;
      values.set(base, sum(valueIn(base), typeof advance === 'number' ? constantly(advance) : valueIn(advance)));
    }
    if (step.isConditional && steps[step.position + 1]?.block !== step.block) {
      for (let at = step.position; steps[at]?.block === step.block; at--)
        for (const register of steps[at].operands.writes) values.set(register, null);
    }
  }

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

function resultOf({ opcode, operands }: Step, valueIn: (register: string) => Linear): Linear {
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
  if (/^(s[ah]l[lq]?|lsl)$/.test(mnemonic)) return times(first, 2 ** (texts.length === 1 ? 1 : immediate));
  return /^imul/.test(mnemonic) ? times(first, immediate) : null;
}
