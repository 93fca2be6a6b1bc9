import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { describe, expect, test } from 'vitest';
import { fixture, repository, scratch } from '../../test/support/files.ts';
import { converted, fileWith } from '../../test/support/remarks.ts';
import { optlens, optlensJson, optlensOutput, output } from '../../test/support/run.ts';
import { VIEW_NAMES } from '../output/sqlite/store.ts';
import { convert, query } from './exporting.ts';
import { findings } from './findings.ts';
import { describeRemarks, load } from './reading.ts';

const manual = readFileSync(join(repository, 'docs/sql.md'), 'utf8');
const recipes = new Map(
  Array.from(manual.matchAll(/### (.*)\n\n```sql\n([^`]*)```/g), ([, title, sql]) => [title, sql]),
);
const rowsOf = async (sql, path, options) => (await query(sql, [path], options)).rows;

const SOURCE = `
void report(int); void other(); void use(char *);
template <class T> __attribute__((noinline)) T twice(T x) { return x + x; }
void noisy(int *a, int n) { for (int i = 0; i < n; i++) report(a[i]); other(); report(0); }
void framed() { char bytes[4000]; use(bytes); }
double both(int i, double d) { return twice(i) + twice(d); }
`;

const folder = scratch({ 'a.cpp': SOURCE });
output('clang++-22', ['-O2', '-S', '-gline-tables-only', '-fsave-optimization-record', 'a.cpp'], { cwd: folder });
const { path: database } = await converted(folder, 'sqlite', { sourceDirs: [folder] });
const compiled = await load([folder]);
const remarks = [...describeRemarks(compiled, compiled.remarks.rows())];

describe('the cookbook', () => {
  const total = (list) => list.reduce((sum, { count }) => sum + count, 0);
  const refusals = (callee) =>
    total(
      remarks.filter(({ kind, args }) => kind === 'missed' && args[0]?.key === 'Callee' && args[0].value === callee),
    );
  const CHECKS = {
    'The noisiest remarks': ([top, next]) => {
      expect(top.total).toBe(total(remarks.filter(({ name }) => name === top.name)));
      expect(top.total).toBeGreaterThanOrEqual(next.total);
    },
    'Callees most often not inlined': ([top]) =>
      expect(top).toEqual({ callee: 'report(int)', refusals: refusals('_Z6reporti') }),
    'The biggest stack frames': ([top]) => expect(top).toEqual({ demangled: 'framed()', bytes: 4008 }),
    'Instructions per function': ([top]) => {
      const code = /^_Z5noisyPii:(.*?)^\.Lfunc_end/ms.exec(readFileSync(join(folder, 'a.s'), 'utf8'))[1];
      expect(top).toEqual({ demangled: 'noisy(int*, int)', instructions: code.match(/^\t[a-z]/gm).length });
    },
    'Loops that were not vectorized, with the first fix': (rows) =>
      expect(rows).toMatchObject([{ function: 'noisy(int*, int)', line: 4 }]),
    'Templates and generics with the most copies': (rows) =>
      expect(rows).toMatchObject([{ name: expect.stringContaining('twice'), copies: 2 }]),
  };

  test.each([...recipes])('%s: on files, on a database, and in the sqlite3 shell', async (title, sql) => {
    const rows = await rowsOf(sql, folder, { sourceDirs: [folder] });
    CHECKS[title](rows);
    expect(await rowsOf(sql, database)).toEqual(rows);
    expect(JSON.parse(output('sqlite3', ['-json', '-readonly', database, sql]))).toEqual(rows);
  });
});

describe('the views', () => {
  test.each(VIEW_NAMES)('%s has the columns that the manual lists', async (view) => {
    const section = manual.split(`### ${view}\n`)[1].split('\n#')[0];
    const listed = [...section.matchAll(/^\| (`.*?) \|/gm)].flatMap(([, names]) => names.match(/\w+/g));
    expect((await query(`SELECT * FROM ${view} LIMIT 0`, [database])).columns.sort()).toEqual(listed.sort());
  });

  test('remarks and arguments hold what the library gives', async () => {
    expect(await rowsOf('SELECT * FROM remarks', database)).toMatchObject(
      remarks.map(({ args, ...scalars }) => scalars),
    );
    expect(
      await rowsOf('SELECT key, value, file, line, column FROM arguments ORDER BY remark_id, position', folder),
    ).toEqual(remarks.flatMap(({ args }) => args));
  });

  test('findings and reasons hold what the library gives', async () => {
    const expected = findings(await load([folder], { sourceDirs: [folder] }), { all: true }).findings;
    expect(await rowsOf('SELECT id, verdict FROM findings', folder, { sourceDirs: [folder] })).toEqual(
      expected.map(({ id, verdict }) => ({ id, verdict })),
    );
    expect(await rowsOf('SELECT finding_id, message FROM reasons ORDER BY finding_id, position', database)).toEqual(
      expected
        .toSorted((a, b) => (a.id < b.id ? -1 : 1))
        .flatMap(({ id, reasons }) => reasons.map(({ message }) => ({ finding_id: id, message }))),
    );
  });

  test("inlining has GCC's chain", async () => {
    const sql =
      "SELECT depth, i.line FROM inlining i JOIN remarks r ON r.id = remark_id WHERE kind = 'passed' AND pass = 'vect'";
    expect(await rowsOf(sql, fixture('gcc/chain.cpp.opt-record.json.gz'))).toEqual([
      { depth: 0, line: 10 },
      { depth: 1, line: 16 },
    ]);
  });

  test('mono names the statistics that it cannot read', async () => {
    const path = fileWith('[{"name": ', 'a.mono_items.json');
    expect((await query('SELECT * FROM mono', [folder, path])).skipped).toMatchObject([{ file: path }]);
  });

  test('hotness is exact over all 64 bits', async () => {
    const values = [9007199254740993n, 2n ** 63n - 1n, 2n ** 64n - 1n];
    const path = fileWith(
      values.map((value) => `--- !Passed\nPass: p\nName: n\nFunction: f\nHotness: ${value}\n...\n`).join(''),
    );
    const rows = await rowsOf('SELECT hotness FROM remarks ORDER BY hotness', path);
    expect(rows.map(({ hotness }) => BigInt(hotness))).toEqual(values);
    expect(optlensOutput(['sql', 'SELECT min(hotness) AS h FROM remarks', path, '--format', 'jsonl'])).toBe(
      '{"h":9007199254740993}\n',
    );
  });
});

describe('a query', () => {
  test('follows the selection, and can use REGEXP', async () => {
    const selection = { function: '^(framed|both)' };
    const rows = await rowsOf(
      "SELECT DISTINCT demangled FROM remarks WHERE demangled REGEXP '^(f|n)'; -- done",
      folder,
      { selection },
    );
    expect(rows).toEqual([{ demangled: 'framed()' }]);
  });

  test('keeps two columns of one name, and has a header without rows', async () => {
    expect(await rowsOf("SELECT 1 AS a, ';' AS a, x'0aff' AS b", database)).toEqual([{ a: 1, 'a:1': ';', b: '0aff' }]);
    expect(optlensOutput(['sql', 'SELECT pass, name FROM remarks WHERE 0', database, '--format', 'csv'])).toBe(
      'pass,name\n',
    );
    expect(optlensJson(['sql', 'SELECT pass FROM remarks WHERE 0', database])).toEqual([]);
  });

  test.each([
    ['SELECT * FROM remark', /no such table: remark\nThe views are remarks, /],
    ['SELECT callee FROM remarks', /no such column: callee\nremarks has id, kind/],
    ['SELECT FROM', /syntax error/],
    ['SELECT 1; SELECT 2', /more than one statement/],
    ['build/', /must be a query/],
    ["SELECT 'a' REGEXP '('", /REGEXP: Invalid regular expression/],
  ])('%s is explained', async (sql, message) => {
    await expect(query(sql, [database])).rejects.toMatchObject({
      name: 'UserError',
      message: expect.stringMatching(message),
    });
  });
});

describe('a database', () => {
  test('is sound, versioned and indexed', () => {
    expect(output('sqlite3', [database, 'PRAGMA integrity_check; PRAGMA user_version'])).toBe('ok\n2\n');
    expect(output('sqlite3', [database, "EXPLAIN QUERY PLAN SELECT * FROM remarks WHERE function = 'f'"])).toContain(
      'USING INDEX',
    );
  });

  test('and its folder are never changed by a query', async () => {
    const state = () => [readFileSync(database), readdirSync(dirname(database)), statSync(dirname(database)).mtimeMs];
    const before = state();
    for (const sql of ['DELETE FROM skipped', 'WITH x AS (SELECT 1) DELETE FROM _remarks', 'PRAGMA user_version = 7']) {
      await expect(query(sql, [database])).rejects.toMatchObject({ name: 'UserError' });
    }
    chmodSync(database, 0o444);
    expect(await rowsOf('SELECT count(*) AS n FROM remarks', database)).toEqual([{ n: remarks.length }]);
    expect(state()).toEqual(before);
  });

  test('of a newer version, of another program, or cut short is refused', async () => {
    const changed = (sql) => {
      const path = fileWith(readFileSync(database));
      output('sqlite3', [path, sql]);
      return path;
    };
    await expect(query('SELECT 1', [changed('PRAGMA user_version = 3')])).rejects.toThrow(
      /version 3, from a newer optlens/,
    );
    await expect(query('SELECT 1', [changed('PRAGMA application_id = 0')])).rejects.toThrow(/not an optlens database/);
    await expect(query('SELECT 1', [fileWith(readFileSync(database).subarray(0, 5000))])).rejects.toThrow(
      /cannot read .*malformed/,
    );
  });

  test('must be the only input, and only of sql', async () => {
    await expect(query('SELECT 1', [folder, database])).rejects.toThrow(/must be the only input/);
    await expect(query('SELECT 1', [database], { selection: { pass: 'gvn' } })).rejects.toThrow(/WHERE/);
    await expect(load([database])).rejects.toThrow(/only `optlens sql` reads/);
  });

  test('remembers the damage in its inputs', async () => {
    const input = fileWith(readFileSync(fixture('bitstream/v0-standalone.opt.bitstream')).subarray(0, 2001));
    const { stderr } = optlens(['sql', 'SELECT 1', (await converted(input, 'sqlite')).path]);
    expect(stderr).toContain(`warning: skipped ${input} at byte `);
  });
});

test('DuckDB queries the Parquet files of several shards together', async () => {
  const root = scratch({ 'hot.yaml': `--- !Passed\nPass: p\nName: n\nFunction: f\nHotness: ${2n ** 64n - 1n}\n...\n` });
  writeFileSync(join(root, 'none.yaml'), '');
  const shards = [
    folder,
    fixture('bitstream/v1-unicode.opt.bitstream'),
    fixture('gcc/chain.cpp.opt-record.json.gz'),
    join(root, 'hot.yaml'),
    join(root, 'none.yaml'),
  ];
  for (const [i, shard] of shards.entries()) await convert([shard], join(root, `remarks/${i}.parquet`));
  const duck = await (await DuckDBInstance.create()).connect();
  const read = async (sql) =>
    (await duck.runAndReadAll(sql.replace("'remarks/", `'${root}/remarks/`))).getRowObjectsJS();

  const build = await load(shards);
  const expected = Array.from(describeRemarks(build, build.remarks.rows()), (remark) => ({ inlining: [], ...remark }));
  expect(await read("SELECT * EXCLUDE (user_file, user_line) FROM 'remarks/*.parquet'")).toEqual(expected);
  const [top] = await read(/```duckdb\n([^`]*)```/.exec(manual)[1]);
  const [ours] = (await query(recipes.get('Callees most often not inlined'), shards)).rows;
  expect(top).toEqual({ callee: '_Z6reporti', refusals: BigInt(ours.refusals) });
});

test('an answer without end is refused', async () => {
  const endless = 'WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT zeroblob(1000000) FROM r';
  await expect(query(endless, [fixture('other-writers/opt-diff.yaml')])).rejects.toThrow(/passes 512 MB.*LIMIT/);
});
