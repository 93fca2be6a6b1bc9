import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { sqlite } from '../inputs.mjs';
import { measure, optlens, scratch } from '../measure.mjs';
import { fasterThan, megabytes, note, seconds } from '../results.mjs';

export default function run() {
  const cwd = sqlite();
  const all = optlens(['mca', 'sqlite3.s', '--all', '--cpu', 'skylake', '--format', 'json'], { cwd });
  const { regions } = JSON.parse(execFileSync(all.program, all.args, { cwd, maxBuffer: 1 << 30 }));

  // The peer gets its loops ready cut, and as many processes at a time as there are cores.
  const loops = scratch('loops');
  for (const [i, { assembly }] of regions.entries()) writeFileSync(join(loops, `${i}.s`), `${assembly.join('\n')}\n`);
  const script = `ls | xargs -P ${availableParallelism()} -n 1 llvm-mca-22 --json -mcpu=skylake 2>/dev/null`;
  const [ours, oneEach] = measure([all, { program: 'sh', args: ['-c', script], cwd: loops }], 1);
  fasterThan(`SQLite's ${regions.length} inner loops, against one llvm-mca process each`, ours, oneEach, 2);
  note('memory', megabytes(ours.bytes));

  const [top] = measure([optlens(['mca', 'sqlite3.s'], { cwd })], 3);
  note("reading SQLite's assembly and simulating its top loops", seconds(top.seconds));
}
