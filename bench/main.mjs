// npm run bench [-- CASE…]: times optlens beside its peers. The cases are the files in bench/cases.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { basename } from 'node:path';
import { installPeers } from '../scripts/tools.mjs';
import { summary } from './results.mjs';

const all = readdirSync(new URL('cases', import.meta.url)).map((name) => basename(name, '.mjs'));
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !all.includes(name));
if (unknown) {
  console.error(`There is no case "${unknown}". Choose from: ${all.join(', ')}.`);
  process.exit(2);
}

installPeers();
execFileSync(process.execPath, ['scripts/bundle.mjs'], { stdio: 'inherit' });
console.log(`${cpus()[0].model}, ${availableParallelism()} cores, Node ${process.version}`);
for (const name of asked.length > 0 ? asked : all) {
  console.log(`\n${name}`);
  await (await import(`./cases/${name}.mjs`)).default();
}
console.log(`\n${summary()}`);
