// Loads the bundles from V8's code cache, which saves a third of a small run.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

const bundles = new Map<string, { script: Script; exports: object }>();

/** A package can be packed under one Node and run under another, and V8's own check does not tell all of them apart. */
const cacheOf = (path: string): string => `${path}.${process.version}-${process.platform}-${process.arch}.cache`;

/** `require`, for the bundles that lie beside this one. */
export function requireBundle(name: string): unknown {
  if (!name.startsWith('./')) return require(name);
  const path = join(__dirname, name);
  const loaded = bundles.get(path);
  if (loaded) return loaded.exports;
  const source = readFileSync(path, 'utf8');
  const script = new Script(`(function (module, exports, require, __filename) {${source}\n})`, {
    // The cache keeps this name, and is made on another machine.
    filename: join('optlens/dist/node', name),
    cachedData: existsSync(cacheOf(path)) ? readFileSync(cacheOf(path)) : undefined,
  });
  const bundle = { script, exports: {} };
  bundles.set(path, bundle);
  script.runInThisContext()(bundle, bundle.exports, requireBundle, path);
  return bundle.exports;
}

/** For the build: stores all the code that V8 has compiled so far. */
export function saveCodeCaches(): void {
  for (const [path, { script }] of bundles) writeFileSync(cacheOf(path), script.createCachedData());
}
