import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isDeepStrictEqual, stripVTControlCharacters } from 'node:util';
import { compareText } from '../../analysis/words.ts';
import type { ShippedBuild } from '../../model/manifest.ts';
import { UserError } from '../../model/user-error.ts';
import { BUILD_ID } from '../../system/build-id.ts';
import { packagePath } from '../../system/package-root.ts';
import { ancestors, pathWithin, realFile } from '../../system/paths.ts';
import { runProgram, ToolError } from '../../system/process.ts';
import { remove, UnitCache } from '../capture/unit-cache.ts';
import { PrivateCopy } from '../private-copy/private-copy.ts';
import type { Compiled, CompileOptions, Project } from '../project.ts';
import { BuildScriptInputs } from './build-scripts.ts';
import { CargoCommand } from './cargo-command.ts';
import { type Messages, parseMessages } from './cargo-messages.ts';
import { checkCargo, readWorkspace, type Workspace, withoutAliases } from './cargo-workspace.ts';
import { type Crate, CrateGraph, listedCrates } from './crate-graph.ts';
import { type CrateDetails, cargoHome, mayBeLinked, type RecorderSettings, recordingOf } from './recorder.ts';
import { rustNotes } from './rust-notes.ts';
import { linkedCrates, ltoOf, type PlannedUnit, unlinkedLibraries } from './unit-graph.ts';
import { UNLOCKED } from './unstable-flags.ts';
import { wrapperScript } from './wrapper-script.ts';

/** No compile sees the caller's values of these, which `cargo run` and `cargo test` set too. */
const SET_BY_CARGO = /^(CARGO_(PKG|MANIFEST|CRATE|BIN)_\w+|OUT_DIR)$/;

const ADVICE = {
  howToOptimize: 'For remarks, use the release profile, or another with an opt-level.',
  howToCall: 'To see them, call them from an example, bench or test, and build with --examples, --benches or --tests.',
};

/** What cargo says while it gets dependencies, which it does for whichever command needs them first. */
const FETCHING = /^ +(Updating|Locking|Adding|Download(ing|ed)|Blocking) .*\n/gm;

/** What cargo finds by itself in a package's folder. */
const DISCOVERED = ['Cargo.toml', 'build.rs', 'src/lib.rs', 'src/main.rs', 'src/bin'];
const CONFIGURATION = ['config.toml', 'config'];

/** The Cargo project around `directory`, compiled by the cargo command `words`. */
export async function cargoProject(
  directory: string,
  words: readonly string[],
  options: CompileOptions,
): Promise<Project> {
  const given = new CargoCommand(words);
  await checkCargo(given, directory);
  const command = await withoutAliases(given, directory);
  if (command.name === 'clean') throw new UserError('cargo clean compiles nothing to record. Run it by itself.');
  const workspace = await readWorkspace(command, directory);
  return {
    kind: 'cargo',
    captureFolder: join(workspace.targetFolder, 'remarks'),
    // A variant works inside its own capture, so that the build's own binaries stay as they are.
    workFolder: options.variant ? undefined : join(workspace.targetFolder, 'optlens'),
    compile: (workFolder) => new CargoBuild(command, directory, workspace, workFolder, options).compile(),
  };
}

/** Runs cargo in a target folder of its own, with a rustc wrapper, so that flags and profiles stay the user's. */
class CargoBuild {
  private readonly target: string;
  private readonly wrapper: string;
  private readonly copy?: PrivateCopy;
  private readonly settings: RecorderSettings;

  constructor(
    private readonly command: CargoCommand,
    private readonly directory: string,
    private readonly workspace: Workspace,
    workFolder: string,
    private readonly options: CompileOptions,
  ) {
    const { recording, external, variant, jobs } = options;
    this.target = join(realpathSync.native(workFolder), 'target');
    this.wrapper = join(this.target, 'rustc-wrapper');
    // A build script can write into the sources what it makes of a variant's settings.
    this.copy = variant && (variant.edits || workspace.hasBuildScript) ? new PrivateCopy(workFolder) : undefined;
    this.settings = {
      target: this.target,
      cacheFolder: join(this.target, 'recorded'),
      compilersFolder: join(this.target, 'compilers'),
      readAheadFolder: join(this.target, 'read-ahead'),
      recording,
      external,
      unlinked: [],
      linked: null,
      flags: variant?.flags ?? [],
      copyFolder: this.copy?.folder ?? '',
      mayStayUnlinked: command.onlyBuilds,
      isSerial: jobs === 1 || [...command.values('-j'), ...command.values('--jobs')].includes('1'),
    };
  }

