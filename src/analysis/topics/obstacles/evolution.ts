// How each value of a machine loop changes from one iteration to the next.
import { computes } from '../../../model/instructions/opcode.ts';
import type { MachineLoop } from '../../../model/machine-code.ts';
import { memo } from '../../../model/memo.ts';
import { closure, type Step } from '../../machine/data-flow.ts';
import { constantly, factorOf, isZero, only, sum } from '../../machine/induction.ts';
import { difference, Iteration, isOnly, type MemoryAccess, type Term, type Value } from './iteration.ts';

/** What a value depends on. One that depends on none of these is the same on each iteration. */
export const Varies = {
  /** A register that gains the same amount on each iteration. */
  WithCounter: 1,
  /** A load from a fixed address, which a store may have changed. */
  WithReload: 2,
  /** A load from an address that moves, or the result of a call. */
  WithData: 4,
  /** Any other value that an iteration computes from the one before. */
  WithRecurrence: 8,
} as const;

/** A register or stack slot whose next value depends on its present one, in a way that vectors cannot follow. */
export interface Recurrence {
  /** The first two only gather a result, which the loop does not use. */
  kind: 'float-sum' | 'float-extreme' | 'serial';
  /** An instruction that takes part, if any but copies and additions do. */
  step: Step | null;
}

const ASSOCIATIVE = new Set(['add', 'multiply', 'multiply-add', 'logic']);
const CHOOSING = new Set(['compare', 'select', 'min-max']);

export class Evolution extends Iteration {
  /** By counter, what it gains. */
  private readonly gains = new Map<string, Value>();
  private readonly variations = new Map<string, number>();
  /** By carried place, the terms on its way round. */
  private readonly cycles = new Map<string, Set<Term>>();

  /** The registers that only some paths load again, from one stack slot or fixed address, and the choices on the way. */
  private readonly refreshed = new Map<string, number>();

  constructor(loop: MachineLoop) {
    super(loop);
    this.findRefreshed();
    const written = [...this.next].filter(([place]) => this.terms.has(place));
    for (const [place, value] of written) {
      const gain = difference(value, only(place));
      if (!this.refreshed.has(place) && this.isFixed(gain)) this.gains.set(place, gain);
    }
    for (const [place, value] of written) {
      const entry = this.term(place);
      const sources = this.gains.has(place) || this.refreshed.has(place) ? null : this.sourcesOf(value);
      if (sources?.has(entry)) this.cycles.set(place, this.reachedFrom(entry, sources));
    }
    this.propagate();
  }

  private findRefreshed(): void {
    for (const [place, next] of this.next) {
      const values = [next];
      const choices: Term[] = [];
      const leaves = new Set<Term | null>();
      for (const value of values) {
        const [name] = value.names;
        const term = name !== undefined && isOnly(value, name) ? this.term(name) : null;
        if (term?.kind !== 'choice') leaves.add(term);
        else if (!choices.includes(term)) {
          choices.push(term);
          values.push(...term.inputs);
        }
      }
      const others = [...leaves].filter((term) => term?.name !== place);
      const isSlot = (term: Term | null): boolean =>
        term?.kind === 'entry' && term.name.includes(' ') && !this.isMoved(term.name);
      const isLoad = (term: Term | null): boolean =>
        term?.step?.opcode.operation === 'move' && term.address !== null && this.isFixed(term.address);
      if (others.length === 0 || !(others.every(isLoad) || (others.length === 1 && isSlot(others[0])))) continue;
      for (const name of [place, ...choices.map((choice) => choice.name)])
        this.refreshed.set(name, isSlot(others[0]) ? 0 : Varies.WithReload);
    }
  }

  private isFixed(value: Value): boolean {
    const terms = new Set(value.names.map((name) => this.term(name)));
    for (const term of terms) {
      if (this.refreshed.has(term.name)) continue;
      if (term.kind === 'entry' ? this.isMoved(term.name) : term.step?.opcode.flow === 'call') return false;
      if (term.kind !== 'entry') for (const input of this.direct(term)) terms.add(input);
    }
    return true;
  }

