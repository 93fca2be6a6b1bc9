import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { version } from '../../../package.json';
import { memo } from '../../model/memo.ts';
import { pathWithin } from '../../system/paths.ts';
import { digestOf, type Job, UnitCache } from '../capture/unit-cache.ts';
import { ltoDifference, unoptimizedWarning } from '../notes.ts';
import type { Compiled, CompileOptions } from '../project.ts';
import { type CompileCommand, compileUnit, sourceOf } from './compile-unit.ts';
import { identifyCompiler } from './compiler.ts';

/** Variables that change what a compiler reads or does. */
const ENVIRONMENT = ['CPATH', 'C_INCLUDE_PATH', 'CPLUS_INCLUDE_PATH', 'SDKROOT', 'CCC_OVERRIDE_OPTIONS'];

export interface Replay {
  commands: CompileCommand[];
  sourceRoots: string[];
  howToOptimize: string;
}

const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** Runs the commands whose inputs have changed, in parallel. */
export async function replay(
  { commands, sourceRoots, howToOptimize }: Replay,
  workFolder: string,
  options: CompileOptions,
): Promise<Compiled> {
  const identify = memo(identifyCompiler);
  const settings = [version, options.recording, ENVIRONMENT.map((name) => process.env[name])];
  const jobs = new Map<string, Job>();
  // The largest first, so that no core is left with one of them at the end.
  const bySize = commands
    .map((command) => ({ command, size: sizeOf(sourceOf(command)) }))
    .sort((a, b) => b.size - a.size);
  for (const { command } of bySize) {
    const compiler = await identify(command.program);
    const name = pathWithin(sourceRoots[0], sourceOf(command)) ?? sourceOf(command);
    jobs.set(digestOf(command, name, compiler, settings), (scratch) =>
      compileUnit(command, name, compiler, options, scratch),
    );
  }
  const compiled = await new UnitCache(join(workFolder, 'units')).update(jobs, {
    parallelism: options.jobs ?? availableParallelism(),
    onCount: (done, total) => options.progress?.('Compiling', done, total),
  });
  const units = compiled.map(({ unit }) => unit);
  return {
    units: compiled,
    binaries: [],
    sourceRoots,
    differences: [
      ...ltoDifference(units, 'file'),
      'Compiled to assembly, with line tables as the only debug information.',
    ],
    warnings: unoptimizedWarning(units, howToOptimize),
    notes: [],
  };
}
