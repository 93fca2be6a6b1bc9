import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { fixture, scratch } from '../../../test/support/files.ts';
import { converted, fileWith } from '../../../test/support/remarks.ts';
import { output } from '../../../test/support/run.ts';
import { describeRemarks, load } from '../../api/reading.ts';

async function remarksOf(path) {
  const build = await load([path]);
  return Object.assign([...describeRemarks(build, build.remarks.rows())], { skipped: build.skipped });
}
const gcc = (source) => fixture('gcc', `${source}.opt-record.json.gz`);
const json = (source) => gunzipSync(readFileSync(gcc(source))).toString();

describe("GCC's records", () => {
  test.each(['basic.c', 'chain.cpp', 'pgo-main.c', 'unicode.c'])(
    '%s has the verdicts that -fopt-info prints',
    async (source) => {
      const printed = readFileSync(fixture('gcc', source.replace(/\..*/, '.opt-info.txt')), 'utf8');
      const lines = [...printed.matchAll(/^(.*:\d+:\d+): (optimized|missed): +(.*)/gm)].map(
        ([, place, verdict, message]) => `${place} ${verdict} ${message.replace(/\/\d+/g, '').trim()}`,
      );
      const ours = (await remarksOf(gcc(source)))
        .filter(({ kind, file }) => kind !== 'analysis' && file !== null)
        .map(
          ({ file, line, column, kind, message }) =>
            `${file}:${line}:${column} ${kind === 'passed' ? 'optimized' : kind} ${message}`,
        );
      // For some of these, GCC writes a record with no text.
      expect(new Set(ours)).toEqual(
        new Set(lines.filter((line) => !line.includes('statement clobbers memory') || ours.includes(line))),
      );
    },
  );

  test('keep the inlining chain, innermost first', async () => {
    const loop = (await remarksOf(gcc('chain.cpp'))).find(({ kind, pass }) => kind === 'passed' && pass === 'vect');
    expect(loop).toMatchObject({ function: '_Z3runPii', file: 'chain.cpp', line: 6, column: 23, hotness: null });
    expect(loop.inlining).toEqual([
      { key: 'Caller', value: 'void demo::bump(Span<int>)', file: 'chain.cpp', line: 10, column: 38 },
      { key: 'Caller', value: 'void run(int*, int)', file: 'chain.cpp', line: 16, column: 13 },
    ]);
    expect((await converted(gcc('chain.cpp'), 'yaml')).losses).toEqual([expect.stringContaining('no inlining chain')]);
  });

  test("give the inliner's remarks the linkage name too", async () => {
    const missed = (await remarksOf(gcc('chain.cpp'))).find(({ pass }) => pass === 'inline');
    expect(missed).toMatchObject({ kind: 'missed', function: '_Z3runPii' });
    expect(missed.args.filter(({ key }) => key === 'Symbol').map(({ value }) => value)).toEqual([
      'void run(int*, int)',
      'void report(int)',
    ]);
  });

  test('have measured counts as exact hotness', async () => {
    const counts = [...json('pgo-main.c').matchAll(/"count": (\{.*?\})/g)].map(([, count]) => JSON.parse(count));
    const precise = counts.filter(({ quality }) => quality === 'precise').map(({ value }) => BigInt(value));
    const hotness = (await remarksOf(gcc('pgo-main.c'))).flatMap((remark) => remark.hotness ?? []);
    expect(Math.max(...hotness.map(Number))).toBeGreaterThan(1);
    expect(precise).toEqual(expect.arrayContaining(hotness));
    const scaled = await remarksOf(
      fileWith(json('pgo-main.c').replace(/"value": \d+/g, '"value": 2305843009213693949')),
    );
    expect(new Set(scaled.flatMap((remark) => remark.hotness ?? []))).toEqual(new Set([2305843009213693949n]));
  });

  test('are found in a folder, with a raw control byte in a name', async () => {
    const cwd = scratch({
      'a.c': 'void f(int *a) __asm__("x\\001y");\nvoid f(int *a) { for (int i = 0; i < 64; i++) a[i]++; }\n',
    });
    output('gcc', ['-O3', '-S', '-fsave-optimization-record', join(cwd, 'a.c')], { cwd });
    const remarks = await remarksOf(cwd);
    expect(remarks.skipped).toEqual([]);
    expect(remarks.find(({ kind }) => kind === 'passed')).toMatchObject({ pass: 'vect', function: 'x\x01y' });
  });

  test('keep the records before a cut', async () => {
    const whole = await remarksOf(gcc('basic.c'));
    const bytes = readFileSync(gcc('basic.c'));
    const cut = await remarksOf(fileWith(bytes.subarray(0, bytes.length - 3000)));
    expect(cut.length).toBeGreaterThan(10);
    expect(cut.map(({ message }) => message)).toEqual(whole.slice(0, cut.length).map(({ message }) => message));
    expect(cut.skipped[0]).toMatchObject({ offset: expect.any(Number), reason: expect.stringContaining('gzip') });
  });

  test('refuse endless nesting', async () => {
    await expect(load([fileWith(`[{"format": "1"}, [], ${'['.repeat(1e6)}`)])).rejects.toThrow(/nested more than/);
  });
});
