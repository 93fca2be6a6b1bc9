import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import which from 'which';
import { sqlite, sqliteCopies } from '../inputs.mjs';
import { median, optlens, runOnce, scratch } from '../measure.mjs';
import { atMost, megabytes, note, seconds } from '../results.mjs';

const RUNS = 3;

function reportOf(cwd) {
  const folder = scratch('viewer');
  runOnce(optlens(['report', '.', '-s', '.', '-o', folder], { cwd }));
  return pathToFileURL(join(folder, 'index.html')).href;
}

/** Runs in the page: waits for `selector`, and gives the page's clock once that has been painted. */
async function whenPainted(selector) {
  while (!document.querySelector(selector)) await new Promise(requestAnimationFrame);
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() / 1000;
}

/** Opens `url` in a fresh tab. Gives the time until `selector` shows, and the memory of objects and arrays by then. */
async function open(browser, url, selector) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  await page.goto(url, { waitUntil: 'domcontentloaded' });
  const time = await page.evaluate(whenPainted, selector);
  const heap = await (await page.context().newCDPSession(page)).send('Runtime.getHeapUsage');
  return { page, time, bytes: heap.usedSize + heap.backingStorageSize };
}

async function timeToShow(browser, url, selector) {
  const runs = [];
  for (let run = 0; run < RUNS; run++) {
    const { page, ...result } = await open(browser, url, selector);
    await page.close();
    runs.push(result);
  }
  return { time: median(runs.map(({ time }) => time)), bytes: median(runs.map(({ bytes }) => bytes)) };
}

/** The slowest of `queries`, each used for the first time, from the change of URL to the painted result. */
async function slowestFilter(browser, url, view, queries) {
  const { page } = await open(browser, `${url}#${view}`, 'tbody tr');
  // About as long as it takes to reach a filter.
  await page.waitForTimeout(1000);
  const times = [];
  for (const query of queries) {
    const apply = async (hash) => {
      const status = () => document.querySelector('output').textContent;
      const [before, start] = [status(), performance.now()];
      location.hash = hash;
      while (status() === before) await new Promise(requestAnimationFrame);
      await new Promise((resolve) => setTimeout(resolve));
      return (performance.now() - start) / 1000;
    };
    times.push(await page.evaluate(apply, `${view}?${query}`));
  }
  await page.close();
  return Math.max(...times);
}

const OVERVIEW = '.finding .snippet';
const SOURCE = '.editor:has(.current-line):has(.note)';

async function onSqlite(browser) {
  const url = reportOf(sqlite());
  atMost('SQLite, overview with its source lines', (await timeToShow(browser, url, OVERVIEW)).time, 1);
  for (const layer of ['findings', 'remarks']) {
    const { time } = await timeToShow(browser, `${url}#source?file=sqlite3.c&line=250000&layer=${layer}`, SOURCE);
    atMost(`SQLite, line 250,000 with its ${layer}`, time, 2);
  }
  const remarkFilters = ['kind=passed', 'pass=gvn', 'function=Btree', 'q=cost%3D35', 'q=load store', 'bookkeeping=1'];
  atMost('SQLite, slowest remark filter', await slowestFilter(browser, url, 'remarks', remarkFilters), 0.2);
  const findingFilters = ['topic=loop', 'all=1', 'reason=TooCostly', 'q=stack'];
  atMost('SQLite, slowest finding filter', await slowestFilter(browser, url, 'findings', findingFilters), 0.2);
}

async function onFiveGigabytes(browser) {
  const url = reportOf(sqliteCopies(24));
  const overview = await timeToShow(browser, url, OVERVIEW);
  atMost('5 GB, overview', overview.time, 2);
  atMost('5 GB, overview, heap', overview.bytes, 500e6, megabytes);
  for (const [view, selector] of Object.entries({ source: SOURCE, findings: 'tbody tr', remarks: 'tbody tr' })) {
    const { time, bytes } = await timeToShow(browser, `${url}#${view}`, selector);
    note(`5 GB, ${view} view`, `${seconds(time)}, ${megabytes(bytes)} of heap`);
  }
}

export default async function run() {
  const browser = await chromium.launch({ executablePath: which.sync('chromium') });
  try {
    await onSqlite(browser);
    await onFiveGigabytes(browser);
  } finally {
    await browser.close();
  }
}
