import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { memo } from '../../model/memo.ts';
import { findProgram } from '../../system/find-tool.ts';
import { packagePath } from '../../system/package-root.ts';
import { realFile } from '../../system/paths.ts';
import { runTool } from '../../system/process.ts';
import { readRecord, writeRecord } from '../capture/json-record.ts';
import { digestOf, inputStamp, remove } from '../capture/unit-cache.ts';
import type { PrivateCopy } from '../private-copy/private-copy.ts';
import type { CompileOptions } from '../project.ts';
import { type BuildTree, inheritedSettings, readBuildTree } from './cmake-cache.ts';
import { askForModel, type CmakeModel, readModel, shippedConfiguration } from './cmake-model.ts';
import { type Observations, observe, stateOf } from './cmake-observations.ts';
import { chosenCompiler, defaultCompiler } from './compiler.ts';

/** Variables that differ from one terminal or editor to the next, and say nothing about a build. */
const INCIDENTAL =
  /^(_|PWD|OLDPWD|SHLVL|TERM\w*|\w*COLOR\w*|COLUMNS|LINES|WINDOWID|DISPLAY|STY|GPG_TTY|(SSH|TMUX|XDG_SESSION|DBUS|VSCODE|NVIM|ITERM|KITTY|GNOME|ELECTRON|OPTLENS)\w*)$/;
/** Variables that keep naming the user's own folders. */
const NOT_REDIRECTED = /^(PATH|HOME|TMPDIR|CC|CXX|(XDG|GIT)_\w+)$/;
/** What a new configure step may keep: downloads, and what was compiled and linked, which is checked on its own. */
const KEPT = /^(_deps|\.ninja_(log|deps)|.*\.(dir|a))$/;

export const usesPreset = (args: readonly string[]): boolean => args.some((word) => word.startsWith('--preset'));

export type Generator = 'Ninja' | 'Unix Makefiles';

interface Configured {
  /** Digests of the arguments, and of all else that went into it. */
  settings: string;
  state: string;
  observations: Observations;
  model: CmakeModel;
}

/** The private build tree of a CMake project, configured from the private copy of its sources. */
export class PrivateTree {
  readonly folder: string;
  /** The user's own trees of this project. */
  private readonly userTrees: string[] = [];

  constructor(
    private readonly source: string,
    private readonly inherited: BuildTree | null,
    work: string,
    private readonly copy: PrivateCopy,
    private readonly options: CompileOptions,
    /** For a preset that names none, too. */
    private readonly generator: Generator,
  ) {
    this.folder = join(work, 'cmake');
  }

  private readonly treeAround = memo((folder: string): string | null => {
    if (folder === this.source || folder === '/') return null;
    if (readBuildTree(folder)?.source !== this.source) return this.treeAround(dirname(folder));
    this.userTrees.push(folder);
    return folder;
  });

  private sync(reset: boolean): void {
    // Of a build tree only the files matter that a package manager puts there for presets to name.
    const skip = (path: string): boolean => {
      if (/\/(CMakeFiles|CMakeCache\.txt)$/.test(path)) return true;
      const tree = this.treeAround(dirname(path));
      return (
        tree !== null &&
        !/^\/(generators(\/|$)|(?!cmake_|CTest|CPack)[^/]*(\.cmake|Presets\.json)$)/.test(path.slice(tree.length))
      );
    };
    this.copy.sync({ roots: [this.source], edits: this.options.variant?.edits, skip, reset });
  }

  /** A setting with the copy's paths. What it reads from the user's build trees is still read there. */
  private redirect(text: string): string {
    const isRead = (rest: string): boolean =>
      !/OUTPUT/.test(text) && this.userTrees.some((tree) => `${rest}/`.startsWith(`${tree}/`));
    return /^-DCMAKE_\w+_COMPILER\b/.test(text) ? text : this.copy.redirect(text, isRead);
  }

  get environment(): NodeJS.ProcessEnv {
    const own = Object.entries(process.env)
      .filter(([name]) => !INCIDENTAL.test(name))
      .sort();
    return Object.fromEntries(
      own.map(([name, value = '']) => [
        name,
        NOT_REDIRECTED.test(name) ? value : this.redirect(`${name}=${value}`).slice(name.length + 1),
      ]),
    );
  }

