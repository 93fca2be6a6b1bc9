import type { StdioOptions } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { version } from '../../../package.json';
import { compareText } from '../../analysis/words.ts';
import type { ShippedBuild } from '../../model/manifest.ts';
import { UserError } from '../../model/user-error.ts';
import { packagePath } from '../../system/package-root.ts';
import { pathWithin } from '../../system/paths.ts';
import { type Finished, runProgram, ToolError } from '../../system/process.ts';
import { remove, UnitCache } from '../capture/unit-cache.ts';
import type { Compiled, CompileOptions, Project } from '../project.ts';
import { CargoCommand } from './cargo-command.ts';
import { readWorkspace, type Workspace } from './cargo-workspace.ts';
import { type Crate, listedCrates, shippedCrates } from './crate-graph.ts';
import type { CrateDetails, RecorderSettings } from './recorder.ts';
import { rustNotes } from './rust-notes.ts';
import { ltoOf, needsNoLink, type PlannedUnit, type Shortcuts, shortcutsOf } from './unit-graph.ts';
import { wrapperScript } from './wrapper-script.ts';

const ADVICE = {
  howToOptimize: 'For remarks, use the release profile, or another with an opt-level.',
  howToCall: 'To see them, call them from an example, bench or test, and build with --examples, --benches or --tests.',
};

/** rustdoc compiles doctests past the wrapper, and its LTO would find no bitcode. cargo reads the first of these that is set. */
function doctestsWithoutLto(): NodeJS.ProcessEnv {
  const name =
    ['CARGO_ENCODED_RUSTDOCFLAGS', 'RUSTDOCFLAGS'].find((each) => each in process.env) ?? 'CARGO_BUILD_RUSTDOCFLAGS';
  return { [name]: [process.env[name], '-Clto=off'].filter(Boolean).join(name.includes('ENCODED') ? '\x1f' : ' ') };
}

/** The Cargo project around `directory`, compiled by the cargo command `words`. */
export async function cargoProject(
  directory: string,
  words: readonly string[],
  options: CompileOptions,
): Promise<Project> {
  const command = new CargoCommand(words);
  const workspace = await readWorkspace(command, directory);
  return {
    kind: 'cargo',
    captureFolder: join(workspace.targetFolder, 'remarks'),
    // cargo would take a dependency to be fresh that has no record, or no machine code, so each way has its own folder.
    workFolder: join(
      workspace.targetFolder,
      options.external ? 'optlens-external' : command.onlyBuilds ? 'optlens' : 'optlens-wrap',
    ),
    compile: (workFolder) => new CargoBuild(command, directory, workspace, workFolder, options).compile(),
  };
}

/** Runs cargo in a target folder of its own, with a rustc wrapper, so that flags and profiles stay the user's. */
class CargoBuild {
  private readonly target: string;
  private readonly wrapper: string;
  private readonly cacheFolder: string;
  /** Has a file for each dependency that was compiled without machine code. */
  private readonly codeless: string;
  private shortcuts: Shortcuts | null = null;

  constructor(
    private readonly command: CargoCommand,
    private readonly directory: string,
    private readonly workspace: Workspace,
    workFolder: string,
    private readonly options: CompileOptions,
  ) {
    this.target = join(workFolder, 'target');
    this.wrapper = join(this.target, 'rustc-wrapper');
    this.cacheFolder = join(this.target, 'recorded');
    this.codeless = join(this.target, 'codeless');
  }

  async compile(): Promise<Compiled> {
    this.prepareTarget();
    const plan = this.command.onlyBuilds && !this.options.external ? await this.plan() : null;
    this.shortcuts = plan && shortcutsOf(plan);
    if (readdirSync(this.codeless).some((crate) => this.shortcuts?.running.includes(crate) ?? true)) {
      remove(this.target);
      this.prepareTarget();
    }
    const cache = new UnitCache<CrateDetails>(this.cacheFolder);
    this.forgetStaleCrates(cache);
    const messages = await this.runCargo();
    const recorded = cache.keys().flatMap((key) => cache.get(key) ?? []);
    const listed = this.command.listsCrates ? listedCrates(messages, recorded) : recorded;
    // cargo lists crates as they finish, and nothing in the capture may depend on that.
    const crates = shippedCrates(listed, this.command.compiles).sort((a, b) => compareText(a.folder, b.folder));
    if (crates.length === 0) {
      throw new UserError(
        `cargo ${this.command.name} compiled no library or program to machine code. Build scripts and procedural macros are not recorded.`,
      );
    }
    const lto = crates.some(({ details }) => details.awaitsLto) ? await this.linkTimeOptimization(crates, plan) : null;
    for (const { unit, details } of crates) if (lto && details.awaitsLto) unit.shipped.lto = lto;
    const own = crates.filter(({ details }) => !details.isDependency);
    const notes = await rustNotes(own, this.workspace.root, this.target, ADVICE);
    if (this.shortcuts) notes.differences.push('Nothing was linked, so link errors do not show.');
    return { units: crates, binaries: [], sourceRoots: this.sourceRoots(own), ...notes };
  }

