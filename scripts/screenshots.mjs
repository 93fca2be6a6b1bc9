// node scripts/screenshots.mjs: makes docs/images again, from the bundled examples. It needs the tests' tools.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { reportUrl, withChromium } from './chromium.mjs';
import { applyEdit } from './tutorial.mjs';

const scratch = mkdtempSync(join(tmpdir(), 'optlens-screenshots-'));

/** Runs `commands` in a copy of an example after `edits`. The folder remembers its previous build. */
function build(example, { edits = [], commands = ['build'] } = {}) {
  const cwd = join(scratch, example);
  cpSync(join('examples', example), cwd, { recursive: true });
  for (const edit of edits) applyEdit(cwd, edit);
  const env = { ...process.env, CC: 'clang-22' };
  for (const command of commands)
    execFileSync(process.execPath, [resolve('dist/node/optlens.cjs'), ...command.split(' ')], {
      cwd,
      env,
      stdio: 'pipe',
    });
  return join(cwd, existsSync(join(cwd, 'Cargo.toml')) ? 'target/remarks/web' : '.optlens/web');
}

/** One loop gets better, and another worse. */
const EDITS = [
  {
    file: 'src/measures.c',
    before: '  float weighted = 0',
    after: '#pragma clang fp reassociate(on)\n  float weighted = 0',
  },
  { file: 'src/filters.c', before: '(to[i] + from[i] + 1)', after: '(to[i] + image_at(other, i, 0) + 1)' },
];

async function takePictures(browser) {
  async function take(name, report, hash, { shows, width = 1400, height, scale = 1, click }) {
    const page = await browser.newPage({ viewport: { width, height }, deviceScaleFactor: scale });
    await page.goto(reportUrl(report, hash));
    if (click) await page.locator(click).first().click();
    await page.locator(shows).first().waitFor();
    await page.waitForFunction(() => document.body.ariaBusy === 'false');
    await page.mouse.move(0, 0);
    await page.screenshot({ path: `docs/images/${name}.png`, animations: 'disabled' });
    await page.close();
  }
  const photo = build('photo', { commands: ['profile', 'fix --measure'] });
  await take('source', photo, '#source?file=src/filters.c&line=7&topic=loop', {
    shows: '.patch',
    width: 1160,
    height: 720,
    scale: 1.5,
  });
  await take('overview', photo, '#overview', { shows: '.finding:has(.snippet) .fix', height: 720 });
  await take('assembly', photo, '#source?file=src/filters.c&line=8&asm=1', { shows: '.linked', height: 600 });
  await take('loops', photo, '#loops?q=filters.c:14', { shows: '.passage', width: 1480, height: 820 });
  await take('diff', build('photo', { edits: EDITS }), '#diff?row=0', {
    shows: '.snippet',
    height: 600,
  });
  await take('generics', build('ledger'), '#generics', { click: 'tbody td', shows: '.instances', height: 720 });
}

try {
  execFileSync(process.execPath, ['scripts/bundle.mjs'], { stdio: 'inherit' });
  mkdirSync('docs/images', { recursive: true });
  await withChromium(takePictures);
} finally {
  rmSync(scratch, { recursive: true });
}
