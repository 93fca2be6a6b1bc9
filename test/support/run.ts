import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { repository } from './files.ts';

/** Runs a program to its end. A missing program throws, so a test never passes for lack of its tool. */
export function run(program, args, { env, ...options } = {}) {
  // Node reads extra certificates as it starts, which is a third of a short run. Only npm needs them.
  const certificates = program === process.execPath ? { NODE_EXTRA_CA_CERTS: undefined } : {};
  const { error, status, stdout, stderr } = spawnSync(program, args, {
    encoding: 'utf8',
    maxBuffer: 1 << 30,
    env: { ...process.env, GITHUB_ACTIONS: undefined, ...certificates, ...env },
    ...options,
  });
  if (error) throw error;
  return { status, stdout, stderr };
}

/** Runs a program that must succeed, and returns its output. */
export function output(program, args, options) {
  const { status, stdout, stderr } = run(program, args, options);
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} exited with ${status}:\n${stderr}`);
  return stdout;
}

export const bin = (name) => join(repository, 'dist/node', `${name}.cjs`);

export const optlens = (args, options) => run(process.execPath, [bin('optlens'), ...args], options);

export const optlensOutput = (args, options) => output(process.execPath, [bin('optlens'), ...args], options);

export const optlensJson = (args, options) => JSON.parse(optlensOutput([...args, '--format', 'json'], options));
