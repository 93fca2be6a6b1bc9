// Writes docs/advice.md from the advice catalogue.
import { rmSync, writeFileSync } from 'node:fs';
import { build } from 'rolldown';

// Two folders below the root, like the other bundles, so that it finds the examples.
const file = 'dist/node/advice-page.mjs';
await build({ input: 'src/output/advice/page.ts', platform: 'node', output: { file } });
const { advicePage } = await import(`../${file}`);
writeFileSync('docs/advice.md', advicePage());
rmSync(file);
