import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync, gzipSync } from 'node:zlib';
import { reportUrl, withChromium } from '../../scripts/chromium.mjs';
import { googletest, sqlite, sqliteClang19, sqliteCopies } from '../inputs.mjs';
import { median, optlens, runOnce, scratch } from '../measure.mjs';
import { atMost, megabytes, note, seconds, times } from '../results.mjs';

const RUNS = 3;
const PHOTO = fileURLToPath(new URL('../../examples/photo', import.meta.url));
const SOURCE = '.current-line';

/** Each view's place in the URL, and the last thing that it shows. */
const VIEWS = {
  overview: ['#overview', '.finding .snippet'],
  findings: ['#findings', 'tbody tr'],
  remarks: ['#remarks', 'tbody tr'],
  source: ['#source', SOURCE],
  loops: ['#loops', '.passage'],
  assembly: ['#source?file=sqlite3.c&asm=sqlite3VdbeExec', '.assembly tbody tr'],
  generics: ['#generics', 'tbody tr'],
  diff: ['#diff', 'tbody tr'],
};

function reportOf(name, cwd, args = ['report', '.', '-s', '.']) {
  const folder = scratch(`viewer-${name}`);
  runOnce(optlens([...args, '-o', folder], { cwd, statuses: [0, 1] }));
  return folder;
}

/** A copy of a report in which `resize` has changed each list of one view's data. */
function resized(report, view, name, resize) {
  const folder = scratch(`viewer-${name}`);
  cpSync(report, folder, { recursive: true });
  const { scripts } = JSON.parse(
    /id="index">(.*?)<\/script>/s.exec(readFileSync(join(folder, 'index.html'), 'utf8'))[1],
  );
  const pieces = readFileSync(join(folder, scripts[view]), 'utf8').split('"');
  const data = JSON.parse(gunzipSync(Buffer.from(pieces[3], 'base64')));
  for (const [key, value] of Object.entries(data)) if (Array.isArray(value)) data[key] = resize(value);
  pieces[3] = gzipSync(JSON.stringify(data)).toString('base64');
  writeFileSync(join(folder, scripts[view]), pieces.join('"'));
  return folder;
}

/** Runs in the page: waits for `selector`, and gives the page's clock once that has been painted. */
async function whenPainted(selector) {
  while (!document.querySelector(selector)) {
    if (performance.now() > 120_000) throw new Error(`${location.hash} never showed ${selector}`);
    await new Promise(requestAnimationFrame);
  }
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() / 1000;
}

/** Opens a report in a fresh tab. Gives the time until `selector` shows, and the memory of objects and arrays by then. */
async function open(browser, report, [hash, selector]) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  await page.goto(reportUrl(report, hash), { waitUntil: 'domcontentloaded' });
  const time = await page.evaluate(whenPainted, selector);
  const heap = await (await page.context().newCDPSession(page)).send('Runtime.getHeapUsage');
  return { page, time, bytes: heap.usedSize + heap.backingStorageSize };
}

async function timeToShow(browser, report, view) {
  const runs = [];
  for (let run = 0; run < RUNS; run++) {
    const { page, ...result } = await open(browser, report, view);
    await page.close();
    runs.push(result);
  }
  return { time: median(runs.map(({ time }) => time)), bytes: median(runs.map(({ bytes }) => bytes)) };
}

/** Runs in the page: the time from a change of URL until the new count has been painted. */
async function timeFilter(hash) {
  const status = () => document.querySelector('output').textContent;
  const [before, start] = [status(), performance.now()];
  location.hash = hash;
  while (status() === before) await new Promise(requestAnimationFrame);
  await new Promise((resolve) => setTimeout(resolve));
  return (performance.now() - start) / 1000;
}

/** Each is used for the first time, and gives another count than the one before it. */
const FILTERS = {
  remarks: ['kind=passed', 'pass=gvn', 'function=Btree', 'q=cost%3D35', 'q=load store', 'bookkeeping=1'],
  findings: ['topic=loop', 'all=1', 'reason=TooCostly', 'function=Btree', 'q=stack', 'all=1&q=inlined'],
};