  async compile(): Promise<Compiled> {
    const { command, options, workspace, copy } = this;
    const skip = (path: string): boolean => path === workspace.targetFolder;
    copy?.sync({ roots: [workspace.root], edits: options.variant?.edits, skip });
    this.prepareTarget();
    const plan = options.recording.quick || command.onlyBuilds ? await this.plan() : [];
    if (options.recording.quick) this.settings.unlinked = unlinkedLibraries(plan);
    if (command.onlyBuilds && plan.length > 0) this.settings.linked = linkedCrates(plan);
    const cache = new UnitCache<CrateDetails>(this.settings.cacheFolder);
    const scripts = new BuildScriptInputs(this.target);
    this.forgetStaleCrates(cache);
    scripts.forgetStaleRuns();

    for (const folder of [this.settings.compilersFolder, this.settings.readAheadFolder]) remove(folder);
    const messages = await this.runCargo();
    // A subcommand can clean the target folder.
    this.prepareTarget();
    // cargo lists crates as they finish, and nothing in the capture may depend on that.
    const recorded = cache
      .keys()
      .sort(compareText)
      .flatMap((key) => cache.get(key) ?? []);
    const artifacts = listedCrates(messages.artifacts, recorded);
    const used = recorded.filter((crate) => !command.listsCrates || artifacts.has(crate));
    const scriptInputs = await scripts.note(messages, used);
    const graph = new CrateGraph(used, command.compiles);
    const crates = graph.shipped;
    if (crates.length === 0) {
      throw new UserError(
        `cargo ${command.name} compiled no library or program to machine code. Build scripts and procedural macros are not recorded.`,
      );
    }
    const binaries = graph.binaries(artifacts);
    await this.noteLto(crates, plan);
    const own = crates.filter(({ details }) => !details.isDependency);
    return {
      units: crates,
      binaries,
      readAheadFolder: this.settings.readAheadFolder,
      copy,
      sourceRoots: this.sourceRoots(own),
      buildFiles: this.buildFiles(used, scriptInputs.files),
      secretVariables: [...new Set(used.flatMap(({ details }) => details.secretVariables))].sort(),
      looked: {
        variables: [...used.flatMap(({ details }) => details.variables), ...scriptInputs.variables].filter(
          (name) => !SET_BY_CARGO.test(name),
        ),
        files: [
          ...used.flatMap(({ details }) => realFile(details.rustc) ?? []),
          ...[...used.flatMap(({ inputs }) => Object.keys(inputs)), ...scriptInputs.files]
            .filter((path) => pathWithin(dirname(this.target), path) === null)
            .map((path) => this.original(path)),
        ],
      },
      ...rustNotes(own, workspace.root, this.target, ADVICE, copy),
    };
  }

  /** Starts afresh if the folder was filled by another version of optlens, in another place, or through another wrapper. */
  private prepareTarget(): void {
    const { cacheFolder, copyFolder } = this.settings;
    const { root, rustcWrapper, targetFolder } = this.workspace;
    const script = `${wrapperScript()}# ${JSON.stringify([BUILD_ID, this.target, root, copyFolder, rustcWrapper])}\n`;
    if ([cacheFolder, this.wrapper].every(existsSync) && readFileSync(this.wrapper, 'utf8') === script) return;
    remove(this.target);
    mkdirSync(cacheFolder, { recursive: true });
    // cargo-pgo looks for the workload's profiles in whichever target folder is in use.
    symlinkSync(join(targetFolder, 'pgo-profiles'), join(this.target, 'pgo-profiles'));
    writeFileSync(this.wrapper, script, { mode: 0o755 });
  }

  /**
   * cargo compiles a crate again when its outputs are gone. A command that cannot list its crates has to compile
   * all that are recorded, since those that it passed over could not be told from obsolete ones.
   */
  private forgetStaleCrates(cache: UnitCache<CrateDetails>): void {
    const { settings } = this;
    const isCurrent = (crate: Crate): boolean => {
      const { recording, addedFlags, objects, outputs, skipsCode } = crate.details;
      return (
        cache.isFresh(crate) &&
        isDeepStrictEqual(
          [recording, addedFlags],
          [recordingOf(crate.unit.name, crate.details, settings), settings.flags],
        ) &&
        (recording === null || this.command.listsCrates) &&
        !(skipsCode && mayBeLinked(crate.unit.name, settings)) &&
        // The linker may have been installed since.
        objects.length === 0 &&
        outputs.every(existsSync)
      );
    };
    for (const key of cache.keys()) {
      const crate = cache.get(key);
      if (crate && isCurrent(crate)) continue;
      for (const output of crate?.details.outputs ?? []) {
        if (pathWithin(this.target, output) !== null) rmSync(output, { force: true });
      }
      cache.delete(key);
    }
  }

  private get environment(): NodeJS.ProcessEnv {
    return {
      CARGO_TARGET_DIR: this.target,
      CARGO_BUILD_BUILD_DIR: this.target,
      CARGO_BUILD_JOBS: this.options.jobs?.toString() ?? process.env.CARGO_BUILD_JOBS,
      RUSTC_WRAPPER: this.wrapper,
      OPTLENS_USER_WRAPPER: this.workspace.rustcWrapper,
      OPTLENS_NODE: process.execPath,
      OPTLENS_RECORDER: packagePath('dist/node/rustc-recorder.cjs'),
      OPTLENS_RECORDING: JSON.stringify(this.settings),
      // The wrapper knows a build script's processes by this.
      NUM_JOBS: undefined,
    };
  }

