import pLimit from 'p-limit';
import { readMcaJson } from '../../formats/mca-json.ts';
import type { Dialect } from '../../model/instructions/dialect.ts';
import { memo } from '../../model/memo.ts';
import type { Simulation } from '../../model/throughput.ts';
import { UserError } from '../../model/user-error.ts';
import { findProgram, versionedPrograms } from '../../system/find-tool.ts';
import { runProgram } from '../../system/process.ts';

const versionOf = memo(
  async (program: string) => /version (\d+)/.exec((await runProgram([program, '--version'])).stdout)?.[1],
);

/** The program that the user named, else the newest on the PATH. */
export async function findLlvmMca(named = process.env.LLVM_MCA): Promise<string> {
  if (named) return named;
  const [[numbered], plain] = [versionedPrograms('llvm-mca'), findProgram('llvm-mca')];
  if (numbered && plain) {
    return Number(await versionOf(plain)) > Number(/\d+$/.exec(numbered)?.[0]) ? plain : numbered;
  }
  const program = numbered ?? plain;
  if (program) return program;
  throw new UserError(
    'llvm-mca was not found. Install LLVM (`apt install llvm`, `brew install llvm`), or name the program in LLVM_MCA.',
  );
}

/** One way to run llvm-mca. */
export interface Machine {
  program: string;
  args: string[];
  dialect: Dialect;
}

/** A simulation, or the reason why there is none. */
export type Outcome = Simulation | string;

export interface BatchOptions {
  jobs: number;
  /** How many instructions go to one process. */
  batchSize: number;
  /** At this `performance.now()`, all batches but the first are given up. */
  deadline?: number;
  onProgress?(done: number): void;
}

/** For Mach-O, llvm-mca insists that every symbol starting with L is defined. */
const withoutLocalSymbols = (text: string): string => text.replace(/(?<![\w.$])L(?=[A-Za-z_])/g, '_L');

async function run({ program, args, dialect }: Machine, blocks: readonly string[][], signal?: AbortSignal) {
  const lines = [dialect === 'x86-intel' ? '.intel_syntax noprefix' : ''];
  const blockOfLine = [-1, -1];
  blocks.forEach((block, i) => {
    // LLVM 14 ignores these markers after AArch64's own comment sign.
    for (const line of [`# LLVM-MCA-BEGIN ${i}`, ...block.map(withoutLocalSymbols), `# LLVM-MCA-END ${i}`])
      blockOfLine[lines.push(line)] = i;
  });
  const { status, stdout, stderr } = await runProgram([program, '--json', ...args], {
    input: `${lines.join('\n')}\n`,
    ifMissing: 'Check --llvm-mca and LLVM_MCA.',
    signal,
  });
  // LLVM 14 drops an instruction that it cannot parse, and still exits with 0.
  const refused = new Map<number, string>();
  for (const [, line, cause] of stderr.matchAll(/^<stdin>:(\d+):\d+: error: (.*)/gm)) {
    const block = blockOfLine[Number(line)] ?? -1;
    if (block >= 0 && !refused.has(block))
      refused.set(block, `llvm-mca rejects \`${lines[Number(line) - 1]}\` (${cause})`);
  }
  return { output: status === 0 ? readMcaJson(stdout) : null, refused, stderr };
}

const firstLine = (text: string): string =>
  text
    .trim()
    .split('\n')[0]
    .replace(/^error: /, '') || 'it printed no results';

/** Those that llvm-mca has named. A failure is not kept, since the user can mend its cause while an editor runs. */
const modelledCpus = new Map<string, string>();

/** The name of the CPU that llvm-mca will model; null if it does not know the one in its arguments. */
export async function modelledCpu(machine: Machine): Promise<string | null> {
  const key = JSON.stringify([machine.program, machine.args]);
  const known = modelledCpus.get(key);
  if (known) return known;
  const { output, stderr } = await run(machine, [['nop']]);
  if (/not a recognized processor|unable to find instruction-level scheduling/.test(stderr)) return null;
  if (output) {
    modelledCpus.set(key, output.cpu);
    return output.cpu;
  }
  throw new UserError(
    `${machine.program} failed: ${firstLine(stderr)}\nIt must be version 14 or later. Check any arguments after --.`,
  );
}

