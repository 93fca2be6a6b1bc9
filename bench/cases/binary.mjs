import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { cached, ripgrep, runIn, sqliteSource } from '../inputs.mjs';
import { measure, optlens } from '../measure.mjs';
import { atMost, megabytes, note, seconds, times } from '../results.mjs';

/** So many copies of SQLite have about as much code as ripgrep. */
const COPIES = 4;
const GROWTH = 10;

/** `small.so` and `large.so`, of copies of one object under different names. All of it is the user's code. */
const libraries = () =>
  cached('sqlite-linked', (folder) => {
    cpSync(join(sqliteSource(), 'sqlite3.c'), join(folder, 'sqlite3.c'));
    runIn(folder, 'clang-22', ['-O2', '-gline-tables-only', '-fPIC', '-c', 'sqlite3.c']);
    const objects = Array.from({ length: COPIES * GROWTH }, (_, i) => `copy${i}.o`);
    objects.forEach((name, i) => void runIn(folder, 'objcopy', [`--prefix-symbols=c${i}_`, 'sqlite3.o', name]));
    runIn(folder, 'ld.lld-22', ['-shared', '-o', 'small.so', ...objects.slice(0, COPIES)]);
    runIn(folder, 'ld.lld-22', ['-shared', '-o', 'large.so', ...objects]);
  });

export default function run() {
  const [cwd, program] = [ripgrep(), 'target/release/rg'];
  const [ours, withBinutils, peer] = measure([
    optlens(['findings', program], { cwd }),
    optlens(['findings', program], { cwd, env: { OPTLENS_OBJDUMP: 'objdump' } }),
    { program: 'llvm-objdump-22', args: ['-d', program], cwd },
  ]);
  const label = `ripgrep's binary to findings, ${seconds(ours.seconds)} against ${seconds(peer.seconds)} for llvm-objdump -d`;
  atMost(label, ours.seconds / peer.seconds, 3, times);
  atMost("ripgrep's binary, peak memory", ours.bytes, 500e6, megabytes);
  note('the same with binutils', seconds(withBinutils.seconds));

  const [small, large] = measure(
    ['small.so', 'large.so'].map((name) => optlens(['findings', name], { cwd: libraries() })),
    3,
  );
  note(`${COPIES} and ${COPIES * GROWTH} copies of SQLite`, `${seconds(small.seconds)} and ${seconds(large.seconds)}`);
  atMost(`a binary ${GROWTH} times the size, time`, large.seconds / small.seconds, 1.2 * GROWTH, times);
  atMost(`a binary ${GROWTH} times the size, peak memory`, large.bytes / small.bytes, GROWTH, times);
}
