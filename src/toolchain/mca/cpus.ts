import type { Dialect } from '../../model/instructions/dialect.ts';
import type { CodeImage } from '../../model/machine-code.ts';
import { memo } from '../../model/memo.ts';
import type { CpuSource } from '../../model/throughput.ts';
import { UserError } from '../../model/user-error.ts';
import { savedArguments } from './arguments.ts';
import { type Machine, modelledCpu } from './llvm-mca.ts';

export interface Cpu {
  name: string;
  source: CpuSource;
  machine: Machine;
}

interface Target {
  dialect: Dialect;
  triple: string;
  builtFor: string | null;
  assumed: string;
  savedArgs: string[];
}

function tripleOf({ dialect, isMachO, unit }: CodeImage): string {
  const architecture = dialect === 'aarch64' ? 'aarch64' : (/^i\d86/.exec(unit?.target ?? '')?.[0] ?? 'x86_64');
  return `${architecture}-${isMachO ? 'apple-macos' : 'unknown-linux-gnu'}`;
}

/** For code that the host cannot run: a common CPU that can. */
function assumedCpu({ dialect, isMachO, functions }: CodeImage): string {
  if (dialect !== 'aarch64') return 'skylake';
  if (isMachO) return 'apple-a14';
  const usesSve = functions.some(({ loops }) => loops.some((loop) => loop.vectorUse !== 'none' && !loop.vectorBits));
  return usesSve ? 'neoverse-v1' : 'neoverse-n1';
}

/** Gives the CPUs on which to simulate a file: those requested, else the build's, else the host's. */
export function cpuChooser(
  program: string,
  requested: readonly string[],
  args: readonly string[],
): (file: CodeImage) => Promise<Cpu[]> {
  async function tryCpu({ dialect, triple, savedArgs }: Target, name: string, source: CpuSource): Promise<Cpu | null> {
    const machine = { program, dialect, args: [`-mtriple=${triple}`, `-mcpu=${name}`, ...savedArgs, ...args] };
    const modelled = await modelledCpu(machine);
    // An llvm-mca that is older than the host takes it for a generic CPU, and says nothing.
    if (modelled === null || (modelled === 'generic' && source !== 'requested')) return null;
    return { name: modelled, source, machine };
  }

  async function choose(target: Target): Promise<Cpu[]> {
    const { triple, builtFor, assumed } = target;
    const unknown = (name: string): never => {
      throw new UserError(
        `${program} has no model of ${name} for ${triple.split('-')[0]}. Pick a --cpu from \`${program} -mtriple=${triple} -mcpu=help\`.`,
      );
    };
    if (requested.length > 0)
      return Promise.all(requested.map(async (name) => (await tryCpu(target, name, 'requested')) ?? unknown(name)));
    const isForHost = process.arch === (triple.startsWith('aarch64') ? 'arm64' : 'x64');
    const cpu =
      (builtFor && (await tryCpu(target, builtFor, 'build'))) ||
      (await (isForHost ? tryCpu(target, 'native', 'host') : tryCpu(target, assumed, 'assumed')));
    return [cpu ?? unknown(isForHost ? "this machine's CPU" : assumed)];
  }

  const byTarget = memo((target: string) => choose(JSON.parse(target)));
  return memo((file: CodeImage) => {
    const saved = savedArguments(file.path);
    const builtFor = saved.cpus.at(-1) ?? file.unit?.cpu ?? null;
    const target: Target = {
      dialect: file.dialect,
      triple: tripleOf(file),
      builtFor,
      assumed: assumedCpu(file),
      savedArgs: saved.args,
    };
    return byTarget(JSON.stringify(target));
  });
}
