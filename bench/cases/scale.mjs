import { sqlite, sqliteCopies } from '../inputs.mjs';
import { measure, optlens, scratch } from '../measure.mjs';
import { atMost, megabytes, note, seconds, times } from '../results.mjs';

const COPIES_IN_5_GB = 24;

const COMMANDS = {
  report: ['report', '.', '-o', scratch('scale')],
  findings: ['findings', '.'],
  stats: ['stats', '.'],
  remarks: ['remarks', '.', '--format', 'jsonl'],
  convert: ['convert', '.', '-o', `${scratch('scale-convert')}/all.bitstream`],
  sql: ['sql', 'select name, sum(count) from remarks group by name', '.'],
  mono: ['mono', '.'],
};

/** Time per byte must not rise with the input. A quarter is allowed for noise and for caches that the input outgrows. */
export default function run() {
  for (const [name, args] of Object.entries(COMMANDS)) {
    const [one, ten] = measure(
      [sqlite(), sqliteCopies(10)].map((cwd) => optlens(args, { cwd })),
      1,
    );
    note(
      name,
      `SQLite ${seconds(one.seconds)}, ${megabytes(one.bytes)}; ten times that ${seconds(ten.seconds)}, ${megabytes(ten.bytes)}`,
    );
    atMost(`${name}, growth over a tenfold input`, ten.seconds / one.seconds, 12.5, times);
  }
  const [huge] = measure([optlens(COMMANDS.report, { cwd: sqliteCopies(COPIES_IN_5_GB) })], 2);
  note('5 GB, report', seconds(huge.seconds));
  atMost('5 GB, memory', huge.bytes, 1.5e9, megabytes);
}
