import { realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { runProgram, runTool } from '../../system/process.ts';
import type { CargoCommand } from './cargo-command.ts';
import { INSTALL_RUST, supportedMinor } from './rustc-version.ts';

export interface Workspace {
  root: string;
  targetFolder: string;
  /** The program that the user's own build runs rustc through, or ''. */
  rustcWrapper: string;
}

export async function readWorkspace(command: CargoCommand, cwd: string): Promise<Workspace> {
  // Otherwise an old toolchain would show only after the dependencies, among cargo's own errors.
  const { stdout: about } = await runProgram(command.query('--version'), { cwd, ifMissing: INSTALL_RUST });
  supportedMinor('cargo', about.split(' ')[1] ?? '');
  const manifest = command.values('--manifest-path').map((path) => `--manifest-path=${path}`);
  const [{ stdout }, rustcWrapper] = await Promise.all([
    runTool(
      command.query('metadata', '--no-deps', '--format-version=1', ...manifest),
      'cargo cannot read this project.',
      { cwd, ifMissing: INSTALL_RUST },
    ),
    userWrapper(command, cwd),
  ]);
  const metadata: { workspace_root: string; target_directory: string } = JSON.parse(stdout);
  return {
    root: realpathSync.native(metadata.workspace_root),
    targetFolder: resolve(cwd, command.values('--target-dir').at(-1) ?? metadata.target_directory),
    rustcWrapper,
  };
}

/** A name is looked up on PATH; a path starts from where it was given. */
const programFrom = (folder: string, program: string): string =>
  program.includes('/') ? resolve(folder, program) : program;

async function userWrapper(command: CargoCommand, cwd: string): Promise<string> {
  if (process.env.RUSTC_WRAPPER !== undefined) return programFrom(cwd, process.env.RUSTC_WRAPPER);
  const { stdout } = await runProgram(
    command.query('-Zunstable-options', 'config', 'get', '--show-origin', 'build.rustc-wrapper'),
    { cwd, env: { RUSTC_BOOTSTRAP: '1' }, ifMissing: INSTALL_RUST },
  );
  const [, basic, literal, origin] = /^build\.rustc-wrapper = (?:(".*?")|'(.*?)') # (.*)/m.exec(stdout) ?? [];
  if (!origin) return '';
  // A path in FOLDER/.cargo/config.toml starts from FOLDER.
  return programFrom(origin.startsWith('/') ? dirname(dirname(origin)) : cwd, literal ?? JSON.parse(basic));
}
