import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { CallgrindReader, linesIn } from '../../formats/profile/callgrind.ts';
import { PIPE_HEADER_BYTES } from '../../formats/profile/perf-data.ts';
import { PerfRecords } from '../../formats/profile/perf-records.ts';
import type { Unwinding } from '../../formats/profile/perf-stacks.ts';
import { readProfile } from '../../formats/profile/readers.ts';
import { PROFILERS, type Profiler, type Samples } from '../../model/samples.ts';
import { UserError } from '../../model/user-error.ts';
import { findProgram } from '../../system/find-tool.ts';
import { withFile } from '../../system/open-file.ts';
import { runProgram } from '../../system/process.ts';

/** One run of a profiler. */
export interface Session {
  /** What comes before the program and its arguments. */
  command: string[];
  /** Takes the profiler's output, which comes on descriptor 3. Its messages then come on 4. */
  read?(chunk: Buffer): void;
  /** Null if the profiler left no profile. */
  samples(): Samples | null;
}

/** Not a round number, so that it keeps step with no timer of the program's. */
export const SAMPLES_PER_SECOND = 1999;
/** Enough of the stack to get from the allocator back to its caller. */
const CALL_GRAPH = process.arch === 'x64' ? 'dwarf,2048' : 'fp';
const PERF = ['perf', 'record', '--quiet', '--no-buildid-cache', '--no-bpf-event', '--output=-'];

const inShell = (redirections: string): string[] => ['/bin/sh', '-c', `exec "$@" ${redirections}`, 'sh'];

function perf(_folder: string, unwinding: Unwinding): Session {
  const records = new PerfRecords(unwinding);
  let received = 0;
  return {
    // The samples are summed as they come, so a long run fills no disk.
    command: [
      ...inShell('5>&1 6>&2 >&3 2>&4 3>&- 4>&-'),
      ...PERF,
      `--freq=${SAMPLES_PER_SECOND}`,
      `--call-graph=${CALL_GRAPH}`,
      '--',
      ...inShell('>&5 2>&6 5>&- 6>&-'),
    ],
    read(chunk) {
      records.push(chunk.subarray(Math.max(0, PIPE_HEADER_BYTES - received)));
      received += chunk.length;
    },
    samples: () => (received > PIPE_HEADER_BYTES ? records.end() : null),
  };
}

function samply(folder: string, unwinding: Unwinding): Session {
  const path = join(folder, 'samply.json');
  return {
    command: ['samply', 'record', '--save-only', `--rate=${SAMPLES_PER_SECOND}`, `--output=${path}`, '--'],
    samples: () => (existsSync(path) ? withFile(path, (readAt, size) => readProfile(readAt, size, unwinding)) : null),
  };
}

function callgrind(folder: string): Session {
  const flags = [
    '--quiet',
    '--tool=callgrind',
    '--vgdb=no',
    '--trace-children=yes',
    '--dump-instr=yes',
    '--dump-line=no',
    '--collect-jumps=yes',
    // A child would otherwise start with a copy of its parent's counts.
    '--dump-before=fork',
    `--callgrind-out-file=${folder.replaceAll('%', '%%')}/callgrind.%p`,
    `--log-file=${folder.replaceAll('%', '%%')}/${LOG_PREFIX}%p`,
  ];
  return {
    command: ['valgrind', ...flags],
    samples() {
      const reader = new CallgrindReader();
      for (const name of readdirSync(folder).filter((name) => name.startsWith('callgrind.')))
        withFile(join(folder, name), (readAt, size) => size > 0 && reader.add(linesIn(readAt, size)));
      const samples = reader.end();
      return samples.total > 0 ? samples : null;
    },
  };
}

/** Of the files in which a profiler writes its own messages. */
export const LOG_PREFIX = 'log.';

export const SESSIONS: Record<Profiler, (folder: string, unwinding: Unwinding) => Session> = {
  perf,
  samply,
  callgrind,
};

/** Why a profiler cannot run here; null if it can. */
async function obstacleTo(profiler: Profiler, folder: string): Promise<string | null> {
  const program = profiler === 'callgrind' ? 'valgrind' : profiler;
  if (findProgram(program) === null) return `${program} is not installed`;
  if (profiler === 'callgrind' || process.platform !== 'linux') return null;
  const trial =
    profiler === 'perf' ? PERF : ['samply', 'record', '--save-only', `--output=${join(folder, 'trial.json')}`];
  const { status, stderr } = await runProgram([...trial.filter((word) => word !== '--quiet'), '--', 'true']);
  if (status === 0) return null;
  return /paranoid|permi/i.test(stderr)
    ? `the kernel does not permit ${program} to sample`
    : `${program} does not work here`;
}

/** The profiler that was asked for, or the first that can run. `passedOver` says why the others before it cannot. */
export async function chooseProfiler(
  asked: Profiler | undefined,
  folder: string,
): Promise<{ profiler: Profiler; passedOver: string[] }> {
  const passedOver: string[] = [];
  for (const profiler of asked ? [asked] : PROFILERS) {
    const obstacle = await obstacleTo(profiler, folder);
    if (obstacle === null) return { profiler, passedOver };
    passedOver.push(obstacle);
  }
  const isMissing = passedOver[0].endsWith('not installed');
  if (asked) throw new UserError(`${passedOver[0]}. ${isMissing ? 'Install it, or leave' : 'Leave'} out --with.`);
  const wanted =
    process.platform !== 'linux'
      ? 'samply'
      : isMissing
        ? 'perf (Debian: linux-perf), samply or valgrind'
        : 'valgrind, which needs no permission';
  throw new UserError(`no profiler can run${isMissing ? '' : `: ${passedOver[0]}`}. Install ${wanted}.`);
}
