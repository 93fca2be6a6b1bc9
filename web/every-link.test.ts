import { join } from 'node:path';
import axe from 'axe-core';
import { beforeAll, expect, test } from 'vitest';
import { reportUrl } from '../scripts/chromium.mjs';
import { applyEdit } from '../scripts/tutorial.mjs';
import { LINK_WALKER, openReport } from '../test/support/browser.ts';
import { build, cargoToml, cleanEnvironment } from '../test/support/capture.ts';
import { scratch } from '../test/support/files.ts';
import { OTHER_BROWSERS, withBrowser } from '../test/support/other-browsers.ts';
import { indexOf } from '../test/support/reports.ts';
import { optlensOutput } from '../test/support/run.ts';

const C = {
  'CMakeLists.txt': 'cmake_minimum_required(VERSION 3.20)\nproject(meter C)\nadd_library(meter meter.c lib/meter.c)\n',
  'lib/meter.c': 'int weight(int x) { return x * 3; }\nint bias(void) { return 7; }\n',
  // The gap makes the file scroll.
  'meter.c': `int weight(int), bias(void);
static int twice(int x) { return 2 * x; }
void scale(int *a, const int *n) {
  for (int i = 0; i < *n; i++) a[i] = twice(a[i]);
}
${'\n'.repeat(60)}
int total(const int *a, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += twice(a[i]);
  return weight(sum) + bias();
}
`,
};

const CPP = {
  'mix.h': `#include <numeric>
namespace audio::mix {
template <class T> __attribute__((noinline)) T total(const T *p, int n) { return std::accumulate(p, p + n, T()); }
}
namespace audio {
template <class T> __attribute__((noinline)) void gain(T *p, int n) {
  for (int i = 0; i < n; i++) p[i] *= 3;
}
void log(int);
}
`,
  'mix.cpp': `#include "mix.h"
float level(float *f, int *i, int n) {
  audio::gain(f, n), audio::gain(i, n);
  for (int k = 0; k < n; k++) i[k] += 2;
  return audio::mix::total(f, n) + audio::mix::total(i, n);
}
volatile int logged;
__attribute__((noinline)) void audio::log(int x) { logged = x; }
int main(int count, char **) {
  static float f[999];
  static int i[999];
  for (int run = 0; run < 100000; run++) logged = level(f, i, 998 + count);
}
`,
};

const RUST = {
  'Cargo.toml': cargoToml('tally'),
  'src/lib.rs': `pub mod sums;
pub fn both(a: &[u32], b: &[f32], at: &[usize]) -> f32 {
    let mut picked = 0;
    for &i in at {
        picked += a[i];
    }
    (picked + sums::total(a)) as f32 + sums::total(b)
}
`,
  'src/sums.rs': `#[inline(never)]
pub fn total<T: Copy + std::iter::Sum>(values: &[T]) -> T {
    values.iter().copied().sum()
}
`,
};

/** Each is built again after its edit, so that its report has a Diff view. */
const PROJECTS = {
  C: { files: C, edit: { file: 'meter.c', before: 'sum += twice', after: 'sum += weight' } },
  'C++': {
    files: CPP,
    args: ['mix.cpp'],
    isProfiled: true,
    edit: { file: 'mix.cpp', before: 'i[k] += 2', after: 'audio::log(i[k] += 2)' },
  },
  Rust: {
    files: RUST,
    edit: { file: 'src/sums.rs', before: '.copied()', after: '.copied().map(std::hint::black_box)' },
  },
};
const reports = {};

beforeAll(() => {
  for (const [language, { files, args = [], edit, isProfiled }] of Object.entries(PROJECTS)) {
    const cwd = scratch(files);
    const env = { ...cleanEnvironment, CC: 'clang-22', CXX: 'clang++-22' };
    build(cwd, args, env);
    applyEdit(cwd, edit);
    build(cwd, args, env);
    if (isProfiled) optlensOutput(['profile'], { cwd, env });
    reports[language] = join(cwd, language === 'Rust' ? 'target/remarks/web' : '.optlens/web');
  }
});

const range = (length) => Array.from({ length }, (_, i) => i);

