import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { toolFolder } from '../../scripts/tool-cache.mjs';
import { bin, optlensOutput, run } from './run.ts';

/** Keeps the settings of whoever runs the tests out of the builds under test. */
export const cleanEnvironment = {
  ...Object.fromEntries(
    ['CC', 'CXX', 'RUSTFLAGS', 'RUSTC_WRAPPER', 'CARGO_TARGET_DIR', 'NODE_EXTRA_CA_CERTS'].map((name) => [
      name,
      undefined,
    ]),
  ),
  PATH: [process.env.PATH, toolFolder].join(delimiter),
};

const runner =
  (name, first) =>
  (cwd, args = [], env = {}) =>
    run(process.execPath, [bin(name), first, ...args], { cwd, env: { ...cleanEnvironment, ...env } });

const succeeding =
  (runIt) =>
  (...parameters) => {
    const result = runIt(...parameters);
    if (result.status !== 0) throw new Error(`exited with ${result.status}:\n${result.stderr}`);
    return result;
  };

export const tryBuild = runner('optlens', 'build');
export const tryCargoRemark = runner('cargo-remark', 'remark');
export const build = succeeding(tryBuild);
export const cargoRemark = succeeding(tryCargoRemark);

/** Starts `optlens build` in a process group of its own, as a shell does. */
export function startBuild(cwd, args, env) {
  const child = spawn(process.execPath, [bin('optlens'), 'build', ...args], {
    cwd,
    env: { ...process.env, ...cleanEnvironment, ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
    detached: true,
  });
  const started = { pid: child.pid, stderr: '', status: once(child, 'close').then(([status]) => status) };
  child.stderr.on('data', (chunk) => {
    started.stderr += chunk;
  });
  return started;
}

export async function until(condition) {
  while (!condition()) await setTimeout(20);
}

export function manifestOf(project) {
  const paths = ['.', '.optlens', 'target/remarks'].map((place) => join(project, place, 'optlens-capture.json'));
  return JSON.parse(readFileSync(paths.find(existsSync), 'utf8'));
}

export const unitNames = (project) => manifestOf(project).units.map(({ name }) => name);

export const remarksOf = (cwd, ...args) =>
  optlensOutput(['remarks', '--format', 'jsonl', ...args], { cwd, env: cleanEnvironment })
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** The demangled names of the functions that have machine code. */
export const compiledFunctions = (cwd, ...args) =>
  remarksOf(cwd, '--name', 'InstructionCount', ...args).map(({ demangled }) => demangled);

/** Every file below `folder` with its time and content, to show that nothing was touched. */
export function treeState(folder, isWanted = (_name) => true) {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter(isWanted).sort();
  return names.flatMap((name) => {
    const stats = lstatSync(join(folder, name));
    const hash = () =>
      createHash('sha1')
        .update(readFileSync(join(folder, name)))
        .digest('hex');
    return stats.isFile() ? `${name} ${stats.mtimeMs} ${hash()}` : [];
  });
}

export const cargoToml = (name, rest = '') =>
  `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${rest}`;

export const RUST_LOOP =
  '#[inline(never)]\npub fn scale(v: &mut [u32]) {\n    for x in v {\n        *x *= 3;\n    }\n}\n';

export const cLoop = (name) => `void ${name}(int *restrict a, int n) {\n  for (int i = 0; i < n; i++) a[i] *= 3;\n}\n`;
