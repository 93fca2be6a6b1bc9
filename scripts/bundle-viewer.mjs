import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { build } from 'rolldown';

const isStyle = (id) => id.endsWith('.css');

/** Makes the report's one page, with its script and styles inside, and the demangler that it loads on demand. */
export async function bundleViewer() {
  const { output } = await build({
    input: 'web/main.tsx',
    // A style sheet stands in the bundle as an empty module, which keeps its place in the order of imports.
    plugins: [
      {
        name: 'styles',
        load: (id) => (isStyle(id) ? { code: '', moduleType: 'js', moduleSideEffects: 'no-treeshake' } : null),
      },
    ],
    output: { format: 'iife', minify: true, comments: { legal: true, annotation: false, jsdoc: false } },
    write: false,
  });
  const [{ code, moduleIds }] = output;
  if (/<\/script|<!--/i.test(code)) throw new Error('The viewer holds text that would end its script element.');
  const styles = moduleIds.filter(isStyle).map((id) => readFileSync(id, 'utf8'));
  const page = readFileSync('web/index.html', 'utf8')
    .replace('<style></style>', () => `<style>${styles.join('')}</style>`)
    .replace('<script></script>', () => `<script>${code}</script>`);
  mkdirSync('dist/web', { recursive: true });
  writeFileSync('dist/web/index.html', page);
  const demangler = readFileSync('node_modules/gecko-profiler-demangle/index_bg.wasm');
  writeFileSync('dist/web/demangler.wasm.gz', gzipSync(demangler));
}
