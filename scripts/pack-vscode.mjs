// Bundles the VS Code extension, and packs it as optlens.vsix.
import { execFileSync } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { build } from 'rolldown';

const folder = 'editors/vscode';
await build({
  input: `${folder}/src/extension.ts`,
  platform: 'node',
  external: ['vscode'],
  output: { file: `${folder}/dist/extension.cjs`, format: 'cjs' },
});
copyFileSync('LICENSE', `${folder}/LICENSE`);
const pack = ['package', '--no-dependencies', '--allow-missing-repository', '--out', resolve('optlens.vsix')];
execFileSync('npm', ['exec', '--yes', '--ignore-scripts', '--', '@vscode/vsce@3.9.2', ...pack], {
  cwd: folder,
  stdio: 'inherit',
});