/** Every view of a report, with each file and layer, and the details of every finding, loop and change. */
function placesIn(report) {
  const { files, findings, sections } = indexOf(report);
  const sources = files.filter(({ bytes }) => bytes).map(({ name }) => `#source?file=${name}`);
  return [
    '#overview',
    '#findings',
    ...range(findings.total).map((row) => `#findings?all=1&row=${row}`),
    ...range(5).map((row) => `#remarks?row=${7 * row}`),
    ...sources.flatMap((source) => [source, `${source}&layer=remarks`]),
    ...range(sections.loops).map((region) => `#loops?region=${region}`),
    ...(sections.generics ? ['#generics?item=0', '#generics?by=crate', '#generics?by=module'] : []),
    ...range(sections.diff).map((row) => `#diff?row=${row}`),
    '#diff?measure=instructions',
    ...(sections.hot ? ['#hot?spot=0', '#hot?part=scalarLoops'] : []),
    '#assembly',
    `${sources[0]}&asm=1`,
  ];
}

async function walkReport(language) {
  const page = await openReport(reports[language]);
  const walk = (...args) => page.evaluate((args) => linkWalker.walk(...args), args);
  const walks = [await walk('#overview', 'nav a')];
  for (const place of placesIn(reports[language])) walks.push(await walk(place));
  return { language, faults: walks.flatMap(({ faults }) => faults), followed: walks.at(-1).followed };
}

test('each link shows what it promises, and Back returns', async () => {
  // A walk mostly waits for frames, so they run side by side.
  for (const { language, faults, followed } of await Promise.all(Object.keys(PROJECTS).map(walkReport))) {
    expect.soft(faults, language).toEqual([]);
    expect.soft(followed, language).toBeGreaterThan(60);
  }
});

/** A place in each view of the C++ report, and what it shows once all has loaded. */
const VIEWS = {
  '#overview': '.finding .snippet',
  '#findings?row=0': '.detail .snippet',
  '#remarks?row=0': '.detail .snippet',
  '#source?file=mix.cpp&line=4': '.current-line + .notes .explanation',
  '#source?file=mix.h&layer=remarks': '.note',
  '#source?file=mix.cpp&line=4&asm=1': '.assembly .linked',
  '#hot?spot=0': '.detail .snippet',
  '#assembly': 'tbody tr',
  '#loops': '.passage',
  '#generics?item=0': '.instances',
  '#diff?row=0': '.detail .snippet',
};

test.each(['light', 'dark'])('axe-core finds no fault in any view in the %s theme', async (colorScheme) => {
  const page = await openReport(reports['C++'], '', { colorScheme });
  await page.evaluate(axe.source);
  const faults = [];
  for (const hash of Object.keys(VIEWS)) {
    await page.evaluate((hash) => linkWalker.open(hash), hash);
    const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ['violations'] }));
    for (const { id, nodes } of violations) faults.push(`${hash} ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
  }
  expect(faults).toEqual([]);
});

test.each(Object.keys(OTHER_BROWSERS))('%s opens every view from disk, follows links, and keeps the place', (name) =>
  withBrowser(name, async (driver) => {
    const run = (script, ...args) => driver.executeScript(`return (${script})(...arguments)`, ...args);
    await driver.manage().window().setRect({ width: 1400, height: 900 });
    await driver.get(reportUrl(reports['C++']));
    await driver.executeScript(`${LINK_WALKER}
      window.errors = [];
      addEventListener('error', ({ message }) => errors.push(message));
      addEventListener('unhandledrejection', ({ reason }) => errors.push(String(reason)));`);
    for (const [hash, selector] of Object.entries(VIEWS)) {
      await run((hash) => linkWalker.open(hash), hash);
      const sight = await run((selector) => {
        const { scrollWidth, scrollHeight } = document.documentElement;
        return [
          document.querySelector(selector)?.offsetHeight > 0,
          scrollWidth <= innerWidth,
          scrollHeight <= innerHeight,
        ];
      }, selector);
      expect(sight, hash).toEqual([true, true, true]);
      // WebKit allows a page only so many steps in its history in a short time.
      expect((await run((hash) => linkWalker.walk(hash, 'main a[href]', 2), hash)).faults).toEqual([]);
    }
    expect(await run(() => errors)).toEqual([]);
  }),
);
