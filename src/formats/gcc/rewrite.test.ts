import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { beforeAll, expect, test } from 'vitest';
import { scratch } from '../../../test/support/files.ts';
import { fileWith } from '../../../test/support/remarks.ts';
import { output } from '../../../test/support/run.ts';
import { describeRemarks, load } from '../../api/reading.ts';
import { rewriteGccJson } from './rewrite.ts';

// `both` has a record of the inliner, which gives only its declaration, and otherwise only SLP's trace.
const SOURCE = `struct P { int x; long y; };
void four(int *__restrict a, int *b) { a[0] = b[0] + 1; a[1] = b[1] + 1; a[2] = b[2] + 1; a[3] = b[3] + 1; }
__attribute__((noinline)) static int far(int n) { return n * n; }
void both(P *p, P *q) { p->x = far(q->x); p->y = q->y / 7; q[1].x = 1; }
void loop(int *a, int n) { for (int i = 0; i < n; i++) a[i] *= 3; }
`;
let json = Buffer.alloc(0);
beforeAll(() => {
  const cwd = scratch({ 'é.cpp': SOURCE });
  output('g++', ['-O3', '-g1', '-c', '-fsave-optimization-record', 'é.cpp'], { cwd });
  json = gunzipSync(readFileSync(join(cwd, 'é.cpp.opt-record.json.gz')));
});

async function read(content) {
  const build = await load([fileWith(content)]);
  return { remarks: [...describeRemarks(build, build.remarks.rows())], skipped: build.skipped };
}

function rewritten(bytes, keepsTrace, edit = (record) => record) {
  const chunks = Array.from({ length: Math.ceil(bytes.length / 97) }, (_, i) => bytes.subarray(97 * i, 97 * (i + 1)));
  return text(Readable.from(rewriteGccJson(Readable.from(chunks), keepsTrace, edit)));
}

test('with the trace and no edit, the JSON is the same', async () => {
  expect(JSON.parse(await rewritten(json, true))).toEqual(JSON.parse(json));
  expect(await rewritten(json, true, (record) => record.replaceAll('é.cpp', 'e.cpp'))).not.toContain('é.cpp"}');
});

test("without SLP's trace, every other remark is the same", async () => {
  const [all, kept] = [await read(json), await read(await rewritten(json, false))];
  const isTrace = ({ pass, kind }) => pass === 'slp' && kind === 'analysis';
  const others = ({ remarks }) => remarks.filter((remark) => !isTrace(remark));
  expect(kept.skipped).toEqual([]);
  expect(others(kept)).toEqual(others(all));
  expect(others(kept)).toContainEqual(expect.objectContaining({ pass: 'slp', kind: 'passed' }));
  expect(others(kept)).toContainEqual(expect.objectContaining({ pass: 'inline', function: '_Z4bothP1PS0_' }));
  const inBoth = ({ remarks }) => remarks.filter((remark) => isTrace(remark) && remark.function === '_Z4bothP1PS0_');
  expect(inBoth(kept)).toHaveLength(1);
  expect(inBoth(all).length).toBeGreaterThan(10);
});

test('a damaged record of SLP stays, for the reader to report', async () => {
  const damaged = Buffer.from(json.toString().replace('"Basic block', '"\\Basic block'));
  expect(damaged).not.toEqual(json);
  const { skipped } = await read(await rewritten(damaged, false));
  expect(skipped).toMatchObject([{ reason: 'not a GCC optimization record' }]);
});

test('a record that is cut short is still reported', async () => {
  const { skipped } = await read(await rewritten(json.subarray(0, json.length - 500), false));
  expect(skipped).toMatchObject([{ reason: 'the JSON is cut short or damaged' }]);
});
