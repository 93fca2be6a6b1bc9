import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { repository } from './support/files.ts';

const BELOW_THE_API = ['model', 'system', 'formats', 'analysis', 'binary', 'load', 'toolchain', 'output'];

/** The table in docs/architecture.md. */
const MAY_IMPORT = {
  model: [],
  analysis: ['model'],
  formats: ['model'],
  system: ['model'],
  binary: ['model', 'system', 'formats', 'analysis'],
  load: ['model', 'system', 'formats', 'analysis', 'binary'],
  toolchain: ['model', 'system', 'formats', 'analysis', 'binary'],
  output: ['model', 'system', 'formats', 'analysis'],
  api: BELOW_THE_API,
  'index.ts': ['api'],
  editor: [...BELOW_THE_API, 'api'],
  cli: [...BELOW_THE_API, 'api', 'editor'],
  web: ['model', 'analysis'],
};

/** The second table: a folder of `src/analysis` imports only those in earlier rows. */
const ANALYSES = [
  ['symbols', 'source'],
  ['remarks', 'machine'],
  ['rewrites'],
  ['advice'],
  ['program'],
  ['topics'],
  ['samples'],
  ['rank'],
  ['findings'],
  ['generics', 'throughput', 'hot', 'listing', 'fixes', 'diff'],
  ['check', 'trials'],
];

const layerOf = (path) => path.replace(/^src\//, '').split('/')[0];

const files = ['src', 'web']
  .flatMap((top) => readdirSync(join(repository, top), { recursive: true }).map((name) => join(top, name)))
  .filter((path) => /\.tsx?$/.test(path) && !path.includes('.test.'))
  .map((path) => {
    const text = readFileSync(join(repository, path), 'utf8');
    const targets = (pattern) =>
      [...text.matchAll(pattern)]
        .map(([, name]) => relative(repository, join(repository, dirname(path), name)))
        .filter((target) => target !== 'package.json');
    const imports = targets(/(?:\bfrom |\bimport\(?\s?)'(\.[^']+)'/g);
    // Types and imports on demand cannot meet a module that is half loaded.
    const loads = targets(/^(?:import|export) (?!type )[^;']*'(\.[^']+)';/gm);
    return { path, text, imports, loads, layer: layerOf(path) };
  });

test('each layer imports only the layers below it', () => {
  const breaches = files.flatMap(({ path, layer, imports }) =>
    imports
      .filter((target) => ![layer, ...MAY_IMPORT[layer]].includes(layerOf(target)))
      .map((target) => `${path} imports ${target}`),
  );
  expect(files.length).toBeGreaterThan(100);
  expect(breaches).toEqual([]);
});

test('each folder of analyses imports only those before it', () => {
  const folderOf = (path) => /^src\/analysis\/([^/]+)\//.exec(path)?.[1];
  const rowOf = (path) => ANALYSES.findIndex((row) => row.includes(folderOf(path)));
  const inFolders = files.filter(({ path }) => folderOf(path));
  expect(inFolders.filter(({ path }) => rowOf(path) < 0).map(({ path }) => path)).toEqual([]);
  const breaches = inFolders.flatMap(({ path, imports }) =>
    imports
      .filter((target) => folderOf(target) !== folderOf(path) && rowOf(target) >= rowOf(path))
      .map((target) => `${path} imports ${target}`),
  );
  expect(breaches).toEqual([]);
});

test('no imports form a cycle', () => {
  const loadsOf = new Map(files.map(({ path, loads }) => [path, loads]));
  const [seen, cycles] = [new Set(), []];
  function visit(path, trail) {
    if (trail.includes(path)) cycles.push([...trail.slice(trail.indexOf(path)), path].join(' > '));
    if (seen.has(path)) return;
    seen.add(path);
    for (const next of loadsOf.get(path) ?? []) visit(next, [...trail, path]);
  }
  for (const { path } of files) visit(path, []);
  expect(loadsOf.get('src/api/findings.ts').length).toBeGreaterThan(0);
  expect(cycles).toEqual([]);
});

test('the model and the analyses use neither Node nor the DOM', () => {
  const platform = /'node:|\b(Buffer|process|document|window)\.\w+[.(]/;
  const shared = files.filter(({ layer }) => layer === 'model' || layer === 'analysis');
  expect(shared.filter(({ text }) => platform.test(text)).map(({ path }) => path)).toEqual([]);
});

test('only the command line prints', () => {
  const printing = /(?<![.\w])console\.\w+\(|\bprocess\.(stdout|stderr)\.write|\bprocess\.exit\(/;
  expect(files.filter(({ layer, text }) => layer !== 'cli' && printing.test(text)).map(({ path }) => path)).toEqual([]);
});
