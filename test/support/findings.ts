import { join } from 'node:path';
import { vi } from 'vitest';
import { buildCapture } from '../../src/api/building.ts';
import { findings } from '../../src/api/findings.ts';
import { load } from '../../src/load/load.ts';
import { scratch } from './files.ts';
import { output } from './run.ts';

/** All findings on some sources, from the compiler's remark files alone. */
export async function fromRemarks(compiler, files, ...flags) {
  const cwd = scratch(files);
  output(compiler, ['-O3', '-c', '-fsave-optimization-record', ...flags, ...Object.keys(files)], { cwd });
  return findings(await load([cwd], { sourceDirs: [cwd] }), { all: true }).findings;
}

export async function captureOf(compiler, files, path = Object.keys(files)[0], args = ['-O3']) {
  if (compiler !== 'rustc') vi.stubEnv(compiler.includes('++') ? 'CXX' : 'CC', compiler);
  const capture = await buildCapture({ path: join(scratch(files), path), output: join(scratch(), 'capture'), args });
  vi.unstubAllEnvs();
  return capture;
}

/** All findings from a capture, which has the machine code too. */
export async function fromCapture(...args) {
  const { folder } = await captureOf(...args);
  return findings(await load([folder]), { all: true }).findings;
}
