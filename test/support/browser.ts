import { readFileSync } from 'node:fs';
import { afterAll, afterEach, expect } from 'vitest';
import { launchChromium, reportUrl } from '../../scripts/chromium.mjs';

/** A script that gives a page `window.linkWalker`. */
export const LINK_WALKER = `${readFileSync(new URL('link-walker.js', import.meta.url), 'utf8')}; window.linkWalker = linkWalker;`;

/** Generous, for a busy machine. A shorter one makes a failing test end sooner. */
const TIMEOUT = Number(process.env.BROWSER_TIMEOUT_MS ?? 60_000);

let browser = null;
const pages = [];
const problems = [];

afterEach(async () => {
  await Promise.all(pages.splice(0).map((page) => page.close()));
  expect(problems.splice(0)).toEqual([]);
});
afterAll(async () => (await browser)?.close());

/**
 * Opens the report in `folder` from disk, in the Chromium on PATH, at `hash`.
 * An error in the page, a console message, or a request that is not for a local file, fails the test.
 */
export async function openReport(folder, hash = '', options = {}) {
  browser ??= launchChromium();
  const page = await (await browser).newPage({ viewport: { width: 1400, height: 900 }, offline: true, ...options });
  pages.push(page);
  page.setDefaultTimeout(TIMEOUT);
  page.on('pageerror', (error) => problems.push(error.stack));
  // The page itself names a missing data script.
  page.on('console', (message) => message.text().includes('ERR_FILE_NOT_FOUND') || problems.push(message.text()));
  page.on('request', (request) => /^(file|data|blob):/.test(request.url()) || problems.push(request.url()));
  await page.addInitScript(LINK_WALKER);
  await page.goto(reportUrl(folder, hash));
  return page;
}

export const goTo = (page, hash) => page.goto(new URL(hash, page.url()).href);

/** Waits until all has loaded and been drawn. */
export const settled = (page) => page.evaluate(() => linkWalker.settle());

/** Waits until `read` gives a value that passes the matcher that follows. */
export const eventually = (read) => expect.poll(read, { timeout: TIMEOUT });

/** The text of each cell of the rows that a table is showing. */
export const tableRows = (page, label) =>
  page
    .locator(`table[aria-label="${label}"] tbody tr`)
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));

/** Acts, and waits until the page asks for the data script `name`. That loads only once the result is called. */
export async function hold(page, name, act) {
  await page.evaluate((held) => {
    const append = (script) => document.head.appendChild(script);
    document.head.append = (script) => {
      if (script.src.includes(held)) window.release = () => void append(script);
      else append(script);
    };
  }, `/${name}-`);
  await act();
  await page.waitForFunction(() => 'release' in window);
  // What is held must not keep `settled` waiting.
  const setBusy = (isBusy) => page.evaluate((value) => document.body.setAttribute('aria-busy', value), isBusy);
  await setBusy(false);
  return async function release() {
    await setBusy(true);
    await page.evaluate(() => window.release());
    await settled(page);
  };
}

/** Opens a view whose data script `name` does not load until `release`. */
export async function openHeld(report, hash, name) {
  const page = await openReport(report, '#nothing');
  return { page, release: await hold(page, name, () => page.evaluate((to) => location.assign(to), hash)) };
}
