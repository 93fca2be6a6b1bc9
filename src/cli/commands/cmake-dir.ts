import type { Command } from 'commander';
import { packagePath } from '../../system/package-root.ts';
import { print } from '../console.ts';
import { newCommand } from '../options.ts';

export function command(): Command {
  return newCommand(
    'cmake-dir',
    'Print the folder of the CMake module MCRuler. The markers are in ../include from there.',
    [
      'cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_MODULE_PATH="$(optlens cmake-dir)"',
      'cp "$(optlens cmake-dir)/../include/mc_ruler.rs" src/',
    ],
  ).action(() => print(`${packagePath('cmake')}\n`));
}
