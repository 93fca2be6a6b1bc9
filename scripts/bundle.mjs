// Bundles the commands, the worker, the library and the report's viewer into dist/.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'rolldown';
import { bundleViewer } from './bundle-viewer.mjs';

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

const bundle = (input, format, extension, prefix = '') =>
  build({
    input,
    platform: 'node',
    // The parser's runtime has an `eval` for kinds of WebAssembly module that no grammar is.
    // The library has all commands in one bundle, so there some late imports gain nothing.
    checks: { eval: false, ineffectiveDynamicImport: false },
    // The demangler's glue is an ES module, which a CommonJS program takes milliseconds to load.
    external: Object.keys(dependencies)
      .filter((name) => name !== 'gecko-profiler-demangle')
      .map((name) => new RegExp(`^${name}(/|$)`)),
    output: {
      dir: 'dist/node',
      format,
      strict: true,
      comments: { legal: true, annotation: false, jsdoc: false },
      dynamicImportInCjs: false,
      entryFileNames: `${prefix}[name].${extension}`,
      chunkFileNames: `part-[name].${extension}`,
    },
  });

const programs = [
  ...readdirSync('src/cli/bin').map((name) => `src/cli/bin/${name}`),
  'src/load/read-worker.ts',
  'src/system/lock-keeper.ts',
].filter((path) => !path.includes('.test.'));

function writeStarter(program) {
  const name = basename(program, '.ts');
  const text = `#!/usr/bin/env node\nrequire('./launcher.cjs').requireBundle('./main-${name}.cjs');\n`;
  writeFileSync(`dist/node/${name}.cjs`, text, { mode: 0o755 });
}

/** Runs a command on the example, so that the code caches hold the functions that it calls. */
function warmCodeCaches(...args) {
  const save = "process.on('exit', require('./dist/node/launcher.cjs').saveCodeCaches)";
  // V8 refuses a cache that was made under other flags than those it starts with.
  const keepFlags = "require('node:v8').setFlagsFromString = () => {}";
  const script = `${save}; ${keepFlags}; require('./dist/node/optlens.cjs')`;
  execFileSync(process.execPath, ['-e', script, 'optlens', ...args], { stdio: 'pipe' });
}

function writeBuildId() {
  const sources = readdirSync('src', { recursive: true }).filter((name) => /(?<!\.test)\.ts$/.test(name));
  const hash = createHash('sha256');
  for (const path of ['package.json', ...sources.sort().map((name) => `src/${name}`)]) hash.update(readFileSync(path));
  writeFileSync('dist/build-id', hash.digest('hex').slice(0, 16));
}

/** The grammars' packages also hold native code, so users get only their WebAssembly. */
function copyParsers() {
  for (const name of ['web-tree-sitter', 'tree-sitter-c', 'tree-sitter-cpp', 'tree-sitter-rust']) {
    cpSync(`node_modules/${name}/${name}.wasm`, `dist/parsers/${name}.wasm`);
    cpSync(`node_modules/${name}/LICENSE`, `dist/parsers/${name}.LICENSE`);
  }
}

copyParsers();
writeBuildId();
rmSync('dist/node', { recursive: true, force: true });
await Promise.all([
  // Programs are CommonJS because Node starts it sooner than an ES module.
  bundle(programs, 'cjs', 'cjs', 'main-'),
  bundle('src/cli/launcher.ts', 'cjs', 'cjs'),
  bundle('src/index.ts', 'esm', 'js'),
  bundleViewer(),
]);
programs.forEach(writeStarter);
warmCodeCaches('--help');
for (const command of [['stats'], ['remarks'], ['findings'], ['report', '-o', 'dist/example']]) {
  warmCodeCaches(...command, 'examples/photo/remarks');
}
rmSync('dist/example', { recursive: true });