  /**
   * Brings the copy and the tree up to date. When anything has changed that the configure step saw, it starts from
   * nothing, since CMake's cache would keep old defaults, and old generated files would stay.
   */
  async configure(binaries: readonly string[]): Promise<Pick<Configured, 'model' | 'observations'>> {
    const { folder, copy, options } = this;
    this.sync(false);
    const args = this.arguments();
    const here = process.cwd();
    const cwd = existsSync(copy.pathOf(here)) ? copy.pathOf(here) : here;
    const settings = digestOf(
      this.source,
      this.generator,
      args,
      options.args.length > 0 && cwd,
      inputStamp(findProgram('cmake') ?? ''),
    );
    const stateNow = (observations: Observations): string =>
      digestOf(this.environment, stateOf(observations, copy, this.source));
    const recordFile = join(folder, 'optlens-configured.json');
    const earlier = readRecord<Configured>(recordFile);
    if (earlier?.settings === settings && earlier.state === stateNow(earlier.observations)) return earlier;

    options.progress?.('Configuring');
    remove(recordFile);
    const settingsFile = join(folder, 'optlens-settings.json');
    if (readRecord(settingsFile) === settings) clear(folder, new Set(binaries));
    else remove(folder);
    this.sync(true);
    askForModel(folder);
    writeRecord(settingsFile, settings);
    const trace = join(folder, 'optlens-trace.json');
    // Tracing turns on warnings about policies that the user's own CMake is silent about.
    const tracing = ['-Wno-dev', '--trace-expand', '--trace-format=json-v1', `--trace-redirect=${trace}`];
    try {
      await runTool(
        ['cmake', '--no-warn-unused-cli', '-S', copy.pathOf(this.source), '-B', folder, ...args, ...tracing],
        `CMake could not configure ${this.source}.`,
        {
          cwd,
          env: { ...this.environment, PWD: cwd, CMAKE_GENERATOR: this.generator },
          ifMissing: 'Install CMake 3.19 or later.',
          signal: options.signal,
        },
      );
      const model = readModel(folder);
      const observations = await observe(trace, model, copy.pathOf(this.source), folder);
      observations.files.push(...args.flatMap((word) => realFile(resolve(cwd, word.replace(/^-C/, ''))) ?? []));
      // Presets can include files of any name.
      if (usesPreset(args))
        observations.files.push(
          ...copy
            .paths()
            .filter((path) => /(?<!compile_commands)\.json$/.test(path))
            .map((path) => copy.pathOf(path)),
        );
      const known = new Set(model.inputs.map(({ path }) => path));
      const readInCopy = observations.files.filter((path) => !known.has(path) && copy.originalOf(path) !== path);
      model.inputs.push(...readInCopy.map((path) => ({ path, isOwn: true })));
      writeRecord(recordFile, { settings, state: stateNow(observations), observations, model });
      return { model, observations };
    } finally {
      remove(trace);
    }
  }

  private arguments(): string[] {
    const { inherited, folder } = this;
    const { args, variant } = this.options;
    const namesCompiler =
      inherited ||
      usesPreset(args) ||
      process.env.CMAKE_TOOLCHAIN_FILE ||
      args.some((word) => /^--toolchain|CMAKE_TOOLCHAIN_FILE/.test(word));
    const compilers = (['c', 'c++'] as const).flatMap((language) => {
      const name = `CMAKE_${language === 'c' ? 'C' : 'CXX'}_COMPILER`;
      const [chosen, fallback] = [
        chosenCompiler(language, variant)?.join(';'),
        namesCompiler ? null : defaultCompiler(language),
      ];
      // The archiver and the scanner of modules belong to the compiler that was there before.
      return chosen ? [`-U${name}_*`, `-D${name}=${chosen}`] : fallback ? `-DOPTLENS_${name}=${fallback}` : [];
    });
    // The generator makes no difference to the compiles, and the folders are not the user's to choose.
    const own = args.filter((word, i) => !/^-[GBS]|^--fresh$/.test(word) && !/^-[GBS]$/.test(args[i - 1]));
    const named = args.map((word) => /CMAKE_CONFIGURATION_TYPES(?::\w+)?=(.*)/.exec(word)?.[1]).findLast(Boolean);
    const types = named ?? inherited?.entries.get('CMAKE_CONFIGURATION_TYPES')?.value;
    const buildType = types ? shippedConfiguration(types.split(';')) : process.env.CMAKE_BUILD_TYPE || 'Release';
    const settings = [
      ...(inherited ? inheritedSettings(inherited, folder) : []),
      ...(usesPreset(args) ? [] : [`-G${this.generator}`]),
      // A variant's compiler comes before all else, and an argument before CC.
      ...(variant?.compilers ? [...own, ...compilers] : [...compilers, ...own]),
    ];
    return [
      ...settings.map((word) => this.redirect(word)),
      `-DOPTLENS_CMAKE_BUILD_TYPE=${buildType}`,
      '-C',
      packagePath('cmake/optlens/Defaults.cmake'),
    ];
  }
}

function clear(folder: string, binaries: ReadonlySet<string>): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (KEPT.test(entry.name) || binaries.has(path)) continue;
    if (entry.isDirectory()) clear(path, binaries);
    if (!entry.isDirectory() || readdirSync(path).length === 0) remove(path);
  }
}
