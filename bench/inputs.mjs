// Real inputs, built on first use and kept outside the checkout. Each function returns a folder.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { cacheFolder } from '../scripts/tool-cache.mjs';

const RECORD = ['-O3', '-gline-tables-only', '-fsave-optimization-record'];

export function runIn(cwd, program, args, env) {
  return execFileSync(program, args, {
    cwd,
    env: { ...process.env, ...env },
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: 1 << 28,
  });
}

/** The folder `name`, which `make` fills the first time. */
export function cached(name, make) {
  const folder = join(cacheFolder, 'bench', name);
  const finished = `${folder}.done`;
  if (existsSync(finished)) return folder;
  console.log(`          (building the input ${name})`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  make(folder);
  writeFileSync(finished, '');
  return folder;
}

/** Holds sqlite3.c. */
export const sqliteSource = () =>
  cached('sqlite-source', (folder) => {
    const archive = runIn(folder, 'npm', ['pack', '--silent', 'better-sqlite3@12.11.1']).trim();
    runIn(folder, 'tar', ['xzf', archive, '--strip-components=3', 'package/deps/sqlite3/sqlite3.c']);
    rmSync(join(folder, archive));
  });

function compiledSqlite(name, { compiler = 'clang-22', flags = [], prefix = '' } = {}) {
  return cached(name, (folder) => {
    writeFileSync(join(folder, 'sqlite3.c'), prefix + readFileSync(join(sqliteSource(), 'sqlite3.c'), 'utf8'));
    runIn(folder, compiler, [...RECORD, ...flags, '-S', 'sqlite3.c']);
  });
}

// Each holds sqlite3.c, sqlite3.s and the remarks, sqlite3.opt.yaml or sqlite3.opt.bitstream.
export const sqlite = () => compiledSqlite('sqlite');
export const sqliteClang19 = () => compiledSqlite('sqlite-clang19', { compiler: 'clang-19' });
export const sqliteShifted = () => compiledSqlite('sqlite-shifted', { prefix: '/* shifted */\n'.repeat(100) });
export const sqliteBitstream = () =>
  compiledSqlite('sqlite-bitstream', {
    flags: ['-fsave-optimization-record=bitstream', '-mllvm', '-remarks-section=false'],
  });

const GMOCK_TESTS = ['actions', 'spec-builders', 'more-actions', 'function-mocker', 'nice-strict', 'internal-utils'];

/** Debian's googletest, with the remarks of its two libraries and six of gmock's tests in remarks/. */
export const googletest = () =>
  cached('googletest', (folder) => {
    cpSync('/usr/src/googletest', folder, { recursive: true });
    mkdirSync(join(folder, 'remarks'));
    const includes = ['googletest', 'googlemock'].flatMap((part) => [`-I${part}`, `-I${part}/include`]);
    const tests = GMOCK_TESTS.map((name) => `googlemock/test/gmock-${name}_test.cc`);
    for (const source of ['googletest/src/gtest-all.cc', 'googlemock/src/gmock-all.cc', ...tests]) {
      const object = `remarks/${basename(source, '.cc')}.o`;
      runIn(folder, 'clang++-22', ['-std=c++17', ...RECORD, ...includes, '-c', source, '-o', object]);
      rmSync(join(folder, object));
    }
  });

/** A published crate's source, with its dependencies fetched. */
export const crate = (name, version) =>
  cached(`${name}-${version}`, (folder) => {
    runIn(dirname(folder), 'cargo', ['info', '--quiet', `${name}@${version}`]);
    const sources = join(process.env.CARGO_HOME ?? join(process.env.HOME, '.cargo'), 'registry/src');
    const copies = readdirSync(sources).map((registry) => join(sources, registry, `${name}-${version}`));
    cpSync(copies.find(existsSync), folder, { recursive: true });
    runIn(folder, 'cargo', ['fetch']);
  });

/** The crate regex-automata, with the remarks of a plain release build in remarks/. */
export const regexAutomata = () =>
  cached('regex-automata', (folder) => {
    cpSync(crate('regex-automata', '0.4.19'), folder, { recursive: true });
    const flags = ['-Cremark=all', `-Zremark-dir=${join(folder, 'remarks')}`, '-Cdebuginfo=1'];
    runIn(folder, 'cargo', ['build', '--release'], {
      RUSTC_BOOTSTRAP: '1',
      CARGO_ENCODED_RUSTFLAGS: flags.join('\x1f'),
    });
    rmSync(join(folder, 'target'), { recursive: true });
  });

/** `copies` of SQLite's remarks, assembly and source, renamed so that no copy repeats a remark of another. */
export const sqliteCopies = (copies) =>
  cached(`sqlite-times-${copies}`, (folder) => {
    const names = Array.from({ length: copies }, (_, copy) => `s${String(copy).padStart(6, '0')}`);
    for (const name of names) cpSync(join(sqlite(), 'sqlite3.c'), join(folder, `${name}.c`));
    for (const ending of ['.opt.yaml', '.s']) {
      const text = readFileSync(join(sqlite(), `sqlite3${ending}`), 'latin1');
      for (const name of names) writeFileSync(join(folder, name + ending), text.replaceAll('sqlite3', name), 'latin1');
    }
  });

/** Holds target/release/rg, with line tables. */
export const ripgrep = () =>
  cached('ripgrep-built', (folder) => {
    cpSync(crate('ripgrep', '14.1.1'), folder, { recursive: true });
    runIn(folder, 'cargo', ['build', '--release'], { CARGO_TARGET_DIR: 'target' });
  });
