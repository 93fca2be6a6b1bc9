import pLimit from 'p-limit';
import { readMcaJson } from '../../formats/mca-json.ts';
import type { Dialect } from '../../model/machine-code.ts';
import type { Simulation } from '../../model/throughput.ts';
import { UserError } from '../../model/user-error.ts';
import { runProgram } from '../../system/process.ts';
import { findProgram, versionedPrograms } from '../find-tool.ts';

/** The program that the user named, else the newest on the PATH. */
export async function findLlvmMca(named = process.env.LLVM_MCA): Promise<string> {
  if (named) return named;
  const [[numbered], plain] = [versionedPrograms('llvm-mca'), findProgram('llvm-mca')];
  if (numbered && plain) {
    const version = /version (\d+)/.exec((await runProgram([plain, '--version'])).stdout)?.[1];
    return Number(version) > Number(/\d+$/.exec(numbered)?.[0]) ? plain : numbered;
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
  /** After this `performance.now()`, no batch but the first is started. */
  deadline?: number;
  onProgress?(done: number): void;
}

/** For Mach-O, llvm-mca insists that every symbol starting with L is defined. */
const withoutLocalSymbols = (text: string): string => text.replace(/(?<![\w.$])L(?=[A-Za-z_])/g, '_L');

async function run({ program, args, dialect }: Machine, blocks: readonly string[][]) {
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

/** The name of the CPU that llvm-mca will model; null if it does not know the one in its arguments. */
export async function modelledCpu(machine: Machine): Promise<string | null> {
  const { output, stderr } = await run(machine, [['nop']]);
  if (/not a recognized processor|unable to find instruction-level scheduling/.test(stderr)) return null;
  if (output) return output.cpu;
  throw new UserError(
    `${machine.program} failed: ${firstLine(stderr)}\nIt must be version 14 or later. Check any arguments after --.`,
  );
}

/** One bad block fails its whole batch, so the others are run again without it. */
async function simulateBatch(machine: Machine, blocks: readonly string[][]): Promise<Outcome[]> {
  if (blocks.length === 0) return [];
  const { output, refused, stderr } = await run(machine, blocks);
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
    );
    return blocks.map((_, i) => refused.get(i) ?? (others.shift() as Outcome));
  }
  if (blocks.length === 1) {
    const unsupported = /^note: instruction: (.*)/m.exec(stderr)?.[1].replace(/\s+/g, ' ').trim();
    return [unsupported ? `this CPU's model lacks \`${unsupported}\`` : `llvm-mca failed (${firstLine(stderr)})`];
  }
  const half = blocks.length >> 1;
  return [
    ...(await simulateBatch(machine, blocks.slice(0, half))),
    ...(await simulateBatch(machine, blocks.slice(half))),
  ];
}

export interface Request {
  machine: Machine;
  block: string[];
}

/** Simulates many blocks to a process, the earliest first. Those that the deadline cut off have no outcome. */
export async function simulateAll(requests: readonly Request[], options: BatchOptions): Promise<Map<Request, Outcome>> {
  const batches: Request[][] = [];
  const filling = new Map<Machine, { batch: Request[]; size: number }>();
  for (const request of requests) {
    let open = filling.get(request.machine);
    if (!open || open.size >= options.batchSize) {
      open = { batch: [], size: 0 };
      filling.set(request.machine, open);
      batches.push(open.batch);
    }
    open.batch.push(request);
    open.size += request.block.length;
  }
  const outcomes = new Map<Request, Outcome>();
  await pLimit(options.jobs).map(batches, async (batch, i) => {
    if (i > 0 && performance.now() > (options.deadline ?? Infinity)) return;
    const results = await simulateBatch(
      batch[0].machine,
      batch.map(({ block }) => block),
    );
    for (const [n, request] of batch.entries()) outcomes.set(request, results[n]);
    options.onProgress?.(outcomes.size);
  });
  return outcomes;
}
