import { realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { memo } from '../model/memo.ts';
import { UserError } from '../model/user-error.ts';
import { pathWithin } from '../system/paths.ts';
import type { Progress } from '../system/progress.ts';
import { binaryContents } from './binary-inputs.ts';
import { projectCapture } from './capture.ts';
import { discover, homeOf, type InputFile, type Inputs, STDIN } from './discover.ts';
import type { SearchPlan } from './locate.ts';
import { crateOfRemarks, dependencyFolders } from './locked-crates.ts';
import { cmakeRoots, isProject, namedRoots, projectRoots } from './project-roots.ts';
import type { SourceRules } from './source-catalog.ts';

export interface LoadOptions {
  /** Where the user's sources are. By default a capture's roots, else the project around the working directory. */
  sourceDirs?: readonly string[];
  /** Also make the sources of toolchains and dependencies available. */
  external?: boolean;
  /** The Rust sysroot, if not that of `rustc`. */
  sysroot?: string;
  /** The most threads to use; by default, one per core. */
  jobs?: number;
  progress?: Progress;
}

/** What there is to read, and where its sources are. */
export interface Survey extends Inputs {
  rules: SourceRules;
  planOf(file: InputFile): SearchPlan;
  /** For loose remark files from rustc: the folder of each dependency, and the crates that are none. */
  crates: { dependencies: Map<string, string>; own: Set<string> } | null;
}

/** With no `paths`, surveys the current project's capture. `found` is given if they are discovered already. */
export function survey(paths: readonly string[], options: LoadOptions, found?: Inputs): Survey {
  const workingDirectory = realpathSync.native('.');
  const inputs = found ?? discover(paths.length > 0 ? paths : [projectCapture(workingDirectory)]);
  const { files, captures } = inputs;
  if (files.length === 0 && captures.length === 0 && inputs.monoFiles.length === 0) {
    const cause = inputs.skipped[0] ? `cannot read ${inputs.skipped[0].file}: ${inputs.skipped[0].reason}` : null;
    throw new UserError(
      cause ??
        `no remark files in ${paths.join(', ')}. Run \`optlens build\`, or compile with -fsave-optimization-record.`,
    );
  }

  const named = namedRoots(options.sourceDirs ?? []);
  const isNamed = (path: string): boolean => named.some((root) => pathWithin(root, path) !== null);
  const captured = captures.flatMap(({ manifest }) =>
    manifest.sources.some(({ path }) => isNamed(path)) ? [] : manifest.sourceRoots,
  );
  const isGuess = named.length === 0 && files.some((file) => !file.unit);
  const inputFolders = paths.filter((path) => path !== STDIN && statSync(path).isDirectory());
  const guessed = isGuess
    ? [
        ...inputFolders.flatMap((folder) => cmakeRoots(realpathSync.native(folder))),
        ...rootsAround(files, workingDirectory),
      ]
    : [];
  const trustedRoots = [...named, ...guessed];
  const roots = [...new Set([...named, ...captured, ...guessed])];

  const planner = (isExact: boolean): ((home: string) => SearchPlan) =>
    memo((home) => ({ home, isExact, roots, rootsFirst: named.length > 0 }));
  const [exactPlan, searchPlan] = [planner(true), planner(false)];
  const crates = files.flatMap(({ unit, path }) => (!unit && crateOfRemarks(path)) || []);
  const dependencies = dependencyFolders(crates.length > 0 ? roots : []);
  const own = new Set(crates.filter((crate) => !dependencies.has(crate)));

  function planOf(file: InputFile): SearchPlan {
    const dependency = file.unit ? undefined : dependencies.get(crateOfRemarks(file.path) ?? '');
    return dependency ? exactPlan(dependency) : (file.unit ? exactPlan : searchPlan)(homeOf(file, workingDirectory));
  }

  return {
    ...inputs,
    rules: { roots, trustedRoots, isGuess, captures, external: options.external ?? false, sysroot: options.sysroot },
    planOf,
    crates: own.size > 0 ? { dependencies, own } : null,
  };
}

/** The projects that the named binaries lie in, and the one around the working directory. */
function rootsAround(files: readonly InputFile[], workingDirectory: string): string[] {
  const here = projectRoots(workingDirectory);
  const elsewhere = files
    .filter(binaryContents)
    .map(({ path }) => dirname(realpathSync.native(path)))
    .filter((folder) => pathWithin(here[0], folder) === null || !isProject(here[0]))
    .flatMap(projectRoots)
    .filter(isProject);
  return [...elsewhere, ...here];
}
