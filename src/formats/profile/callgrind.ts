// The format is described at https://valgrind.org/docs/manual/cl-format.html

import {
  type Jump,
  NO_STACK,
  SampleCollector,
  type Samples,
  type StackId,
  UNKNOWN_BINARY,
} from '../../model/samples.ts';
import { UserError } from '../../model/user-error.ts';
import type { ReadAt } from '../binary/object-file.ts';

/** callgrind has costs by call, not stacks. A function's cost is shared out among chains of callers this long. */
const MAX_CALLERS = 6;
/** A chain is followed while it has this much of its function's cost. */
const MIN_CHAIN_SHARE = 0.02;
/** Functions with less of the whole cost get no callers. */
const MIN_FUNCTION_SHARE = 0.0002;
const CHUNK_BYTES = 1 << 20;

interface CountedFunction {
  binary: number;
  symbol: string;
  /** By address. */
  costs: Map<number, number>;
  cost: number;
  /** The calls to it, each with the cost of all that ran under it. */
  calls: { from: CountedFunction; address: number; cost: number }[];
}

export function* linesIn(readAt: ReadAt, size: number): Generator<string> {
  const decoder = new TextDecoder();
  let rest = '';
  for (let at = 0; at < size; at += CHUNK_BYTES) {
    const lines = (rest + decoder.decode(readAt(at, CHUNK_BYTES), { stream: true })).split('\n');
    rest = lines.pop() ?? '';
    if (rest.length > CHUNK_BYTES) throw new UserError('it has a line of over 1 MB, which callgrind does not write.');
    yield* lines;
  }
  if (rest.startsWith('totals:')) yield rest;
}

/** Gives the name in `(7) name`, `(7)` or `name`. */
function nameTable(): (text: string) => string {
  const names = new Map<string, string>();
  return (text) => {
    const [, id, name] = /^\((\d+)\)(?: (.*))?$/s.exec(text) ?? [];
    if (name !== undefined) names.set(id, name);
    return id === undefined ? text : (names.get(id) ?? '???');
  };
}

/** Sums the files that callgrind writes for the processes of one run. */
export class CallgrindReader {
  private readonly collector = new SampleCollector();
  private readonly functions = new Map<string, CountedFunction>();
  private readonly jumps = new Map<string, Jump>();

  add(lines: Iterable<string>): void {
    const [objectName, functionName] = [nameTable(), nameTable()];
    let [positionCount, costColumn, address, damaged] = [0, 0, 0, 0];
    let [object, calledObject] = ['???', ''];
    let current = this.function(object, '???');
    let [called, isCall, hasTotals] = [current, false, false];
    let jump: { to: number; count: number } | null = null;
    const addressIn = (text: string): number =>
      text === '*'
        ? address
        : text[0] === '+'
          ? address + Number(text.slice(1))
          : text[0] === '-'
            ? address - Number(text.slice(1))
            : Number(text);

    for (const line of lines) {
      if (/^[\d+*-]/.test(line)) {
        if (positionCount === 0) {
          throw new UserError(
            'it has no instruction addresses. Run callgrind with --dump-instr=yes --collect-jumps=yes.',
          );
        }
        const words = line.trimEnd().split(' ');
        const [at, cost] = [addressIn(words[0]), Number(words[positionCount + costColumn] ?? 0)];
        if (!(at >= 0 && cost >= 0 && cost < 2 ** 63)) damaged++;
        else {
          address = at;
          if (isCall) called.calls.push({ from: current, address, cost });
          else if (jump) this.addJump({ binary: current.binary, from: address, ...jump });
          else if (cost > 0) {
            current.costs.set(address, (current.costs.get(address) ?? 0) + cost);
            current.cost += cost;
          }
        }
        [isCall, jump, hasTotals] = [false, null, false];
        continue;
      }
      const [, key, value] = /^(\w+)[=:] ?(.*?)\r?$/s.exec(line) ?? [];
      if (key === 'ob') object = objectName(value);
      else if (key === 'fn') current = this.function(object, functionName(value));
      else if (key === 'cob') calledObject = objectName(value);
      else if (key === 'cfn') [called, calledObject] = [this.function(calledObject || object, functionName(value)), ''];
      else if (key === 'jfn') functionName(value);
      else if (key === 'calls') isCall = true;
      else if (key === 'jump' || key === 'jcnd') {
        const [counts, target = ''] = value.split(' ');
        jump = { to: addressIn(target), count: Number.parseInt(counts, 10) || 0 };
      } else if (key === 'positions') positionCount = /^instr\b/.test(value) ? value.trim().split(/ +/).length : 0;
      else if (key === 'events') costColumn = Math.max(0, value.trim().split(/ +/).indexOf('Ir'));
      else if (key === 'totals') hasTotals = true;
    }
    if (damaged > 0) this.collector.warnings.push(`skipped damaged lines of the profile: ${damaged}.`);
    if (!hasTotals) this.collector.warnings.push('the profile is cut short, and was read up to its end.');
  }

  end(): Samples {
    const { collector } = this;
    const functions = [...this.functions.values()];
    const total = functions.reduce((sum, { cost }) => sum + cost, 0);
    for (const counted of functions) {
      const chains = this.chainsTo(counted, counted.cost >= MIN_FUNCTION_SHARE * total ? MAX_CALLERS : 0, 1);
      for (const [caller, share] of chains) {
        for (const [address, cost] of counted.costs) collector.add(this.stack(counted, address, caller), cost * share);
      }
    }
    return collector.finish({ profiler: 'callgrind', unit: 'instructions', addressing: 'virtual' }, [
      ...this.jumps.values(),
    ]);
  }

  /** One jump can be listed in parts, once for each block that ends with it. */
  private addJump(jump: Jump): void {
    const key = `${jump.binary} ${jump.from} ${jump.to}`;
    this.jumps.set(key, { ...jump, count: jump.count + (this.jumps.get(key)?.count ?? 0) });
  }

  private function(object: string, name: string): CountedFunction {
    // callgrind numbers the levels of a recursion, and names a function without a symbol by its address.
    const symbol = name.replace(/'\d+$/, '');
    const binary = this.collector.binary(object === '???' ? UNKNOWN_BINARY : object);
    const key = `${binary} ${symbol}`;
    const counted = this.functions.get(key) ?? { binary, symbol, costs: new Map(), cost: 0, calls: [] };
    this.functions.set(key, counted);
    return counted;
  }

  private stack({ binary, symbol }: CountedFunction, address: number, caller: StackId): StackId {
    const stack = this.collector.stacks.internStack(binary, address, caller);
    if (!/^(0x|\?\?\?)/.test(symbol)) this.collector.symbols.set(stack, symbol);
    return stack;
  }

  /** The stacks that call a function, and how they divide `share` among them. */
  private chainsTo(callee: CountedFunction, depth: number, share: number): [StackId, number][] {
    const calls = depth === 0 ? [] : callee.calls.filter(({ from }) => from !== callee);
    const whole = calls.reduce((sum, { cost }) => sum + cost, 0);
    const chains: [StackId, number][] = [];
    let rest = share;
    for (const { from, address, cost } of calls) {
      const part = (share * cost) / whole;
      if (!(part >= MIN_CHAIN_SHARE)) continue;
      rest -= part;
      for (const [caller, each] of this.chainsTo(from, depth - 1, part))
        chains.push([this.stack(from, address, caller), each]);
    }
    return rest > 1e-12 ? [...chains, [NO_STACK, rest]] : chains;
  }
}
