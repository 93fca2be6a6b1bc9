import { join } from 'node:path';
import { sqlite, sqliteBitstream } from '../inputs.mjs';
import { measure, optlens, scratch } from '../measure.mjs';
import { atMost, fasterThan, megabytes, note, seconds, times } from '../results.mjs';

const remarkutil = (...args) => ({ program: 'llvm-remarkutil-22', args });

const CALLEES = `SELECT a.demangled, sum(r.count) FROM remarks r JOIN arguments a ON a.remark_id = r.id
  WHERE r.kind = 'missed' AND a.key = 'Callee' GROUP BY 1 ORDER BY 2 DESC LIMIT 10`;

export default function run() {
  const bitstream = join(sqliteBitstream(), 'sqlite3.opt.bitstream');
  const yaml = join(sqlite(), 'sqlite3.opt.yaml');
  const folder = scratch('formats');
  const convert = (input, name) => optlens(['convert', input, '-o', join(folder, name)]);

  const counts = [optlens(['stats', bitstream]), remarkutil('count', '--parser=bitstream', bitstream)];
  fasterThan('SQLite bitstream, stats against llvm-remarkutil count', ...measure(counts, 11), 2);
  const toYaml = [
    convert(bitstream, 'ours.yaml'),
    remarkutil('bitstream2yaml', bitstream, '-o', join(folder, 'theirs.yaml')),
  ];
  fasterThan('SQLite, bitstream to YAML against bitstream2yaml', ...measure(toYaml), 1);
  const toBitstream = [
    convert(yaml, 'ours.bitstream'),
    remarkutil('yaml2bitstream', yaml, '-o', join(folder, 'theirs.bitstream')),
  ];
  fasterThan('SQLite, YAML to bitstream against yaml2bitstream', ...measure(toBitstream, 3), 4);

  const queries = ['SELECT pass, sum(count) FROM remarks GROUP BY pass', CALLEES].map((query) =>
    optlens(['sql', query, bitstream]),
  );
  const [simple, joined] = measure(queries, 3);
  atMost('SQLite, a first sql query', simple.seconds, 4);
  atMost('SQLite, a first sql query with the arguments', joined.seconds, 4);

  const cwd = sqlite();
  const [report, listed, exported] = measure([
    optlens(['report', yaml, '-o', join(folder, 'report')], { cwd }),
    optlens(['remarks', yaml, '--format', 'jsonl'], { cwd }),
    convert(yaml, 'yaml.parquet'),
  ]);
  atMost(
    `SQLite, remarks in ${seconds(listed.seconds)}, against a report`,
    listed.seconds / report.seconds,
    1.5,
    times,
  );
  atMost(
    `SQLite, Parquet in ${seconds(exported.seconds)}, against a report`,
    exported.seconds / report.seconds,
    1.5,
    times,
  );

  const [database, parquet, stored] = measure(
    [
      convert(bitstream, 'all.sqlite'),
      convert(bitstream, 'all.parquet'),
      optlens(['sql', CALLEES, join(folder, 'all.sqlite')]),
    ],
    1,
  );
  for (const [label, result] of Object.entries({
    'to a database': database,
    'to Parquet': parquet,
    'a query on the database': stored,
  })) {
    note(`SQLite, ${label}`, `${seconds(result.seconds)}, ${megabytes(result.bytes)}`);
  }
  scratch('formats');
}