  /** `command` as it runs in the private target folder, and on the private copy if there is one. */
  private invocation(command: CargoCommand, flags: string[]): { line: string[]; cwd: string } {
    const { copy, directory } = this;
    // A --config outranks the environment, and could lead into the user's own cache.
    const folders = command.values('--config').length > 0 ? ['target-dir', 'build-dir'] : [];
    const own = folders.map((key) => `--config=build.${key}=${JSON.stringify(this.target)}`);
    const moved = copy ? command.mapped((word) => copy.redirect(word)) : command;
    return { line: moved.line([...flags, ...own]), cwd: copy?.pathOf(directory) ?? directory };
  }

  private async runCargo(): Promise<Messages> {
    const { command, options } = this;
    const shown = options.showCargoOutput ? 'inherit' : 'pipe';
    const { line, cwd } = this.invocation(
      command,
      command.listsCrates ? ['--message-format=json-render-diagnostics'] : [],
    );
    const { status, stdout, stderr } = await runProgram(line, {
      cwd,
      env: this.environment,
      stdio: [options.showCargoOutput ? 'inherit' : 'ignore', command.listsCrates ? 'pipe' : shown, shown],
      signal: options.signal,
    });
    if (status !== 0) throw new ToolError(`cargo ${command.name} failed.`, this.copy?.originalOf(stderr) ?? stderr);
    return parseMessages(command.listsCrates ? stdout : '');
  }

  /** The steps of the build; none if cargo fails, which the build itself will then explain. */
  private async plan(): Promise<PlannedUnit[]> {
    const command = this.command.listsCrates ? this.command : new CargoCommand(['build', ...this.command.profile]);
    const { line, cwd } = this.invocation(command, [
      '-Zunstable-options',
      '--unit-graph',
      ...this.workspace.relockingFlags,
    ]);
    const { signal, showCargoOutput, onWait } = this.options;
    let unfinished = '';
    const showFetching = (chunk: Buffer): void => {
      const text = unfinished + chunk;
      unfinished = text.slice(text.lastIndexOf('\n') + 1);
      for (const [said] of stripVTControlCharacters(text).matchAll(FETCHING)) onWait?.(said.trimEnd());
    };
    // Only cargo is unlocked. It keeps what rustc says of itself for the build, whose scripts must see no difference.
    const env = { ...this.environment, ...UNLOCKED, OPTLENS_USER_BOOTSTRAP: process.env.RUSTC_BOOTSTRAP ?? '' };
    const onStderr = showCargoOutput ? showFetching : undefined;
    const { status, stdout } = await runProgram(line, { cwd, env, signal, onStderr });
    return status === 0 && stdout.startsWith('{') ? JSON.parse(stdout).units : [];
  }

  /** A library's own flags do not say which LTO it waits for. Those of what is linked do, or else cargo's plan. */
  private async noteLto(crates: Crate[], plan: PlannedUnit[]): Promise<void> {
    const waiting = crates.filter(({ details }) => details.isBitcodeOnly);
    if (waiting.length === 0) return;
    const isLto = (lto: ShippedBuild['lto']): boolean => lto === 'thin' || lto === 'fat';
    const lto =
      crates.map(({ unit }) => unit.shipped.lto).find(isLto) ?? ltoOf(plan.length > 0 ? plan : await this.plan());
    for (const { unit } of waiting) unit.shipped.lto = lto ?? 'thin';
  }

  private original(path: string): string {
    return this.copy?.originalOf(path) ?? path;
  }

  /** The workspace, and each path dependency outside it. */
  private sourceRoots(crates: Crate[]): string[] {
    const { root } = this.workspace;
    const homes = crates.map(({ details }) => realpathSync.native(this.original(details.home)));
    return [root, ...new Set(homes.filter((home) => pathWithin(root, home) === null).sort())];
  }

  /** What cargo, the build scripts and rustc read of the user's, or would read if it were there. */
  private buildFiles(crates: Crate[], scriptInputs: string[]): string[] {
    const { directory, workspace } = this;
    const own = crates.filter(({ details }) => !details.isDependency);
    const packages = [...workspace.members, ...own.map(({ details }) => this.original(details.home))];
    const inProject = ancestors(directory).filter((folder) => pathWithin(workspace.root, folder) !== null);
    const configured = this.command.values('--config').flatMap((value) => realFile(resolve(directory, value)) ?? []);
    return [
      ...packages.flatMap((folder) => DISCOVERED.map((name) => join(folder, name))),
      ...[...inProject.map((folder) => join(folder, '.cargo')), cargoHome()].flatMap((folder) =>
        CONFIGURATION.map((name) => join(folder, name)),
      ),
      ...configured,
      ...[...own.flatMap(({ inputs }) => Object.keys(inputs)), ...scriptInputs]
        .filter((path) => pathWithin(dirname(this.target), path) === null)
        .map((path) => this.original(path))
        .filter((path) => [workspace.root, ...packages].some((folder) => pathWithin(folder, path) !== null)),
    ];
  }
}