export async function canRun(machine: Machine, block: string[]): Promise<boolean> {
  if (block.length === 0) return true;
  const { output, refused } = await run(machine, [block]);
  return output !== null && refused.size === 0;
}

/** One bad block fails its whole batch, so the others are run again without it. */
async function simulateBatch(machine: Machine, blocks: readonly string[][], signal?: AbortSignal): Promise<Outcome[]> {
  if (blocks.length === 0) return [];
  const { output, refused, stderr } = await run(machine, blocks, signal);
  if (output) {
    return blocks.map(({ length }, i) => {
      const simulation = output.byName.get(String(i));
      const count = simulation?.instructions.length ?? 0;
      return (
        refused.get(i) ??
        (simulation && count === length ? simulation : `llvm-mca read ${count} of its ${length} instructions`)
      );
    });
  }
  if (refused.size > 0) {
    const others = await simulateBatch(
      machine,
      blocks.filter((_, i) => !refused.has(i)),
      signal,
    );
    return blocks.map((_, i) => refused.get(i) ?? (others.shift() as Outcome));
  }
  if (blocks.length === 1) {
    const unsupported = /^note: instruction: (.*)/m.exec(stderr)?.[1].replace(/\s+/g, ' ').trim();
    return [unsupported ? `this CPU's model lacks \`${unsupported}\`` : `llvm-mca failed (${firstLine(stderr)})`];
  }
  const half = blocks.length >> 1;
  return [
    ...(await simulateBatch(machine, blocks.slice(0, half), signal)),
    ...(await simulateBatch(machine, blocks.slice(half), signal)),
  ];
}

export interface Request {
  machine: Machine;
  block: string[];
}

/** No batch exceeds `size` instructions, except those of one larger block each, which come last. */
function batchesOf(requests: readonly Request[], size: number): Request[][] {
  const batches: Request[][] = [];
  const oversized: Request[][] = [];
  const filling = new Map<Machine, { batch: Request[]; size: number }>();
  for (const request of requests) {
    const { length } = request.block;
    if (length > size) {
      oversized.push([request]);
      continue;
    }
    let open = filling.get(request.machine);
    if (!open || open.size + length > size) {
      open = { batch: [], size: 0 };
      filling.set(request.machine, open);
      batches.push(open.batch);
    }
    open.batch.push(request);
    open.size += length;
  }
  return [...batches, ...oversized];
}

/** Simulates many blocks to a process, the earliest first. Those that the deadline cut off have no outcome. */
export async function simulateAll(requests: readonly Request[], options: BatchOptions): Promise<Map<Request, Outcome>> {
  const { batchSize, deadline = Infinity } = options;
  const left = Math.floor(deadline - performance.now());
  const timeUp = left === Infinity ? undefined : left > 0 ? AbortSignal.timeout(left) : AbortSignal.abort();
  const batches = batchesOf(requests, batchSize);
  // Without a deadline, what takes longest starts first, so that no core is left working alone at the end.
  if (!timeUp) batches.reverse();
  const outcomes = new Map<Request, Outcome>();
  await pLimit(options.jobs).map(batches, async (batch, i) => {
    const blocks = batch.map(({ block }) => block);
    // One batch of bounded size always runs, so that a project which compiles in an instant gets its cycles too.
    const signal = i === 0 && blocks[0].length <= batchSize ? undefined : timeUp;
    try {
      const results = await simulateBatch(batch[0].machine, blocks, signal);
      for (const [n, request] of batch.entries()) outcomes.set(request, results[n]);
      options.onProgress?.(outcomes.size);
    } catch (error) {
      if (!signal?.aborted || error !== signal.reason) throw error;
    }
  });
  return outcomes;
}