async function slowestFilter(browser, report, view) {
  const { page } = await open(browser, report, VIEWS[view]);
  // About as long as it takes to reach a filter.
  await page.waitForTimeout(1000);
  let slowest = 0;
  for (const query of FILTERS[view]) slowest = Math.max(slowest, await page.evaluate(timeFilter, `${view}?${query}`));
  await page.close();
  return slowest;
}

async function targetsOnSqlite(browser, report) {
  atMost('SQLite, overview with its source lines', (await timeToShow(browser, report, VIEWS.overview)).time, 1);
  for (const layer of ['findings', 'remarks']) {
    const { time } = await timeToShow(browser, report, [`#source?file=sqlite3.c&line=200000&layer=${layer}`, SOURCE]);
    atMost(`SQLite, line 200,000 with its ${layer}`, time, 0.5);
  }
  for (const view of Object.keys(FILTERS))
    atMost(`SQLite, slowest filter of ${view}`, await slowestFilter(browser, report, view), 0.2);
}

/** `reports` are of a small input, a large one and ten times that. */
async function growth(browser, view, reports) {
  const runs = [];
  for (const report of reports) runs.push(await timeToShow(browser, report, VIEWS[view]));
  const [small, large, tenfold] = runs.map(({ time, bytes }) => `${seconds(time)}, ${megabytes(bytes)}`);
  note(`${view} view`, `small ${small}; large ${large}; ten times that ${tenfold}`);
  atMost(`${view} view, growth over a tenfold input`, runs[2].time / runs[1].time, 10, times);
}

/** Ten copies of an input would merge in these views, so their lists are cut and repeated instead. */
async function growthOfFurtherViews(browser) {
  const reports = {
    loops: reportOf('loops', sqlite(), ['report', 'sqlite3.opt.yaml', 'sqlite3.s', '-s', '.']),
    generics: reportOf('googletest', googletest()),
    diff: reportOf('diff', sqlite(), ['diff', sqliteClang19(), '.']),
  };
  atMost(
    'SQLite, the assembly of its largest function',
    (await timeToShow(browser, reports.loops, VIEWS.assembly)).time,
    2,
  );
  for (const [view, large] of Object.entries(reports)) {
    const small = resized(large, view, 'cut', (list) => list.slice(0, 20));
    const tenfold = resized(large, view, 'repeated', (list) => Array(10).fill(list).flat());
    await growth(browser, view, [small, large, tenfold]);
  }
}

async function targetsOnFiveGigabytes(browser) {
  const report = reportOf('huge', sqliteCopies(24));
  const { time, bytes } = await timeToShow(browser, report, VIEWS.overview);
  atMost('5 GB, overview', time, 2);
  atMost('5 GB, overview, heap', bytes, 500e6, megabytes);
  for (const view of ['source', 'findings', 'remarks']) {
    const { time, bytes } = await timeToShow(browser, report, VIEWS[view]);
    if (view !== 'source') atMost(`5 GB, ${view} view`, time, 1);
    note(`5 GB, ${view} view`, `${seconds(time)}, ${megabytes(bytes)}`);
  }
  // A table shows its first rows early. Its menus of filters wait for all of them.
  for (const view of Object.keys(FILTERS)) {
    const { time, bytes } = await timeToShow(browser, report, [`#${view}`, '.toolbar select:enabled']);
    note(`5 GB, ${view} view, with all rows`, `${seconds(time)}, ${megabytes(bytes)}`);
  }
}

export default () =>
  withChromium(async (browser) => {
    const large = reportOf('sqlite', sqlite());
    await targetsOnSqlite(browser, large);
    const reports = [reportOf('photo', PHOTO), large, reportOf('tenfold', sqliteCopies(10))];
    for (const view of ['overview', 'findings', 'remarks', 'source']) await growth(browser, view, reports);
    await growthOfFurtherViews(browser);
    await targetsOnFiveGigabytes(browser);
  });
