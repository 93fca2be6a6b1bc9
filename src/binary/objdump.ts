import { closeSync, readSync, writevSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import { codeOnlyElf } from '../formats/binary/code-only-elf.ts';
import type { ObjdumpListing } from '../formats/binary/objdump-listing.ts';
import { type Architecture, BinaryError, type CodeSection } from '../formats/binary/object-file.ts';
import { memo } from '../model/memo.ts';
import { firstAtOrAfter } from '../model/sorted.ts';
import { findProgram, versionedPrograms } from '../system/find-tool.ts';
import { openNameless } from '../system/nameless-file.ts';
import { type Finished, runProgram } from '../system/process.ts';
import { requireRoom } from '../system/require-room.ts';

const CHUNK_BYTES = 1 << 20;
const POLL_MS = 10;
const BYTES_PER_PROCESS = 100_000;
/** With more, they would print faster than one thread reads. */
const MAX_PROCESSES = 4;
const CROSS_NAMES: Record<Architecture, string> = { 'x86-64': 'x86_64', aarch64: 'aarch64' };

const helpOf = memo(async (program: string) => (await runProgram([program, '--help'])).stdout);

/** The command that disassembles an architecture, or null if none is installed. OPTLENS_OBJDUMP names the program. */
export async function findObjdump(architecture: Architecture): Promise<string[] | null> {
  const chosen = process.env.OPTLENS_OBJDUMP;
  // The newest LLVM knows the newest instructions, and spells them as llvm-mca reads them.
  const names = chosen
    ? [chosen]
    : [
        ...versionedPrograms('llvm-objdump'),
        'llvm-objdump',
        'objdump',
        `${CROSS_NAMES[architecture]}-linux-gnu-objdump`,
      ];
  for (const name of names) {
    const program = findProgram(name);
    if (!program) continue;
    // On a Mac, objdump is LLVM's.
    const help = /llvm-objdump[^/]*$/.test(program) ? 'llvm' : await helpOf(program);
    const command = [program, '--disassemble', '--disassemble-zeroes', '--no-show-raw-insn'];
    if (/llvm/i.test(help)) return [...command, '--no-print-imm-hex'];
    if (new RegExp(`elf64-(little)?${architecture}`).test(help))
      return architecture === 'x86-64' ? [...command, '-M', 'suffix'] : command;
  }
  return null;
}

/** Waits for objdump to end, and reads its output if given a listing. */
export type ListingReader = (listing: ObjdumpListing | null) => Promise<void>;

/**
 * Starts objdump on some code, and returns what reads its output. `entries` are the ascending addresses of the functions
 * in it, at which large code is split over several processes.
 */
export function startObjdump(
  command: readonly string[],
  architecture: Architecture,
  code: readonly CodeSection[],
  entries: Float64Array,
): ListingReader {
  const folder = tmpdir();
  const ranges = rangeOptions(code, entries);
  const [written, ...inputs] = openNameless(1 + ranges.length);
  let runs: { output: number; running: Promise<Finished> }[];
  try {
    writevSync(written, codeOnlyElf(architecture, code, entries));
    requireRoom(written, folder);
    runs = ranges.map((options, i) => {
      // A pipe would make objdump wait for as long as this thread is busy.
      const [output] = openNameless();
      const running = runProgram([...command, ...options, '/dev/stdin'], {
        stdio: [inputs[i], output, 'pipe'],
        env: { LC_ALL: 'C' },
      });
      return { output, running };
    });
  } finally {
    for (const descriptor of [written, ...inputs]) closeSync(descriptor);
  }
  const ended = Promise.allSettled(runs.map(({ running }) => running));
  return async (listing) => {
    try {
      for (const { output, running } of runs) {
        if (listing) await follow(output, running, listing);
        const { status, signal, stderr } = await running;
        requireRoom(output, folder);
        if (status !== 0)
          throw new BinaryError(
            `could not be disassembled: ${stderr.trim().split('\n')[0] || `${command[0]} was ended by ${signal}`}`,
          );
      }
    } finally {
      await ended;
      for (const { output } of runs) closeSync(output);
    }
  };
}

/** objdump's options for ranges of about as much code each, which together cover all addresses. */
function rangeOptions(code: readonly CodeSection[], entries: Float64Array): string[][] {
  const total = code.reduce((sum, { bytes }) => sum + bytes.length, 0);
  const share = total / Math.min(availableParallelism(), MAX_PROCESSES, Math.ceil(total / BYTES_PER_PROCESS));
  const even: number[] = [];
  let before = 0;
  for (const { address, bytes } of code) {
    while ((even.length + 1) * share < before + bytes.length - 1)
      even.push(address + (even.length + 1) * share - before);
    before += bytes.length;
  }
  const cuts = [...new Set(even.map((address) => entries[firstAtOrAfter(entries, address)]))].filter(
    (cut) => cut > entries[0],
  );
  const option = (name: string, address?: number): string[] => (address ? [`--${name}-address=${address}`] : []);
  return [0, ...cuts].map((start, i) => [...option('start', start), ...option('stop', cuts[i])]);
}

/** Reads the output as it grows, up to its end. */
async function follow(file: number, running: Promise<unknown>, listing: ObjdumpListing): Promise<void> {
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  const ended = running.then(() => true);
  for (let position = 0, hasEnded = false; ; ) {
    const used = listing.read(chunk.subarray(0, readSync(file, chunk, 0, CHUNK_BYTES, position)));
    position += used;
    if (used === 0 && hasEnded) return;
    if (used < CHUNK_BYTES / 2 && !hasEnded) hasEnded = await Promise.race([ended, setTimeout(POLL_MS, false)]);
  }
}
