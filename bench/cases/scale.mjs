import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { cached, runIn, sqlite, sqliteCopies } from '../inputs.mjs';
import { measure, optlens, scratch } from '../measure.mjs';
import { atMost, megabytes, note, seconds, times } from '../results.mjs';

const COPIES_IN_5_GB = 24;

const LIBRARY = `import { findings, load } from '${new URL('../../dist/node/index.js', import.meta.url)}';
  findings(await load(['.']), { top: 20 });`;

const small = () =>
  cached('photo', (folder) => {
    cpSync(new URL('../../examples/photo/src', import.meta.url), folder, { recursive: true });
    runIn(folder, 'clang-22', ['-O3', '-gline-tables-only', '-fsave-optimization-record', '-S', 'filters.c']);
  });

function commands() {
  const output = scratch('scale');
  return {
    report: optlens(['report', '.', '-o', join(output, 'report')]),
    findings: optlens(['findings', '.']),
    stats: optlens(['stats', '.']),
    remarks: optlens(['remarks', '.', '--format', 'jsonl']),
    'convert to bitstream': optlens(['convert', '.', '-o', join(output, 'all.bitstream')]),
    'convert to Parquet': optlens(['convert', '.', '-o', join(output, 'all.parquet')]),
    sql: optlens(['sql', 'select name, sum(count) from remarks group by name', '.']),
    mono: optlens(['mono', '.']),
    mca: optlens(['mca', '.']),
    diff: optlens(['diff', '.', '.']),
    check: optlens(['check', '.', '--baseline', join(output, 'baseline'), '--update']),
    library: { program: process.execPath, args: ['--input-type=module', '-e', LIBRARY] },
  };
}

const figures = (result) => `${seconds(result.seconds)}, ${megabytes(result.bytes)}`;

/** Time per byte must not rise with the input. A quarter is allowed for noise and for caches that the input outgrows. */
export default function run() {
  const all = commands();
  for (const [name, command] of Object.entries(all)) {
    const [tiny, one, ten] = measure(
      [small(), sqlite(), sqliteCopies(10)].map((cwd) => ({ ...command, cwd })),
      1,
    );
    note(name, `small ${figures(tiny)}; SQLite ${figures(one)}; ten times that ${figures(ten)}`);
    atMost(`${name}, growth over a tenfold input`, ten.seconds / one.seconds, 12.5, times);
  }
  const [huge] = measure([{ ...all.report, cwd: sqliteCopies(COPIES_IN_5_GB) }], 1);
  note('5 GB, report', seconds(huge.seconds));
  atMost('5 GB, memory', huge.bytes, 1.5e9, megabytes);
  scratch('scale');
}
