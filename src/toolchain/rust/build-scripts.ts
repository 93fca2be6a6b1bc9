// cargo runs a build script again only for a file with a later time stamp, and for the variables that the script declares.
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { realFile } from '../../system/paths.ts';
import { writeWhole } from '../../system/replace-file.ts';
import { digestOf, inputStamp } from '../capture/unit-cache.ts';
import type { Messages } from './cargo-messages.ts';
import type { Crate } from './crate-graph.ts';

interface WatchedRun {
  /** Where cargo keeps what the script printed. */
  output: string;
  paths: string[];
  variables: string[];
  stamp: string;
}

/** Leaves out what cargo does not look at either: hidden files, target folders and other packages. */
function filesBelow(path: string, isPackage: boolean): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  return readdirSync(path, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.'))
    .flatMap((entry) => {
      const child = join(path, entry.name);
      if (!entry.isDirectory()) return child;
      const marks = ['CACHEDIR.TAG', 'optlens-capture.json', ...(isPackage ? ['Cargo.toml'] : [])];
      return marks.some((name) => existsSync(join(child, name))) || entry.name === 'target'
        ? []
        : filesBelow(child, isPackage);
    });
}

const filesOf = (paths: string[]): string[] =>
  paths.flatMap((path) => filesBelow(path, existsSync(join(path, 'Cargo.toml')))).sort();

const stampOf = ({ paths, variables }: Pick<WatchedRun, 'paths' | 'variables'>): string =>
  digestOf(
    filesOf(paths).map((path) => [path, inputStamp(path)]),
    variables.map((name) => process.env[name]),
  );

/** cargo sets these for a script, whatever values its caller has. */
const GIVEN_TO_SCRIPTS = /^(TARGET|HOST|PROFILE|DEBUG|OPT_LEVEL|NUM_JOBS)$/;

/** Each string literal that could be the name of a variable or a file. */
const literalsIn = (sources: string[]): string[] =>
  sources.flatMap((path) =>
    path.endsWith('.rs') ? (readFileSync(path, 'utf8').match(/(?<=")\w[\w./-]*(?=")/g) ?? []) : [],
  );

/** The files that the user's own build scripts read. */
export class BuildScriptInputs {
  private readonly file: string;

  constructor(target: string) {
    this.file = join(target, 'build-scripts.json');
  }

  private read(): WatchedRun[] {
    return existsSync(this.file) ? JSON.parse(readFileSync(this.file, 'utf8')) : [];
  }

  /** cargo runs a script whose output is gone. */
  forgetStaleRuns(): void {
    for (const run of this.read()) if (stampOf(run) !== run.stamp) rmSync(run.output, { force: true });
  }

  /** Notes the runs of one build, and returns the files, folders and variables that they declare or name. */
  async note(
    { artifacts, scriptRuns }: Messages,
    crates: readonly Crate[],
  ): Promise<{ files: string[]; variables: string[] }> {
    const runs = new Map(this.read().map((run) => [run.output, run]));
    const all = { files: [] as string[], variables: [] as string[] };
    for (const { package_id: id, out_dir: folder } of scriptRuns) {
      const manifest = artifacts.find(({ package_id }) => package_id === id)?.manifest_path;
      const output = join(dirname(folder), 'output');
      if (!manifest || !existsSync(output)) continue;
      const printed = readFileSync(output, 'utf8');
      all.variables.push(...Array.from(printed.matchAll(/^cargo::?rerun-if-env-changed=(\S+)/gm), ([, name]) => name));
      if (!id.includes('path+file:')) continue;
      const declared = [...printed.matchAll(/^cargo::?rerun-if-changed=(.*)/gm)].map(([, path]) =>
        resolve(dirname(manifest), path.trim()),
      );
      const paths = /^cargo::?rerun-if-/m.test(printed) ? declared : [dirname(manifest)];
      const scripts = crates.filter(({ details }) => details.isBuildTool && details.home === dirname(manifest));
      const literals = literalsIn(scripts.flatMap(({ inputs }) => Object.keys(inputs)));
      const variables = literals.filter((text) => /^[A-Z][A-Z\d_]*$/.test(text));
      runs.set(output, { output, paths, variables, stamp: stampOf({ paths, variables }) });
      const folders = declared.filter((path) => !existsSync(join(path, 'Cargo.toml')));
      const named = literals
        .map((text) => resolve(dirname(manifest), text))
        .filter((path) => paths !== declared && realFile(path));
      all.files.push(...folders, ...filesOf(declared), ...named);
      all.variables.push(...variables.filter((name) => !GIVEN_TO_SCRIPTS.test(name)));
    }
    await writeWhole(this.file, JSON.stringify([...runs.values()]));
    return all;
  }
}
