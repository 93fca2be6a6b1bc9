import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cacheFolder, toolFolder } from '../scripts/tool-cache.mjs';

export const bin = (name) => fileURLToPath(new URL(`../dist/node/${name}.cjs`, import.meta.url));

// A command is { program, args } with, if needed, cwd, env, `before` (run untimed each time) and `statuses` (accepted).
export const optlens = (args, options) => ({ program: process.execPath, args: [bin('optlens'), ...args], ...options });
export const peer = (name, args, options) => ({ program: join(toolFolder, name), args, ...options });

/** An empty folder for a case's output. */
export function scratch(name) {
  const folder = join(cacheFolder, 'bench/scratch', name);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  return folder;
}

export function folderBytes(folder) {
  const sizes = readdirSync(folder, { recursive: true }).map((name) => statSync(join(folder, name)));
  return sizes.reduce((sum, stats) => sum + (stats.isFile() ? stats.size : 0), 0);
}

/** Runs a command as a whole process, and returns its wall time and peak memory. */
export function runOnce({ program, args, cwd, env, before, statuses = [0] }) {
  before?.();
  const usage = join(scratch('usage'), 'peak');
  const start = performance.now();
  const { error, status, stderr } = spawnSync('time', ['-q', '-f', '%M', '-o', usage, program, ...args], {
    cwd,
    // With extra certificates, every Node process parses them before it runs a line of the program.
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined, ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
    maxBuffer: 1 << 28,
  });
  const seconds = (performance.now() - start) / 1000;
  if (error || !statuses.includes(status)) throw error ?? new Error(`${program} ${args.join(' ')} failed:\n${stderr}`);
  return { seconds, bytes: Number(readFileSync(usage, 'utf8')) * 1024 };
}

export const median = (values) => values.toSorted((a, b) => a - b)[(values.length - 1) >> 1];

/** Runs the commands in turn, `runs` times over, so that all meet the same conditions. Returns the medians of each. */
export function measure(commands, runs = 5) {
  const rounds = Array.from({ length: runs }, () => commands.map(runOnce));
  return commands.map((_, i) => ({
    seconds: median(rounds.map((round) => round[i].seconds)),
    bytes: median(rounds.map((round) => round[i].bytes)),
  }));
}
