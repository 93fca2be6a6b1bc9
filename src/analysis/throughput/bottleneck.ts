import type { Operands } from '../../model/instructions/opcode.ts';
import type { Limit, Simulation } from '../../model/throughput.ts';
import { plural } from '../words.ts';

/** The latency of an instruction that loads includes the load, which a value in a register does not wait for. */
const LOAD_CYCLES = 5;
const ITERATIONS = 12;
/** A bound below this share of the simulated cycles does not explain them. */
const EXPLAINS = 0.7;
/** Limits this close to the highest are tied with it. */
const TIED = 0.9;

export interface Chain {
  instructions: number[];
  cycles: number;
}

/**
 * The slowest chain that leads from one iteration into the next. llvm-mca's own critical sequence will not do:
 * for a float sum it names the loop counter, and before LLVM 22 it is missing from the JSON.
 */
export function criticalChain(operations: Operands[], { instructions }: Simulation): Chain {
  interface Value {
    instruction: number;
    iteration: number;
    ready: number;
    from: Value | undefined;
  }
  const values = new Map<string, Value>();
  const results: Value[] = [];
  for (let iteration = 0; iteration < ITERATIONS; iteration++) {
    operations.forEach(({ reads, writes, address }, instruction) => {
      const { latency, mayLoad } = instructions[instruction];
      const result: Value = { instruction, iteration, ready: latency, from: undefined };
      const waitFor = (register: string | null | undefined, head: number): void => {
        const from = values.get(register ?? '');
        if (!from) return;
        // llvm-mca lets a load start ahead of its register operand, but not before that operand's producer has started.
        const ready = from.ready + Math.max(1, latency - Math.min(head, instructions[from.instruction].latency));
        if (ready >= result.ready) Object.assign(result, { ready: latency === 0 ? from.ready : ready, from });
      };
      waitFor(address?.base, 0);
      waitFor(address?.index, 0);
      for (const register of reads) waitFor(register, mayLoad ? LOAD_CYCLES : 0);
      if (address?.base && address.advance !== null)
        values.set(address.base, { ...result, ready: result.ready - latency + 1 });
      for (const register of writes) values.set(register, result);
      results.push(result);
    });
  }

  // What falls behind fastest hangs on the chain: follow it back until an instruction comes round again.
  const [last, middle] = [ITERATIONS - 1, ITERATIONS / 2].map((i) =>
    results.slice(i * operations.length, (i + 1) * operations.length),
  );
  const growth = ({ ready, instruction }: Value): number => ready - middle[instruction].ready;
  const seen = new Map<number, Value>();
  for (let at: Value | undefined = last.reduce((a, b) => (growth(b) > growth(a) ? b : a)); at; at = at.from) {
    const later = seen.get(at.instruction);
    if (later) {
      const path = [...seen.keys()];
      const cycles = (later.ready - at.ready) / Math.max(1, later.iteration - at.iteration);
      return { instructions: path.slice(path.indexOf(at.instruction)).sort((a, b) => a - b), cycles };
    }
    seen.set(at.instruction, at);
  }
  return { instructions: [], cycles: 0 };
}

/** Each limit gives a least number of cycles. The highest is the bottleneck, if it comes near the simulated figure. */
export function bottleneckOf(
  mnemonics: string[],
  simulation: Simulation,
  chain: Chain,
): { limit: Limit; words: string } {
  const { ports, uops, dispatchWidth, cyclesPerIteration } = simulation;
  const busiest = Math.max(0, ...ports.map(({ pressure }) => pressure));
  const dispatch = uops / dispatchWidth;
  const highest = Math.max(busiest, dispatch, chain.cycles);
  if (highest < EXPLAINS * cyclesPerIteration)
    return { limit: 'mixed', words: 'latencies and ports together; no single limit' };
  // In a tie, a chain longer than a counter's is the limit that the programmer can lift.
  if (chain.cycles >= (chain.cycles > 1 ? TIED : 1) * highest) {
    const slowestFirst = chain.instructions.toSorted(
      (a, b) => simulation.instructions[b].latency - simulation.instructions[a].latency,
    );
    return {
      limit: 'dependency',
      words: `a dependency chain through ${some(slowestFirst.map((i) => mnemonics[i]))}`,
    };
  }
  if (highest === dispatch) {
    return { limit: 'dispatch', words: `dispatch width: ${plural(uops, 'µop')}, ${dispatchWidth} a cycle` };
  }
  const busy = ports.flatMap(({ pressure }, port) => (pressure >= TIED * busiest ? [port] : []));
  const loads = simulation.instructions.map(({ pressure }, i) => ({
    i,
    load: busy.reduce((sum, port) => sum + pressure[port], 0),
  }));
  const users = loads.filter(({ load }) => load > 0).sort((a, b) => b.load - a.load);
  const names = some(busy.map((port) => ports[port].name.replace(/\.\d+$/, '')));
  const label = names.includes(' ') ? 'ports' : 'port';
  return { limit: 'port', words: `${label} ${names}, busy with ${some(users.map(({ i }) => mnemonics[i]))}` };
}

/** The first few distinct names. */
function some(names: string[]): string {
  const distinct = [...new Set(names)];
  return distinct.slice(0, 3).join(', ') + (distinct.length > 3 ? '…' : '');
}
