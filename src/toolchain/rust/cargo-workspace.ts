import { realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { UserError } from '../../model/user-error.ts';
import { runProgram, runTool } from '../../system/process.ts';
import type { CargoCommand } from './cargo-command.ts';
import { INSTALL_RUST, supportedMinor } from './rustc-version.ts';
import { UNLOCKED } from './unstable-flags.ts';

export interface Workspace {
  root: string;
  targetFolder: string;
  /** The folders of its packages. */
  members: string[];
  hasBuildScript: boolean;
  /** The program that the user's own build runs rustc through, or ''. */
  rustcWrapper: string;
  /** Flags for an unlocked cargo, which turn off the unstable settings that the user's own cargo ignores. */
  relockingFlags: string[];
}

export async function checkCargo(command: CargoCommand, cwd: string): Promise<void> {
  // Otherwise an old toolchain would show only after the dependencies, among cargo's own errors.
  const { stdout } = await runProgram(command.query('--version'), { cwd, ifMissing: INSTALL_RUST });
  supportedMinor('cargo', stdout.split(' ')[1] ?? '');
}

export async function readWorkspace(command: CargoCommand, cwd: string): Promise<Workspace> {
  const manifest = command.values('--manifest-path').map((path) => `--manifest-path=${path}`);
  const [{ stdout }, rustcWrapper, relockingFlags] = await Promise.all([
    runTool(
      command.query('metadata', '--no-deps', '--format-version=1', ...manifest),
      'cargo cannot read this project.',
      {
        cwd,
      },
    ),
    userWrapper(command, cwd),
    withoutIgnoredSettings(command, cwd),
  ]);
  const metadata: {
    workspace_root: string;
    target_directory: string;
    packages: { manifest_path: string; targets: { kind: string[] }[] }[];
  } = JSON.parse(stdout);
  return {
    root: realpathSync.native(metadata.workspace_root),
    hasBuildScript: metadata.packages.some(({ targets }) => targets.some(({ kind }) => kind.includes('custom-build'))),
    targetFolder: resolve(cwd, command.values('--target-dir').at(-1) ?? metadata.target_directory),
    members: metadata.packages.map(({ manifest_path }) => dirname(manifest_path)),
    rustcWrapper,
    relockingFlags,
  };
}

async function askConfiguration(command: CargoCommand, cwd: string, ...words: string[]): Promise<string> {
  const query = command.query('-Zunstable-options', 'config', 'get', ...words);
  return (await runProgram(query, { cwd, env: UNLOCKED })).stdout;
}

/** Such a setting, as `minimal-versions`, would otherwise decide what goes into Cargo.lock. */
async function withoutIgnoredSettings(command: CargoCommand, cwd: string): Promise<string[]> {
  const settings = [
    ...(await askConfiguration(command, cwd, 'unstable')).split('\n'),
    ...Object.entries(process.env).map(([name, value]) =>
      `${name} = ${value}`.replace(
        /^CARGO_UNSTABLE_(\w+)/,
        (_, key) => `unstable.${key.toLowerCase().replaceAll('_', '-')}`,
      ),
    ),
  ];
  const keys = settings.flatMap((setting) => /^(unstable\.[\w-]+) = true$/.exec(setting)?.[1] ?? []);
  if (keys.length === 0) return [];
  const isNightly = (await runProgram(command.query('-Zunstable-options', 'config', 'get'), { cwd })).status === 0;
  return isNightly ? [] : keys.map((key) => `--config=${key}=false`);
}

/** The command that an alias stands for. Its flags could otherwise lead into the user's own target folder. */
export async function withoutAliases(given: CargoCommand, cwd: string): Promise<CargoCommand> {
  const seen = new Set<string>();
  let command = given;
  while (command.mayBeAlias) {
    const { name } = command;
    if (seen.has(name)) throw new UserError(`the cargo alias ${name} is defined by itself.`);
    seen.add(name);
    const alias: string | string[] | null =
      process.env[`CARGO_ALIAS_${name.toUpperCase().replaceAll('-', '_')}`] ??
      JSON.parse((await askConfiguration(command, cwd, '--format=json-value', `alias.${name}`)) || 'null');
    if (alias === null) break;
    command = command.renamed(Array.isArray(alias) ? alias : alias.trim().split(/\s+/));
  }
  return command;
}

/** A name is looked up on PATH; a path starts from where it was given. */
const programFrom = (folder: string, program: string): string =>
  program.includes('/') ? resolve(folder, program) : program;

async function userWrapper(command: CargoCommand, cwd: string): Promise<string> {
  const variable = process.env.RUSTC_WRAPPER ?? process.env.CARGO_BUILD_RUSTC_WRAPPER;
  if (variable !== undefined) return programFrom(cwd, variable);
  const setting = await askConfiguration(command, cwd, '--show-origin', 'build.rustc-wrapper');
  const [, basic, literal, origin] = /^build\.rustc-wrapper = (?:(".*?")|'(.*?)') # (.*)/m.exec(setting) ?? [];
  if (!origin) return '';
  // A path in FOLDER/.cargo/config.toml starts from FOLDER.
  return programFrom(origin.startsWith('/') ? dirname(dirname(origin)) : cwd, literal ?? JSON.parse(basic));
}
