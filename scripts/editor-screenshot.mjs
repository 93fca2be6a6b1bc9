// Tries the packed VS Code extension in code-server, and writes docs/images/editor.png.
import { execFileSync, spawn } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { withChromium } from './chromium.mjs';
import { condaProgram } from './tool-cache.mjs';
import { installCondaEnvironments } from './tools.mjs';

installCondaEnvironments(['code-server']);
execFileSync(process.execPath, ['scripts/pack-vscode.mjs'], { stdio: 'inherit' });
const home = mkdtempSync(join(tmpdir(), 'optlens-editor-'));
const project = join(home, 'photo');
cpSync('examples/photo', project, { recursive: true, filter: (path) => !path.endsWith('remarks') });
const optlens = resolve('dist/node/optlens.cjs');
execFileSync(optlens, ['profile'], { cwd: project, stdio: 'inherit' });

mkdirSync(join(home, 'data/User'), { recursive: true });
const settings = {
  'optlens.program': optlens,
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'editor.fontSize': 13,
  'editor.minimap.enabled': false,
  'editor.inlayHints.maximumLength': 0,
  'chat.disableAIFeatures': true,
  'telemetry.telemetryLevel': 'off',
};
writeFileSync(join(home, 'data/User/settings.json'), JSON.stringify(settings));
const codeServer = condaProgram('code-server', 'code-server');
const folders = [
  '--user-data-dir',
  join(home, 'data'),
  '--config',
  join(home, 'config.yaml'),
  '--extensions-dir',
  join(home, 'extensions'),
];
// It needs the newer Node that comes with it, and no gallery of extensions.
const env = { ...process.env, PATH: `${dirname(codeServer)}:${process.env.PATH}`, EXTENSIONS_GALLERY: '{}' };
execFileSync(codeServer, [...folders, '--install-extension', 'optlens.vsix'], { env, stdio: 'inherit' });
const quiet = ['--disable-telemetry', '--disable-update-check', '--disable-workspace-trust'];
const server = spawn(codeServer, [...folders, ...quiet, '--auth', 'none', '--bind-addr', '127.0.0.1:0'], {
  env,
  detached: true,
});
try {
  let address;
  for await (const text of server.stdout.iterator({ destroyOnReturn: false })) {
    [address] = /http:\/\/127\.0\.0\.1:\d+/.exec(text) ?? [];
    if (address) break;
  }
  await withChromium(async (browser) => {
    const page = await browser.newPage({ viewport: { width: 1680, height: 800 } });
    page.setDefaultTimeout(180_000);
    await page.goto(`${address}/?folder=${project}`);
    for (const name of ['src', 'filters.c']) await page.getByRole('treeitem', { name, exact: true }).click();
    const editor = page.locator('.editor-instance').first();
    await editor
      .getByText(/cycles\/element/)
      .first()
      .waitFor();
    const keyword = editor.getByText('for', { exact: true }).first();
    await keyword.click();
    await page.keyboard.press('Control+b');
    await page.keyboard.press('F1');
    await page.keyboard.type("optlens: Show the Function's Assembly");
    await page.locator('.quick-input-list').getByText('Assembly').first().click();
    await page
      .getByText(/instructions/)
      .first()
      .waitFor();
    await keyword.hover();
    await page.locator('.monaco-hover').getByText('Predicted').waitFor();
    await page.screenshot({ path: 'docs/images/editor.png' });
  });
} finally {
  process.kill(-server.pid);
  rmSync(home, { recursive: true, force: true });
}