  private isMoved(name: string): boolean {
    const next = this.next.get(name);
    return next !== undefined && !isOnly(next, name);
  }

  /** What an entry holds comes from the iteration before. */
  private readonly direct = memo(({ kind, name, inputs, conditions, address }: Term): Term[] => {
    const earlier = kind === 'entry' ? this.next.get(name) : undefined;
    const values = earlier ? [earlier] : [...inputs, ...conditions, ...(address ? [address] : [])];
    return this.refreshed.has(name) ? [] : values.flatMap(({ names }) => names).map((input) => this.term(input));
  });

  private sourcesOf(value: Value): Set<Term> {
    return closure(
      value.names.map((name) => this.term(name)),
      this.direct,
    );
  }

  /** Those of some terms that depend on `entry` within one iteration. Terms were made in the order of their use. */
  private reachedFrom(entry: Term, among: ReadonlySet<Term> | null): Set<Term> {
    const reached = new Set([entry]);
    for (const term of this.terms.values()) {
      const isCandidate = term.kind !== 'entry' && (among?.has(term) ?? true);
      if (isCandidate && this.direct(term).some((input) => reached.has(input))) reached.add(term);
    }
    return reached;
  }

  private propagate(): void {
    for (let hasChanged = true; hasChanged; ) {
      hasChanged = false;
      for (const term of this.terms.values()) {
        const variation = this.variationOfTerm(term);
        hasChanged ||= variation !== (this.variations.get(term.name) ?? 0);
        this.variations.set(term.name, variation);
      }
    }
  }

  private variationOfTerm(term: Term): number {
    const { name, address, step } = term;
    if (this.refreshed.has(name)) return this.refreshed.get(name) as number;
    if (this.gains.has(name)) return this.isMoved(name) ? Varies.WithCounter : 0;
    let variation = this.variations.get(name) ?? 0;
    for (const input of this.direct(term)) variation |= this.variations.get(input.name) ?? 0;
    if (this.cycles.has(name)) variation |= Varies.WithRecurrence;
    if (step?.opcode.flow === 'call') variation |= Varies.WithData;
    if (address) variation |= this.variationOf(address) & ~Varies.WithReload ? Varies.WithData : Varies.WithReload;
    return variation;
  }

  variationOf(value: Value): number {
    return value.names.reduce((all, name) => all | (this.variations.get(name) ?? 0), 0);
  }

  /** Whether a value comes from a load of a place that the loop also stores to. */
  isRewritten(value: Value): boolean {
    const stores = this.accesses.filter(({ stored }) => stored);
    return [...this.sourcesOf(value)].some(
      ({ address }) => address && stores.some((store) => isZero(difference(store.address, address))),
    );
  }

  /** How far a value moves in an iteration; null unless that is the same each time. */
  strideOf(value: Value, depth = 0): Value | null {
    let stride = constantly(0);
    for (const name of value.names) {
      const [variation, earlier] = [this.variations.get(name) ?? 0, this.next.get(name)];
      if ((variation & ~Varies.WithReload) === 0) continue;
      // A register can trail a counter by one iteration.
      const isTrailing = earlier && !this.cycles.has(name) && depth < 2;
      const gain = this.gains.get(name) ?? (isTrailing ? this.strideOf(earlier, depth + 1) : null);
      stride = sum(stride, gain, factorOf(value, name));
    }
    return stride;
  }

  recurrences(): Recurrence[] {
    return [...this.cycles].flatMap(([place, cycle]) => this.classify(place, cycle) ?? []);
  }

  /** Whether a minimum or maximum also decides what another register keeps, such as the place where it was found. */
  private choosesOther(place: string, dependents: ReadonlySet<Term>): boolean {
    const keeps = (other: string, { inputs }: Term): boolean => inputs.some((input) => input.names.includes(other));
    return [...this.next].some(
      ([other, value]) =>
        other !== place &&
        value.names.some(
          (name) =>
            dependents.has(this.term(name)) &&
            !this.cycles.get(place)?.has(this.term(name)) &&
            keeps(other, this.term(name)),
        ),
    );
  }

