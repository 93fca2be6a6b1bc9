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
  binary: ['model', 'system', 'formats'],
  load: ['model', 'system', 'formats', 'analysis', 'binary'],
  toolchain: ['model', 'system', 'formats', 'analysis', 'binary'],
  output: ['model', 'system', 'formats', 'analysis'],
  api: BELOW_THE_API,
  'index.ts': ['api'],
  editor: [...BELOW_THE_API, 'api'],
  cli: [...BELOW_THE_API, 'api', 'editor'],
  web: ['model', 'analysis'],
};

const layerOf = (path) => path.replace(/^src\//, '').split('/')[0];

const files = ['src', 'web']
  .flatMap((top) => readdirSync(join(repository, top), { recursive: true }).map((name) => join(top, name)))
  .filter((path) => /\.tsx?$/.test(path) && !path.includes('.test.'))
  .map((path) => {
    const text = readFileSync(join(repository, path), 'utf8');
    const imports = [...text.matchAll(/(?:\bfrom |\bimport\(?\s?)'([^']+)'/g)].map(([, name]) => name);
    return { path, text, imports, layer: layerOf(path) };
  });

test('each layer imports only the layers below it', () => {
  const breaches = files.flatMap(({ path, layer, imports }) =>
    imports
      .filter((name) => name.startsWith('.') && !name.endsWith('/package.json'))
      .map((name) => relative(repository, join(repository, dirname(path), name)))
      .filter((target) => ![layer, ...MAY_IMPORT[layer]].includes(layerOf(target)))
      .map((target) => `${path} imports ${target}`),
  );
  expect(files.length).toBeGreaterThan(100);
  expect(breaches).toEqual([]);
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
