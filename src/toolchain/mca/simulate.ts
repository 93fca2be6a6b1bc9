import { availableParallelism } from 'node:os';
import { describeRegion } from '../../analysis/throughput/region.ts';
import type { Subject } from '../../analysis/throughput/subject.ts';
import type { Build } from '../../model/build.ts';
import { instructionsOf } from '../../model/machine-code.ts';
import { memo } from '../../model/memo.ts';
import type { Region, Statement } from '../../model/throughput.ts';
import { UserError } from '../../model/user-error.ts';
import type { Progress } from '../../system/progress.ts';
import { isSavedUnoptimized, splitArguments } from './arguments.ts';
import { askAboutHost, type Cpu, cpuChooser } from './cpus.ts';
import { findLlvmMca, type Outcome, type Request, simulateAll } from './llvm-mca.ts';

export interface SimulationOptions {
  /** By default the build's CPU, else the host's. */
  cpus?: readonly string[];
  /** The llvm-mca to run; by default `$LLVM_MCA`, else the newest on the PATH. */
  llvmMca?: string;
  /** Further arguments for llvm-mca. */
  mcaArgs?: readonly string[];
  /** Also record the first iterations' way through the pipeline. */
  timeline?: boolean;
  jobs?: number;
  progress?: Progress;
}

/** For a build: when to stop, and the regions of the build before, which need not be simulated again. */
export interface Allowance {
  deadline: number;
  earlier: readonly Region[];
}

const UNOPTIMIZED = 'This is unoptimized code. Configure with -DCMAKE_BUILD_TYPE=Release.';
const MAX_INSTRUCTIONS = 5000;
/** A process starts in the time that it takes to simulate about a hundred instructions. */
const BATCH_SIZE = 2000;
const TIMED_BATCH_SIZE = 400;
const TIMELINE_ARGS = ['--timeline', '--timeline-max-iterations=3', '--timeline-max-cycles=0'];

/** Lets a build's simulation start at once. */
export const prepareSimulation = async (): Promise<void> => askAboutHost(await findLlvmMca(), TIMELINE_ARGS);

/** A region for each subject and CPU, in that order, less those that the deadline cut off. */
export async function simulate(
  build: Build,
  subjects: readonly Subject[],
  options: SimulationOptions,
  allowance?: Allowance,
): Promise<Region[]> {
  if (subjects.length === 0) return [];
  const given = splitArguments(options.mcaArgs ?? []);
  const requested = new Set([...(options.cpus ?? []), ...given.cpus]);
  const args = [...(options.timeline ? TIMELINE_ARGS : []), ...given.args];
  const cpusFor = cpuChooser(await findLlvmMca(options.llvmMca), [...requested], args);

  const known = new Map(allowance?.earlier.map((region) => [keyOf(region.cpu, region.assembly), region.simulation]));
  const requests = new Map<string, Request>();
  const runs: { subject: Subject; statements: Statement[]; cpu: Cpu; source: Request | Outcome | null }[] = [];
  for (const subject of subjects) {
    const { file } = subject.function;
    if (file.dialect === 'other')
      throw new UserError(`${file.path} is neither x86 nor AArch64 assembly, which are all that can be simulated.`);
    const statements = readStatements(subject);
    const texts = statements.map(({ text }) => text);
    for (const cpu of await cpusFor(file)) {
      const key = keyOf(cpu.machine.args.join(), texts);
      const refusal = texts.length > MAX_INSTRUCTIONS ? `it has more than ${MAX_INSTRUCTIONS} instructions` : null;
      const settled = texts.length === 0 ? null : (refusal ?? known.get(keyOf(cpu.name, texts)) ?? undefined);
      if (settled === undefined && !requests.has(key))
        requests.set(key, { machine: cpu.machine, block: texts.map(withoutLabel) });
      runs.push({ subject, statements, cpu, source: settled === undefined ? (requests.get(key) as Request) : settled });
    }
  }

  const jobs = options.jobs ?? availableParallelism();
  const total = [...requests.values()].reduce((sum, { block }) => sum + block.length, 0);
  const outcomes = await simulateAll([...requests.values()], {
    jobs,
    batchSize: Number.isFinite(allowance?.deadline)
      ? TIMED_BATCH_SIZE
      : Math.max(TIMED_BATCH_SIZE, Math.min(BATCH_SIZE, total / jobs)),
    deadline: allowance?.deadline,
    onProgress: (done) => options.progress?.('Simulating', done, requests.size),
  });
  const isUnoptimized = memo(isSavedUnoptimized);
  return runs.flatMap(({ subject, statements, cpu, source }) => {
    const outcome = source !== null && typeof source === 'object' && 'block' in source ? outcomes.get(source) : source;
    if (outcome === undefined) return [];
    const region = describeRegion(build, subject, statements, { cpu: cpu.name, cpuSource: cpu.source, outcome });
    if (isUnoptimized(subject.function.file.path)) region.warnings.push(UNOPTIMIZED);
    return region;
  });
}

/** llvm-mca never follows a branch, so loops that differ only in their labels are simulated once. */
export const withoutLabel = (text: string): string => text.replace(/(?<= )(\.?L(BB\d+_|tmp)?\d+|\d+[bf])$/, '.L0');

const keyOf = (cpu: string, texts: readonly string[]): string => [cpu, ...texts.map(withoutLabel)].join('\n');

// GCC's Intel syntax has one name for two instructions, and brackets that LLVM does not take.
const WIDE_MOVSX = /^movsx(?= r\w+, (DWORD|e\w\w$|r\d+d$))/;
const BRACKETED_TARGET = /\[(QWORD PTR .*)\]$/;

export function readStatements({ function: { file }, ranges }: Subject): Statement[] {
  return instructionsOf(ranges).map((instruction) => ({
    instruction,
    text: file.instructions.text(instruction).replace(WIDE_MOVSX, 'movsxd').replace(BRACKETED_TARGET, '$1'),
    flow: file.instructions.flow(instruction),
  }));
}