  /** Whether a value at a fixed address is loaded, changed by more than an addition, and stored there again. */
  isRecomputed({ address, stored }: MemoryAccess): boolean {
    const sources = stored ? [...this.sourcesOf(stored)] : [];
    const load = sources.find((term) => term.address && isZero(difference(term.address, address)));
    const work = load
      ? [...this.reachedFrom(load, new Set(sources))].flatMap(({ step }) => step?.opcode.operation ?? [])
      : [];
    return new Set(work.filter(computes)).size > 1;
  }

  private classify(place: string, cycle: Set<Term>): Recurrence | null {
    const dependents = this.reachedFrom(this.term(place), null);
    const depends = (value: Value | null): boolean =>
      value?.names.some((name) => dependents.has(this.term(name))) ?? false;
    const steps = [...cycle].flatMap(({ step }) => (step?.opcode.flow === 'next' ? step : []));
    const work = steps.filter(({ opcode }) => computes(opcode.operation));
    const next = this.next.get(place) as Value;
    const values = [next, ...[...cycle].flatMap(({ inputs }) => inputs)].filter(depends);
    const isAdded = values.some((value) => value.constant !== 0 || value.names.length > 1);
    const isScaled = values.some((value) =>
      value.names.some((name) => cycle.has(this.term(name)) && factorOf(value, name) !== 1),
    );
    // A total that is kept in memory as well is stored at a fixed address.
    const isStored = this.accesses.some(({ address, stored }) => depends(stored) && this.variationOf(address) !== 0);
    const isIndex = this.accesses.some(({ address }) => depends(address));
    const isUsed =
      isStored ||
      isIndex ||
      this.branches.some(
        ({ condition, leavesLoop }) => depends(condition) && (leavesLoop || !cycle.has(this.term(condition.names[0]))),
      );
    const step = work.at(-1) ?? steps.at(-1) ?? null;
    const found = (kind: Recurrence['kind']): Recurrence => ({ kind, step });

    // A register that some paths use as scratch, and others leave alone, only seems to be carried.
    if (!isUsed && !isAdded && !isScaled && work.length === 0) return null;
    // After a call, the compiler makes its constants anew.
    const isOnlyTested = !isAdded && work.every(({ opcode }) => opcode.operation === 'compare');
    if (isOnlyTested && this.steps.some(({ opcode }) => opcode.flow === 'call')) return null;
    const operations = new Set(work.map(({ opcode }) => opcode.operation));
    const isFloat = work.some(({ opcode }) => opcode.isFloat);
    const onlyChooses = [...operations].every(
      (operation) => CHOOSING.has(operation) || (isFloat && operation === 'logic'),
    );
    const isFixedStep = ({ step: own, inputs, address }: Term): boolean =>
      own?.opcode.operation !== 'add' ||
      (!address && inputs.every((input) => depends(input) || this.variationOf(input) === 0));
    const isFloatCounter =
      isFloat &&
      operations.size === 1 &&
      operations.has('add') &&
      [...cycle].every((term) => term.kind !== 'choice' && isFixedStep(term));
    if (isUsed || isScaled) return found(isFloatCounter ? 'float-sum' : 'serial');
    if (operations.size > 0 && onlyChooses && !isAdded)
      return isFloat ? found('float-extreme') : this.choosesOther(place, dependents) ? found('serial') : null;
    const combining = work.filter(({ opcode }) => opcode.operation !== 'select');
    const kinds = new Set(
      combining.map(({ opcode }) =>
        opcode.operation === 'logic' ? opcode.mnemonic.slice(0, 2) : opcode.operation.replace('multiply-', ''),
      ),
    );
    if (isAdded) kinds.add('add');
    const isReduction = kinds.size === 1 && combining.every(({ opcode }) => ASSOCIATIVE.has(opcode.operation));
    return !isReduction ? found('serial') : isFloat ? found('float-sum') : null;
  }
}
