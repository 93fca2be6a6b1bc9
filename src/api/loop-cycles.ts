import { availableParallelism } from 'node:os';
import { type CyclesByLoop, cycleChange, type LoopCode, type LoopPair } from '../analysis/diff/loop-cycles.ts';
import { describeRegion } from '../analysis/throughput/region.ts';
import { selectSubjects } from '../analysis/throughput/select.ts';
import type { Build } from '../model/build.ts';
import { holds } from '../model/machine-code.ts';
import { memoPerObject } from '../model/memo.ts';
import { UserError } from '../model/user-error.ts';
import { cpuChooser } from '../toolchain/mca/cpus.ts';
import { findLlvmMca, type Request, simulateAll } from '../toolchain/mca/llvm-mca.ts';
import { readStatements, withoutLabel } from '../toolchain/mca/simulate.ts';

/** About a second of llvm-mca. An edit changes far fewer, and another compiler changes nearly every loop. */
const MAX_INSTRUCTIONS = 4000;
const BATCH_SIZE = 1000;

/** The marked regions and inner loops of a build, less remainders and those with calls, which llvm-mca cannot model. */
export function loopCodeOf(build: Build, external: boolean): LoopCode[] {
  const { marked, loops } = selectSubjects(build, { external });
  const main = loops.flat().filter(({ role, finding }) => finding && !role.endsWith('remainder'));
  return [...marked, ...main].flatMap((subject): LoopCode | [] => {
    const { calls, file } = subject.function;
    const { dialect, path } = file;
    if (dialect === 'other' || calls.some(({ instruction }) => holds(subject.ranges, instruction))) return [];
    const statements = readStatements(subject);
    if (statements.length === 0) return [];
    const region = describeRegion(build, subject, statements, { cpu: '', cpuSource: 'host', outcome: null });
    const isMarked = region.role === 'marked';
    return {
      key: isMarked ? `marked ${region.name}` : (region.finding?.id ?? ''),
      name: isMarked ? region.name : region.symbol,
      file: region.file,
      line: region.line,
      elements: region.elementsPerIteration,
      block: region.assembly.map(withoutLabel),
      dialect,
      assemblyPath: path,
    };
  });
}

/** By the new build. It compares itself with the one before twice: for its last lines, and for its report. */
const simulated = memoPerObject((_: Build) => new Map<LoopCode, number>());

/** Both forms of a loop run on the CPU of the new build, so that only their code differs. */
async function simulatePairs(now: Build, pairs: LoopPair[]): Promise<Map<LoopCode, number>> {
  const cycles = simulated(now);
  const open = pairs.filter((pair) => !pair.flat().every((loop) => cycles.has(loop)));
  if (open.length === 0) return cycles;
  const cpusFor = cpuChooser(await findLlvmMca(), [], []);
  const files = new Map(now.code?.files.map((file) => [file.path, file]));
  const requests = new Map<LoopCode, Request>();
  for (const pair of open) {
    const file = files.get(pair[1][0].assemblyPath);
    for (const { machine } of file ? await cpusFor(file) : [])
      for (const loop of pair.flat()) requests.set(loop, { machine, block: loop.block });
  }
  const outcomes = await simulateAll([...requests.values()], { jobs: availableParallelism(), batchSize: BATCH_SIZE });
  for (const [loop, request] of requests) {
    const outcome = outcomes.get(request);
    if (typeof outcome === 'object') cycles.set(loop, outcome.cyclesPerIteration);
  }
  return cycles;
}

/** Simulates the old and the new code of the first of these loops. */
export async function compareCycles(
  now: Build,
  changed: LoopPair[],
): Promise<{ cycles: CyclesByLoop; notes: string[] }> {
  if (changed.length === 0) return { cycles: new Map(), notes: [] };
  let room = MAX_INSTRUCTIONS;
  const pairs = changed.filter((pair) => {
    const fits = room > 0;
    room -= pair.flat().reduce((sum, { block }) => sum + block.length, 0);
    return fits;
  });
  try {
    const simulation = await simulatePairs(now, pairs);
    const cycles: CyclesByLoop = new Map();
    for (const pair of pairs) {
      const change = cycleChange(pair, simulation);
      if (change) cycles.set(pair[1][0].key, { ...change, name: now.demangle(change.name) });
    }
    const cut = 'Cycles are compared for only some of the changed loops. Choose others with --function or --file.';
    return { cycles, notes: pairs.length < changed.length ? [cut] : [] };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { cycles: new Map(), notes: [`Cycles are not compared: ${error.message}`] };
  }
}
