import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { reportUrl, withChromium } from '../../scripts/chromium.mjs';
import { cached } from '../inputs.mjs';
import { measure, optlens, runOnce, scratch } from '../measure.mjs';
import { atMost, note } from '../results.mjs';

const ITEMS = 4000;
const TYPES = 25;
const identifier = (name) => `${name.length}${name}`;

/** 100,000 instances are more than a benchmark can wait for a compiler to make, so they are written out here. */
function instances(name, symbolOf, rowOf) {
  return cached(`generics-${name}`, (folder) => {
    const remarks = [];
    const rows = [];
    for (let item = 0; item < ITEMS; item++) {
      const path = [`module_${item % 97}`, `Container${item % 1009}`, `operation_${item}`];
      for (let type = 0; type < TYPES; type++) {
        remarks.push(`--- !Analysis
Pass:            asm-printer
Name:            InstructionCount
DebugLoc:        { File: '${path[0]}.${name}', Line: ${item + 1}, Column: 0 }
Function:        ${symbolOf(...[...path, `Payload${type}`].map(identifier))}
Args:
  - NumInstructions: '${1 + Math.floor(20_000 / (item + 10)) + type}'
  - String:          ' instructions in function'
...
`);
      }
      rows.push({ name: rowOf?.(...path), instantiation_count: TYPES, size_estimate: 7, total_estimate: 7 * TYPES });
    }
    writeFileSync(join(folder, 'app.opt.yaml'), remarks.join(''));
    if (rowOf) writeFileSync(join(folder, 'app.mono_items.json'), JSON.stringify(rows));
  });
}

const APP = 'Cs1a2B3c4D5e6_3app';
const VEC = 'NtNtCs6e5D4c3B2a1_5alloc3vec3Vec';

const rust = () =>
  instances(
    'rs',
    (module, type, method, argument) => `_RNvMNt${APP}${module}INtB2_${type}I${VEC}NtB4_${argument}EE${method}B4_`,
    (module, type, method) => `${module}::${type}::<T>::${method}`,
  );

const cpp = () =>
  instances('cpp', (module, type, method, argument) => `_ZN${module}${type}ISt6vectorI${argument}SaIS2_EEE${method}Ev`);

/** The time from an action in the Generics view to the next frame. */
async function treemapDelays(browser, report) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  const start = performance.now();
  await page.goto(reportUrl(report, '#generics'));
  await page.waitForSelector('.treemap canvas');
  const opening = (performance.now() - start) / 1000;
  const delays = await page.evaluate(async () => {
    const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    const canvas = document.querySelector('.treemap canvas');
    async function slowest(count, act) {
      const times = [];
      for (let i = 0; i < count; i++) {
        await frame();
        const before = performance.now();
        act(i);
        await frame();
        times.push((performance.now() - before) / 1000);
      }
      return times.sort((a, b) => a - b)[Math.floor(count * 0.9)];
    }
    const move = (i) => canvas.dispatchEvent(new PointerEvent('pointermove', { clientX: 30 * i, clientY: 300 }));
    const zoom = (i) => location.assign(i % 2 ? '#generics' : `#generics?zoom=app::module_${i}`);
    return { hover: await slowest(40, move), zoom: await slowest(20, zoom) };
  });
  return { opening, ...delays };
}

export default async function run() {
  const [ofRust, ofCpp] = measure([rust(), cpp()].map((cwd) => optlens(['mono', '.'], { cwd })));
  atMost('100,000 Rust instances, tabulated', ofRust.seconds, 1);
  atMost('100,000 C++ instances, tabulated', ofCpp.seconds, 1);

  const report = scratch('generics-report');
  runOnce(optlens(['report', '.', '-o', report], { cwd: rust() }));
  const { opening, hover, zoom } = await withChromium((browser) => treemapDelays(browser, report));
  note('their treemap, opened', `${opening.toFixed(2)} s`);
  atMost('their treemap, a frame while hovering (90th percentile)', hover, 0.034);
  atMost('their treemap, a zoom (90th percentile)', zoom, 0.1);
}
