import { basename, dirname } from 'node:path';
import { join as joinCommand } from 'shlex';
import type { Manifest } from '../model/manifest.ts';

const FLAGS = { quick: '--quick', external: '--external', allPasses: '--all-passes', irLines: '--ir-lines' } as const;

/** What to type to make a capture again. A bare `optlens build` would make another build, or none. */
export function buildCommandOf(manifest: Manifest | undefined): string {
  if (!manifest?.request) return 'optlens build';
  const { request, folder } = manifest;
  const { command, cargoCommand, path, args } = request;
  const flags: string[] = Object.entries(FLAGS).flatMap(([key, flag]) =>
    request[key as keyof typeof FLAGS] ? flag : [],
  );
  if (cargoCommand) {
    const [verb, ...rest] = cargoCommand;
    const words = verb === 'build' ? ['build', ...flags, ...rest] : ['wrap', ...flags, '--', ...cargoCommand];
    return joinCommand(['cargo', 'remark', ...words]);
  }
  const isUsual =
    basename(folder) === '.optlens' || (basename(folder) === 'remarks' && dirname(folder) !== request.directory);
  if (!isUsual) flags.push('-o', folder);
  if (command) return joinCommand(['optlens', 'wrap', ...flags, '--', ...command]);
  return joinCommand([
    'optlens',
    'build',
    ...flags,
    ...(path ? [path] : []),
    ...(args.length > 0 ? ['--', ...args] : []),
  ]);
}
