// One iteration of a machine loop, run on symbols along all of its paths at once.
import { FLAGS, isVectorRegister } from '../../../model/instructions/opcode.ts';
import type { MachineLoop } from '../../../model/machine-code.ts';
import { groupBy } from '../../../model/multimap.ts';
import { loopSteps, type Step } from '../../machine/data-flow.ts';
import { constantly, isShifted, isZero, type Linear, only, resultOf, sum } from '../../machine/induction.ts';

/** A constant plus multiples of terms, by their names. */
export type Value = NonNullable<Linear>;

/** What a register holds when the iteration begins, the result of an instruction, or a choice where paths meet. */
export interface Term {
  name: string;
  kind: 'entry' | 'result' | 'choice';
  step: Step | null;
  inputs: Value[];
  /** Of a choice: the conditions of the branches that make it. */
  conditions: Value[];
  /** Of a result that is loaded. */
  address: Value | null;
}

export interface MemoryAccess {
  step: Step;
  address: Value;
  /** Null for a load. */
  stored: Value | null;
  /** Those of the branches that decide whether it happens, other than the ones that leave the loop. */
  conditions: Value[];
}

export interface Branch {
  step: Step;
  condition: Value;
  leavesLoop: boolean;
}

interface State {
  places: Map<string, Value>;
  /** The turns that every path to here has taken, each with its branch's condition. */
  turns: Map<string, Value>;
}

export const difference = (a: Value, b: Value): Value => sum(a, b, -1) as Value;
/** Whether a value is one term, and nothing else. */
export const isOnly = (value: Value, name: string): boolean => value.constant === 0 && isShifted(value, name);

export class Iteration {
  readonly terms = new Map<string, Term>();
  readonly accesses: MemoryAccess[] = [];
  readonly branches: Branch[] = [];
  readonly steps: Step[];
  /** By register or stack slot that the loop writes: what the next iteration finds in it. */
  readonly next: ReadonlyMap<string, Value>;

  constructor(loop: MachineLoop) {
    const { blocks } = loop.function.file;
    this.steps = loopSteps(loop);
    const byBlock = groupBy(this.steps, ({ instruction }) => blocks.at(instruction));
    const header = blocks.at(loop.header);
    const arriving = new Map<number, State[]>([...byBlock.keys()].map((block) => [block, []]));
    for (const [block, steps] of byBlock) {
      const state = this.merge(arriving.get(block) as State[]);
      for (const step of steps) this.run(step, state);
      const successors = [...new Set(blocks.successors(block))];
      const inside = successors.filter((next) => byBlock.has(next));
      const last = steps[steps.length - 1];
      const condition = successors.length > 1 ? this.resultTerm(last, this.readsOf(last, state), null) : null;
      if (condition) this.branches.push({ step: last, condition, leavesLoop: inside.length < successors.length });
      for (const next of inside) {
        const turns =
          condition && inside.length > 1 ? new Map(state.turns).set(`${block} ${next}`, condition) : state.turns;
        arriving.get(next)?.push({ places: state.places, turns });
      }
    }
    this.next = this.merge(arriving.get(header) as State[]).places;
  }

  term(name: string): Term {
    return this.terms.get(name) as Term;
  }

  private add(name: string, kind: Term['kind'], fields: Partial<Term> = {}): Value {
    const { step = null, inputs = [], conditions = [], address = null } = fields;
    if (!this.terms.has(name)) this.terms.set(name, { name, kind, step, inputs, conditions, address });
    return only(name);
  }

  private valueIn({ places }: State, place: string | null): Value {
    return place === null ? (constantly(0) as Value) : (places.get(place) ?? this.add(place, 'entry'));
  }

  private resultTerm(step: Step, inputs: Value[], address: Value | null): Value {
    return this.add(`#${step.position}`, 'result', { step, inputs, address });
  }

  /** A jump through a table reads the registers of its address. */
  private readsOf({ operands: { reads, address } }: Step, state: State): Value[] {
    return [...reads, ...(address ? [address.base, address.index] : [])].map((place) => this.valueIn(state, place));
  }

  private merge(states: State[]): State {
    if (states.length < 2) return { places: new Map(states[0]?.places), turns: states[0]?.turns ?? new Map() };
    const isCommon = ([turn]: [string, Value]): boolean => states.every(({ turns }) => turns.has(turn));
    const deciding = states.flatMap(({ turns }) => [...turns].filter((turn) => !isCommon(turn)));
    const conditions = [...new Set(deciding.map(([, condition]) => condition))];
    const places = new Map<string, Value>();
    for (const place of new Set(states.flatMap((state) => [...state.places.keys()]))) {
      const inputs = states.map((state) => this.valueIn(state, place));
      const isSame = inputs.every((value) => value === inputs[0] || isZero(difference(value, inputs[0])));
      places.set(place, isSame ? inputs[0] : this.add(`?${this.terms.size}`, 'choice', { inputs, conditions }));
    }
    return { places, turns: new Map([...states[0].turns].filter(isCommon)) };
  }

  private run(step: Step, state: State): void {
    const { opcode, usesStack } = step;
    const valueIn = (place: string | null): Value => this.valueIn(state, place);
    const operands = usesStack ? withSlotAsRegister(step) : step.operands;
    const { address, reads, writes, loads, stores } = operands;
    if (opcode.operation === 'nop' || (opcode.flow !== 'next' && opcode.flow !== 'call')) return;
    let place: Value | null = null;
    if (address && !usesStack) {
      const base = sum(valueIn(address.base), address.symbol ? this.add(`&${address.symbol}`, 'entry') : constantly(0));
      place = sum(sum(base, valueIn(address.index), address.scale), constantly(address.offset || 0));
    }
    // Only loops whose calls are to math functions have their values followed.
    const inputs = (opcode.flow === 'call' ? ['v0'] : reads).map(valueIn);
    const isCopy = opcode.operation === 'move' && inputs.length === 1 && !loads && opcode.mnemonic !== 'movk';
    const linear =
      opcode.operation === 'address' ? place : isCopy ? inputs[0] : resultOf({ opcode, operands }, valueIn);
    const opaque = (): Value => this.resultTerm(step, inputs, loads ? place : null);
    if (place && (loads || stores)) {
      const conditions = [...state.turns.values()];
      if (loads) this.accesses.push({ step, address: place, stored: null, conditions });
      if (stores) this.accesses.push({ step, address: place, stored: isCopy ? inputs[0] : opaque(), conditions });
    }
    for (const written of writes) {
      const isResult = written === writes[0] && written !== FLAGS && (isCopy || !isVectorRegister(written));
      state.places.set(written, (isResult && linear) || opaque());
    }
    if (address?.base && address.advance !== null) {
      const { base, advance } = address;
      state.places.set(
        base,
        sum(valueIn(base), typeof advance === 'number' ? constantly(advance) : valueIn(advance)) as Value,
      );
    }
  }
}

/** A value that is kept on the stack behaves like one in a register. */
function withSlotAsRegister({ operands }: Step): Step['operands'] {
  const { address, reads, writes, loads, stores } = operands;
  const slot = `${address?.base} ${address?.offset}`;
  return {
    ...operands,
    reads: !loads ? reads : stores ? [slot, ...reads] : [...reads, slot],
    writes: stores ? [slot, ...writes] : writes,
    loads: false,
    stores: false,
  };
}