  /** Starts afresh if the folder was filled by another version of optlens, or in another place. */
  private prepareTarget(): void {
    const script = `${wrapperScript()}# ${JSON.stringify([version, this.target, this.workspace.root])}\n`;
    if (
      [this.cacheFolder, this.codeless, this.wrapper].every(existsSync) &&
      readFileSync(this.wrapper, 'utf8') === script
    )
      return;
    remove(this.target);
    for (const folder of [this.cacheFolder, this.codeless]) mkdirSync(folder, { recursive: true });
    // cargo-pgo looks for the workload's profiles in whichever target folder is in use.
    symlinkSync(join(this.workspace.targetFolder, 'pgo-profiles'), join(this.target, 'pgo-profiles'));
    writeFileSync(this.wrapper, script, { mode: 0o755 });
  }

  /**
   * cargo compiles a crate again when its outputs are gone. A command that cannot list its crates
   * has to compile all of them, since those that it passed over could not be told from obsolete ones.
   */
  private forgetStaleCrates(cache: UnitCache<CrateDetails>): void {
    for (const key of cache.keys()) {
      const crate = cache.get(key);
      const isCurrent =
        crate &&
        cache.isFresh(crate) &&
        isDeepStrictEqual(crate.details.recording, this.options.recording) &&
        (!crate.details.isUnlinked || needsNoLink(crate.unit.name, crate.details.isProgram, this.shortcuts));
      if (isCurrent && this.command.listsCrates) continue;
      for (const output of crate?.details.outputs ?? []) {
        if (pathWithin(this.target, output) !== null) rmSync(output, { force: true });
      }
      cache.delete(key);
    }
  }

  private get environment(): NodeJS.ProcessEnv {
    const { cacheFolder, shortcuts } = this;
    const settings: RecorderSettings = { cacheFolder, shortcuts, recording: this.options.recording };
    return {
      CARGO_TARGET_DIR: this.target,
      CARGO_BUILD_BUILD_DIR: this.target,
      CARGO_BUILD_JOBS: this.options.jobs?.toString() ?? process.env.CARGO_BUILD_JOBS,
      RUSTC_WRAPPER: this.wrapper,
      OPTLENS_USER_WRAPPER: this.workspace.rustcWrapper,
      OPTLENS_NODE: process.execPath,
      OPTLENS_RECORDER: packagePath('dist/node/rustc-recorder.cjs'),
      OPTLENS_RECORDING: JSON.stringify(settings),
      OPTLENS_EXTERNAL: this.options.external ? '1' : '',
      OPTLENS_CODELESS: shortcuts ? this.codeless : '',
      OPTLENS_RUNNING: ` ${shortcuts?.running.join(' ')} `,
      ...(this.command.listsCrates ? {} : doctestsWithoutLto()),
      // The wrapper knows a build script's processes by this.
      NUM_JOBS: undefined,
    };
  }

  private async runCargo(): Promise<string> {
    const { command, options } = this;
    const shown = options.showCargoOutput ? 'inherit' : 'pipe';
    const line = command.line([
      ...(command.listsCrates ? ['--message-format=json-render-diagnostics'] : []),
      // A --config outranks the environment, and could lead into the user's own cache.
      ...(command.values('--config').length > 0 ? [`--config=build.build-dir=${JSON.stringify(this.target)}`] : []),
    ]);
    const { status, stdout, stderr } = await runProgram(line, {
      cwd: this.directory,
      env: this.environment,
      stdio: [options.showCargoOutput ? 'inherit' : 'ignore', command.listsCrates ? 'pipe' : shown, shown],
      signal: options.signal,
    });
    if (status !== 0) throw new ToolError(`cargo ${command.name} failed.`, stderr);
    return stdout;
  }

  private askForPlan(command: CargoCommand, flags: string[], stdio?: StdioOptions): Promise<Finished> {
    return runProgram(command.line([...flags, '-Zunstable-options', '--unit-graph']), {
      cwd: this.directory,
      // cargo must not keep what rustc says of itself under RUSTC_BOOTSTRAP, since build scripts would see it.
      env: { ...this.environment, RUSTC_BOOTSTRAP: '1', CARGO_CACHE_RUSTC_INFO: '0' },
      stdio,
      signal: this.options.signal,
    });
  }

  /** cargo is heard here only if it has to download something, or fails. */
  private async plan(): Promise<PlannedUnit[]> {
    const { command, options } = this;
    const offline = await this.askForPlan(command, ['--frozen']);
    const { status, stdout, stderr } =
      offline.status === 0
        ? offline
        : await this.askForPlan(command, [], ['ignore', 'pipe', options.showCargoOutput ? 'inherit' : 'pipe']);
    if (status !== 0 || !stdout.startsWith('{')) throw new ToolError(`cargo ${command.name} failed.`, stderr || stdout);
    return JSON.parse(stdout).units;
  }

  /** The kind of LTO shows in the flags of what is linked. With only libraries, it takes cargo's plan. */
  private async linkTimeOptimization(crates: Crate[], plan: PlannedUnit[] | null): Promise<ShippedBuild['lto'] | null> {
    const linked = crates.map(({ unit }) => unit.shipped.lto).find((lto) => lto === 'thin' || lto === 'fat');
    if (linked || plan) return linked ?? ltoOf(plan ?? []);
    const command = this.command.listsCrates ? this.command : new CargoCommand(['build', ...this.command.profile]);
    const { status, stdout } = await this.askForPlan(command, []);
    return status === 0 ? ltoOf(JSON.parse(stdout).units) : null;
  }

  /** The workspace, and each path dependency outside it. */
  private sourceRoots(crates: Crate[]): string[] {
    const { root } = this.workspace;
    const homes = crates.map(({ details }) => realpathSync.native(details.home));
    return [root, ...new Set(homes.filter((home) => pathWithin(root, home) === null).sort())];
  }
}
