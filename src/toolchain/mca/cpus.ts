import type { Dialect } from '../../model/instructions/dialect.ts';
import type { Opcode } from '../../model/instructions/opcode.ts';
import { type CodeImage, instructionsOf } from '../../model/machine-code.ts';
import { memo } from '../../model/memo.ts';
import type { CpuSource } from '../../model/throughput.ts';
import { UserError } from '../../model/user-error.ts';
import { savedArguments } from './arguments.ts';
import { canRun, type Machine, modelledCpu } from './llvm-mca.ts';

export interface Cpu {
  name: string;
  source: CpuSource;
  machine: Machine;
}

interface Target {
  dialect: Dialect;
  triple: string;
  builtFor: string | null;
  /** One of each kind of vector instruction in its loops, if it is code for another architecture than the host's. */
  sample: string[];
  savedArgs: string[];
}

function tripleOf({ dialect, isMachO, unit }: Pick<CodeImage, 'dialect' | 'isMachO' | 'unit'>): string {
  const architecture = dialect === 'aarch64' ? 'aarch64' : (/^i\d86/.exec(unit?.target ?? '')?.[0] ?? 'x86_64');
  return `${architecture}-${isMachO ? 'apple-macos' : 'unknown-linux-gnu'}`;
}

const isForHost = (triple: string): boolean => process.arch === (triple.startsWith('aarch64') ? 'arm64' : 'x64');

/** For code that the host cannot run: common CPUs, each with the instructions of those before it, and more. */
function assumedCpus(triple: string): string[] {
  if (!triple.startsWith('aarch64')) return ['skylake', 'icelake-server', 'sapphirerapids'];
  return triple.includes('apple')
    ? ['apple-a14', 'apple-a16', 'apple-m4']
    : ['neoverse-n1', 'neoverse-v1', 'neoverse-v2'];
}

function vectorSample({ functions, instructions }: CodeImage): string[] {
  const byOpcode = new Map<Opcode, number>();
  for (const loop of functions.flatMap(({ loops }) => loops)) {
    for (const instruction of instructionsOf(loop.ownBlocks))
      byOpcode.set(instructions.opcode(instruction), instruction);
  }
  return [...byOpcode].flatMap(([{ vectorBits }, instruction]) =>
    vectorBits > 0 ? instructions.text(instruction) : [],
  );
}

const cpuArguments = (triple: string, name: string): string[] => [`-mtriple=${triple}`, `-mcpu=${name}`];

/** Asks ahead of time what `cpuChooser` asks for most builds. */
export async function askAboutHost(program: string, args: readonly string[]): Promise<void> {
  const dialect = process.arch === 'arm64' ? 'aarch64' : 'x86-att';
  const triple = tripleOf({ dialect, isMachO: process.platform === 'darwin', unit: null });
  await modelledCpu({ program, dialect, args: [...cpuArguments(triple, 'native'), ...args] });
}

/** Gives the CPUs on which to simulate a file: those requested, else the build's, else the host's. */
export function cpuChooser(
  program: string,
  requested: readonly string[],
  args: readonly string[],
): (file: CodeImage) => Promise<Cpu[]> {
  async function tryCpu({ dialect, triple, savedArgs }: Target, name: string, source: CpuSource): Promise<Cpu | null> {
    const machine = { program, dialect, args: [...cpuArguments(triple, name), ...savedArgs, ...args] };
    const modelled = await modelledCpu(machine);
    // An llvm-mca that is older than the host takes it for a generic CPU, and says nothing.
    if (modelled === null || (modelled === 'generic' && source !== 'requested')) return null;
    return { name: modelled, source, machine };
  }

  /** The first that has all the instructions, or else the last that llvm-mca knows. */
  async function assume(target: Target): Promise<Cpu | null> {
    let chosen: Cpu | null = null;
    for (const name of assumedCpus(target.triple)) {
      chosen = (await tryCpu(target, name, 'assumed')) ?? chosen;
      if (chosen && (await canRun(chosen.machine, target.sample))) break;
    }
    return chosen;
  }

  async function choose(target: Target): Promise<Cpu[]> {
    const { triple, builtFor } = target;
    const unknown = (name: string): never => {
      throw new UserError(
        `${program} has no model of ${name} for ${triple.split('-')[0]}. Pick a --cpu from \`${program} -mtriple=${triple} -mcpu=help\`.`,
      );
    };
    if (requested.length > 0)
      return Promise.all(requested.map(async (name) => (await tryCpu(target, name, 'requested')) ?? unknown(name)));
    const cpu =
      (builtFor && (await tryCpu(target, builtFor, 'build'))) ||
      (await (isForHost(triple) ? tryCpu(target, 'native', 'host') : assume(target)));
    return [cpu ?? unknown(isForHost(triple) ? "this machine's CPU" : assumedCpus(triple)[0])];
  }

  const byTarget = memo((target: string) => choose(JSON.parse(target)));
  return memo((file: CodeImage) => {
    const saved = savedArguments(file.path);
    const builtFor = saved.cpus.at(-1) ?? file.unit?.cpu ?? null;
    const target: Target = {
      dialect: file.dialect,
      triple: tripleOf(file),
      builtFor,
      sample: requested.length > 0 || isForHost(tripleOf(file)) ? [] : vectorSample(file),
      savedArgs: saved.args,
    };
    return byTarget(JSON.stringify(target));
  });
}
