import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repository } from '../../../test/support/files.ts';
import { CAUSES } from '../../analysis/advice/causes.ts';
import { FIXES } from '../../analysis/advice/fixes.ts';
import { NOTES } from '../../analysis/topics/finding-record.ts';
import { advicePage } from './page.ts';

test('docs/advice.md is current (node scripts/advice-page.mjs writes it)', () => {
  expect(readFileSync(join(repository, 'docs/advice.md'), 'utf8')).toBe(advicePage());
});

test('causes, fixes and examples name each other', () => {
  const ids = FIXES.map(({ id }) => id).sort();
  expect([...new Set(CAUSES.flatMap(({ fixes }) => fixes))].sort()).toEqual(ids);
  expect(readdirSync(join(repository, 'examples/advice')).sort()).toEqual(ids.map((id) => `${id}.diff`).sort());
  expect(CAUSES.filter(({ id }) => ids.includes(id))).toEqual([]);
});

test("each of optlens's own reason names is explained", () => {
  const page = advicePage();
  expect(NOTES.filter((name) => name && !page.includes(`\`${name}\``))).toEqual([]);
});

test('no fix promises a speed-up', () => {
  expect(FIXES.filter(({ text }) => /fast(er|est)\b|speed|quick/i.test(text))).toEqual([]);
});
