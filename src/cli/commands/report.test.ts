import { expect, test } from 'vitest';
import { scratch } from '../../../test/support/files.ts';
import { optlens } from '../../../test/support/run.ts';

test("takes opt-viewer's empty defaults", () => {
  const remark = '--- !Missed\nPass: p\nName: n\nDebugLoc: { File: a.c, Line: 1, Column: 1 }\nFunction: f\n...\n';
  const cwd = scratch({ 'a.opt.yaml': remark, 'a.c': 'int a;' });
  expect(optlens(['report', '.', '-s', '', '--filter', ''], { cwd })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('1 remark '),
  });
});
