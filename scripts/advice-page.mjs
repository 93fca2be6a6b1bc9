// Writes docs/advice.md from the advice catalogue.
import { rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

// Two folders below the root, like the other bundles, so that it finds the examples.
const outfile = 'dist/node/advice-page.mjs';
await build({ entryPoints: ['src/output/advice/page.ts'], bundle: true, platform: 'node', format: 'esm', outfile });
const { advicePage } = await import(`../${outfile}`);
writeFileSync('docs/advice.md', advicePage());
rmSync(outfile);
