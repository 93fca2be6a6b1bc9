import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';

/** Makes the report's one page, with its script and styles inside, and the demangler that it loads on demand. */
export async function bundleViewer() {
  const { outputFiles } = await build({
    entryPoints: ['web/main.tsx'],
    bundle: true,
    minify: true,
    format: 'iife',
    target: ['chrome123', 'firefox120', 'safari17.5'],
    outdir: 'dist/web',
    write: false,
    logLevel: 'warning',
  });
  const output = (extension) => outputFiles.find(({ path }) => path.endsWith(extension)).text;
  const page = readFileSync('web/index.html', 'utf8')
    .replace('<style></style>', () => `<style>${output('.css')}</style>`)
    .replace('<script></script>', () => `<script>${output('.js')}</script>`);
  mkdirSync('dist/web', { recursive: true });
  writeFileSync('dist/web/index.html', page);
  const demangler = readFileSync('node_modules/gecko-profiler-demangle/index_bg.wasm');
  writeFileSync('dist/web/demangler.wasm.gz', gzipSync(demangler));
}
