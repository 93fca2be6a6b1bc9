import { closeSync, openSync, readSync, writevSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { ObjdumpListing } from '../formats/binary/objdump-listing.ts';
import { type Architecture, BinaryError } from '../formats/binary/object-file.ts';
import { memo } from '../model/memo.ts';
import { findProgram, versionedPrograms } from '../system/find-tool.ts';
import { runProgram } from '../system/process.ts';

const CHUNK_BYTES = 1 << 20;
const POLL_MS = 10;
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

/**
 * Starts objdump on the file that `pieces` make up, and returns what reads its output. The output waits in `folder`,
 * where a pipe would make objdump wait for as long as this thread is busy.
 */
export async function startObjdump(
  architecture: Architecture,
  pieces: Buffer[],
  folder: string,
): Promise<(listing: ObjdumpListing | null) => Promise<void>> {
  const command = await findObjdump(architecture);
  if (!command)
    throw new BinaryError(`needs an objdump for ${architecture}, and none was found. Install binutils or LLVM.`);
  const input = openSync(join(folder, 'code'), 'w');
  writevSync(input, pieces);
  closeSync(input);
  const output = openSync(join(folder, 'listing'), 'w+');
  const running = runProgram([...command, 'code'], {
    cwd: folder,
    stdio: ['ignore', output, 'pipe'],
    env: { LC_ALL: 'C' },
  });
  return async (listing) => {
    try {
      if (listing) await follow(output, running, listing);
      const { status, signal, stderr } = await running;
      if (status !== 0)
        throw new BinaryError(
          `could not be disassembled: ${stderr.trim().split('\n')[0] || `${command[0]} was ended by ${signal}`}`,
        );
    } finally {
      closeSync(output);
    }
  };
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
