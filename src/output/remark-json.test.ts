import { expect, test } from 'vitest';
import { fixture } from '../../test/support/files.ts';
import { load } from '../load/load.ts';
import { jsonText } from './json.ts';
import { remarksAsJson } from './remark-json.ts';
import { describeRemarks } from './remark-list.ts';

test.each([
  ['gcc', '"inlining":[{'],
  ['other-writers/opt-diff.yaml', '"added":false'],
  ['bitstream/v1-hotness.opt.bitstream', '"hotness":1'],
  ['bitstream/v1-strings.opt.bitstream', '\\n'],
])("the JSON of %s is that of the library's remarks", async (name, sample) => {
  const build = await load([fixture(name)], { syntax: false });
  const rows = build.remarks.rows();
  const lines = [...remarksAsJson(build, rows)];
  expect(lines).toEqual(Array.from(describeRemarks(build, rows), jsonText));
  expect(lines.join()).toContain(sample);
});
