// cargo runs a build script again only for a file with a later time stamp, so it misses one that an older file replaced.
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { writeWhole } from '../../system/replace-file.ts';
import { digestOf, inputStamp } from '../capture/unit-cache.ts';
import type { Messages } from './cargo-messages.ts';

interface WatchedRun {
  /** Where cargo keeps what the script printed. */
  output: string;
  paths: string[];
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

const stampOf = (paths: string[]): string => digestOf(filesOf(paths).map((path) => [path, inputStamp(path)]));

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
    for (const { output, paths, stamp } of this.read()) if (stampOf(paths) !== stamp) rmSync(output, { force: true });
  }

  /** Notes the runs of one build, and returns the files and folders that they declare. */
  async note({ artifacts, scriptRuns }: Messages): Promise<string[]> {
    const runs = new Map(this.read().map((run) => [run.output, run]));
    const declaredByAll: string[] = [];
    for (const { package_id: id, out_dir: folder } of scriptRuns) {
      const manifest = artifacts.find(({ package_id }) => package_id === id)?.manifest_path;
      const output = join(dirname(folder), 'output');
      if (!manifest || !id.includes('path+file:') || !existsSync(output)) continue;
      const printed = readFileSync(output, 'utf8');
      const declared = [...printed.matchAll(/^cargo::?rerun-if-changed=(.*)/gm)].map(([, path]) =>
        resolve(dirname(manifest), path.trim()),
      );
      const paths = /^cargo::?rerun-if-/m.test(printed) ? declared : [dirname(manifest)];
      runs.set(output, { output, paths, stamp: stampOf(paths) });
      const folders = declared.filter((path) => !existsSync(join(path, 'Cargo.toml')));
      declaredByAll.push(...folders, ...filesOf(declared));
    }
    await writeWhole(this.file, JSON.stringify([...runs.values()]));
    return declaredByAll;
  }
}
