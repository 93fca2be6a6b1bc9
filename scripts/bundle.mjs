// Bundles the commands, the worker, the library and the report's viewer into dist/.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { build } from 'rolldown';
import { bundleViewer } from './bundle-viewer.mjs';

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

const bundle = (input, format, extension) =>
  build({
    input,
    platform: 'node',
    external: Object.keys(dependencies),
    output: {
      dir: 'dist/node',
      format,
      strict: true,
      comments: { legal: true, annotation: false, jsdoc: false },
      dynamicImportInCjs: false,
      entryFileNames: `[name].${extension}`,
      chunkFileNames: `part-[name].${extension}`,
    },
  });

const programs = readdirSync('src/cli/bin').filter((name) => !name.includes('.test.'));

rmSync('dist/node', { recursive: true, force: true });
await Promise.all([
  // Programs are CommonJS because Node starts it sooner than an ES module.
  bundle([...programs.map((name) => `src/cli/bin/${name}`), 'src/load/read-worker.ts'], 'cjs', 'cjs'),
  bundle('src/index.ts', 'esm', 'js'),
  bundleViewer(),
]);
