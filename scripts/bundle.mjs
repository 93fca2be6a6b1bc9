// Bundles the commands, the worker, the library and the report's viewer into dist/.
import { readdirSync, readFileSync } from 'node:fs';
import { build } from 'esbuild';
import { bundleViewer } from './bundle-viewer.mjs';

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

const node = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  outdir: 'dist/node',
  entryNames: '[name]',
  external: Object.keys(dependencies).filter((name) => name !== 'gecko-profiler-demangle'),
  logLevel: 'warning',
};

// Programs are CommonJS because Node starts it sooner than an ES module.
const programs = build({
  ...node,
  entryPoints: [
    ...readdirSync('src/cli/bin')
      .filter((name) => !name.includes('.test.'))
      .map((name) => `src/cli/bin/${name}`),
    'src/load/read-worker.ts',
  ],
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.url': 'bundleUrl' },
  banner: { js: '"use strict"; const bundleUrl = require("node:url").pathToFileURL(__filename).href;' },
});

const library = build({
  ...node,
  entryPoints: ['src/index.ts'],
  format: 'esm',
  banner: {
    js: 'import * as nodeModule from "node:module"; const require = nodeModule.createRequire(import.meta.url);',
  },
});

await Promise.all([programs, library, bundleViewer()]);
