import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../test/support/files.ts';
import { Analyzer } from './analyzer.ts';
import { buildCapture, ToolError } from './building.ts';

const sum = (type) => `${type} sum(const ${type} *v, int n) {
  ${type} s = 0;
  for (int i = 0; i < n; i++) s += v[i];
  return s;
}
`;
const fatesIn = async (analyzer) =>
  (await analyzer.program()).loops.flatMap(({ copies }) => copies.map(({ fate }) => fate));

test('an analyzer follows saved files, and judges edits without touching them', async () => {
  const folder = scratch({ 'sum.c': sum('float') });
  const path = join(folder, 'sum.c');
  const analyzer = new Analyzer(await buildCapture({ path, output: join(folder, 'capture'), args: ['-O3'] }));
  expect(await fatesIn(await analyzer.withEdits(new Map([[path, sum('int')]])))).toEqual(['vectorized']);
  expect([await fatesIn(analyzer), readFileSync(path, 'utf8')]).toEqual([['scalar'], sum('float')]);

  writeFileSync(path, 'not C');
  expect(await analyzer.update([join(folder, 'notes.txt')])).toBe(false);
  await expect(analyzer.update([path])).rejects.toThrow(ToolError);
  writeFileSync(path, sum('int'));
  expect(await analyzer.update([path])).toBe(true);
  expect(await fatesIn(analyzer)).toEqual(['vectorized']);
});
