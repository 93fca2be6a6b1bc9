import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, expect } from 'vitest';
import which from 'which';

let browser = null;
const problems = [];

afterEach(() => expect(problems.splice(0)).toEqual([]));
afterAll(async () => (await browser)?.close());

/**
 * Opens the report in `folder` from disk, in the Chromium on PATH, at `hash`.
 * An error in the page, or a request that is not for a local file, fails the test.
 */
export async function openReport(folder, hash = '', options = {}) {
  browser ??= chromium.launch({
    executablePath: which.sync('chromium', { nothrow: true }) ?? which.sync('chromium-browser'),
  });
  const page = await (await browser).newPage({ viewport: { width: 1400, height: 900 }, offline: true, ...options });
  page.setDefaultTimeout(60_000);
  page.on('pageerror', (error) => problems.push(error.stack));
  page.on('request', (request) => /^(file|data|blob):/.test(request.url()) || problems.push(request.url()));
  await page.goto(pathToFileURL(join(folder, 'index.html')).href + hash);
  return page;
}

/** Waits until `read` gives a value that passes the matcher that follows. */
export const eventually = (read) => expect.poll(read, { timeout: 60_000 });

/** The text of each cell of the rows that a table is showing. */
export const tableRows = (page, label) =>
  page
    .locator(`table[aria-label="${label}"] tbody tr`)
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
