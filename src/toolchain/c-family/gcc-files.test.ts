import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { cLoop } from '../../../test/support/capture.ts';
import { scratch } from '../../../test/support/files.ts';
import { output } from '../../../test/support/run.ts';
import { findGccRecord, moveGccRecord } from './gcc-files.ts';

async function moved(isCopy) {
  const cwd = scratch({ 'a.c': cLoop('f') });
  output('gcc', ['-O3', '-fsave-optimization-record', '-c', join(cwd, 'a.c')], { cwd });
  const record = findGccRecord('a.c', join(cwd, 'a.o'));
  const before = readFileSync(record);
  await moveGccRecord(record, join(cwd, 'kept.gz'), isCopy ? cwd : null, {
    allPasses: true,
    irLines: false,
    quick: false,
  });
  expect(existsSync(record)).toBe(false);
  return { before, after: readFileSync(join(cwd, 'kept.gz')) };
}

test('with all passes, a record is kept as GCC packed it', async () => {
  const { before, after } = await moved(false);
  expect(after.equals(before)).toBe(true);
});

test("but that of a private copy still gets the user's paths", async () => {
  expect(gunzipSync((await moved(true)).after).toString()).toContain('"file": "/a.c"');
});
