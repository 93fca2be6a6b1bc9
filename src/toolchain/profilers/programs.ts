import { basename, delimiter, dirname, resolve } from 'node:path';
import type { Binary, BuildRequest, Manifest } from '../../model/manifest.ts';
import { UserError } from '../../model/user-error.ts';
import { findProgram } from '../../system/find-tool.ts';
import { realFile } from '../../system/paths.ts';
import { runProgram } from '../../system/process.ts';
import { someOf } from '../notes.ts';
import { CargoCommand } from '../rust/cargo-command.ts';

/** Where targets share a name, the first of these is meant. */
const ROLES: Binary['role'][] = ['bin', 'target', 'example', 'bench', 'test'];
const TARGET_FLAG = /^--(bin|example|bench|test)$/;
const TARGET_WORD = /^--((bin|example|bench|test)(s$|=)|lib$|all-targets$)/;
const LIBRARY_PATH = process.platform === 'darwin' ? 'DYLD_LIBRARY_PATH' : 'LD_LIBRARY_PATH';
const LISTED_PROGRAMS = 30;

/** Makes a program load the build's shared libraries. Without a run path, as under libtool, it would take installed ones. */
export function libraryPathOf({ binaries }: Manifest): Record<string, string> {
  const folders = binaries.filter(({ kind }) => kind === 'shared-library').map(({ path }) => dirname(path));
  if (folders.length === 0) return {};
  return { [LIBRARY_PATH]: [...new Set(folders), process.env[LIBRARY_PATH]].filter(Boolean).join(delimiter) };
}

const programsIn = ({ binaries }: Manifest): Binary[] =>
  binaries.filter(({ kind }) => kind === 'program').sort((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role));

/** The program with this name or, without one, the only program. Null if there is none. */
export function programIn(manifest: Manifest, name: string | undefined): Binary | null {
  const programs = programsIn(manifest);
  // A CMake target can give its file another name.
  if (name !== undefined)
    return (
      programs.find((program) => program.name === name) ?? programs.find(({ path }) => basename(path) === name) ?? null
    );
  const main = programs.filter(({ role }) => role === programs[0].role);
  if (main.length > 1)
    throw new UserError(
      `this project has several programs: ${someOf(
        main.map((program) => program.name),
        LISTED_PROGRAMS,
      )}. Name one, as in \`optlens profile ${main[0].name}\`.`,
    );
  return main[0] ?? null;
}

/** `wrap` and other profilers take the whole command after `--`. Run so, a program could overwrite its own file. */
export function refuseProgramAsArgument(manifest: Manifest, first: string | undefined): void {
  if (first === undefined) return;
  const meant = programIn(manifest, basename(first));
  // A bare word that names no program file may be a subcommand.
  if (meant && (first.includes('/') ? findProgram(first) : realFile(first) === realFile(meant.path)))
    throw new UserError(
      `only arguments follow \`--\`, and ${first} is a program. Name it before them: \`optlens profile ${meant.name} -- ARGS\`.`,
    );
}

export function missingProgram(manifest: Manifest, name: string | undefined): UserError {
  const names = programsIn(manifest).map((program) => program.name);
  if (name !== undefined && names.length > 0)
    return new UserError(`this project has no program ${name}. It has ${someOf(names, LISTED_PROGRAMS)}.`);
  const others =
    manifest.project === 'cargo' ? 'an example, a bench or a test' : 'the path of a program that uses its code';
  return new UserError(`this build links no program${name === undefined ? '' : ` ${name}`}. Name ${others}.`);
}

/** The arguments for `cargo build` with the named target in place of those that they choose; null if there is no such target. */
export async function argsForCargoTarget(
  { args, directory, path }: Pick<BuildRequest, 'args' | 'directory' | 'path'>,
  name: string,
): Promise<string[] | null> {
  const command = new CargoCommand(['build', ...args]);
  const manifest = command.values('--manifest-path').map((value) => `--manifest-path=${value}`);
  const { status, stdout } = await runProgram(
    command.query('metadata', '--no-deps', '--format-version=1', ...manifest),
    {
      cwd: resolve(directory, (path ?? '.').replace(/Cargo\.toml$/, '')),
    },
  );
  const packages: { name: string; targets: { name: string; kind: string[] }[] }[] =
    status === 0 ? JSON.parse(stdout).packages : [];
  for (const role of ROLES) {
    const owner = packages.find(({ targets }) =>
      targets.some((target) => target.name === name && target.kind.includes(role)),
    );
    if (!owner) continue;
    const kept = args.filter(
      (word, i) => !TARGET_WORD.test(word) && !TARGET_FLAG.test(word) && !TARGET_FLAG.test(args[i - 1] ?? ''),
    );
    const isChosen =
      packages.length === 1 ||
      kept.includes('--workspace') ||
      kept.includes(owner.name) ||
      kept.includes(`--package=${owner.name}`);
    return [...kept, ...(isChosen ? [] : [`--package=${owner.name}`]), `--${role}=${name}`];
  }
  return null;
}
