import { existsSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { UserError } from '../../model/user-error.ts';
import { findProgram } from '../../system/find-tool.ts';
import { pathWithin, realFile } from '../../system/paths.ts';
import { type Finished, runProgram, ToolError } from '../../system/process.ts';
import { alsoLooked } from '../capture/surroundings.ts';
import { PrivateCopy } from '../private-copy/private-copy.ts';
import type { Compiled, CompileOptions } from '../project.ts';
import { type BuildTree, readBuildTree } from './cmake-cache.ts';
import { type Generator, PrivateTree, usesPreset } from './cmake-configure.ts';
import type { CmakeModel, Target } from './cmake-model.ts';
import { lookedAtIn } from './cmake-observations.ts';
import { isDependency } from './compile-unit.ts';
import { isIntact, RecordedBuild, readLinks, readUnits } from './recorded-build.ts';
import type { RecordedLink, RecordedUnit } from './records.ts';
import { withResidentRecorder } from './resident-recorder.ts';
import { shippedCode } from './shipped-code.ts';

/** The compiles that `mc_ruler()` adds, which make assembly. */
const MEASURED_COMPILE = /^mc_ruler_.*_asm$/;
const PRESET_FILES = ['CMakePresets.json', 'CMakeUserPresets.json'];

/**
 * Builds the project in a private tree, from a private copy of its sources, with the settings of the user's tree if
 * they have one. Whatever the build writes, the user's files stay as they are.
 */
export async function compileCmake(
  source: string,
  userTree: BuildTree | null,
  work: string,
  options: CompileOptions,
): Promise<Compiled> {
  const compileWith = (generator: Generator): Promise<Compiled> =>
    compileInTree(source, userTree, work, options, generator);
  const needsMake = join(work, 'needs-make');
  if (!findProgram('ninja') || existsSync(needsMake)) return compileWith('Unix Makefiles');
  try {
    return await compileWith('Ninja');
  } catch (error) {
    // Ninja refuses rules that Make takes: two for one file, an undeclared by-product, or a command with `$(MAKE)`.
    if (!(error instanceof ToolError && /\bninja: error: /.test(error.output) && findProgram('make'))) throw error;
    const compiled = await compileWith('Unix Makefiles');
    writeFileSync(needsMake, '');
    return compiled;
  }
}

async function compileInTree(
  source: string,
  userTree: BuildTree | null,
  work: string,
  options: CompileOptions,
  generator: Generator,
): Promise<Compiled> {
  const inherited = usesPreset(options.args) ? null : userTree;
  const copy = new PrivateCopy(work);
  const tree = new PrivateTree(source, inherited, work, copy, options, generator);
  try {
    const { model, observations } = await tree.configure(readLinks(work).map(({ output }) => output));
    const compiling = model.targets.filter(({ name }) => !MEASURED_COMPILE.test(name));
    const own = compiling.filter(
      ({ folders }) => !folders.some((folder) => isDependency(`${copy.originalOf(folder)}/`, source)),
    );
    const external = options.external || own.length === 0;
    const trees = inherited && { user: inherited.folder, own: tree.folder };
    const build = new RecordedBuild(work, { root: source, copy, external, trees }, options);
    await build.removeOutdated();
    const warnings = await buildTargets(build, tree, model, external ? compiling : own);

    const units = readUnits(work).filter(compiledBy(model.targets));
    if (!units.some(({ details }) => details.role === 'unit')) {
      throw new UserError(
        build.failures()[0]?.message ?? `${source} compiles no C or C++ file. Check its CMakeLists.txt.`,
      );
    }
    const targets = new Map(
      model.targets.flatMap(({ name, artifacts }) => artifacts.map((path) => [realFile(path), name])),
    );
    const nameOf = ({ output }: RecordedLink): string | undefined => targets.get(realFile(output) ?? '');
    const links = readLinks(work).filter(nameOf);
    const compiled = await shippedCode(build, {
      units,
      links,
      nameOf,
      root: source,
      howToOptimize: 'Run: optlens build -- -DCMAKE_BUILD_TYPE=Release',
    });
    const origin = originOf(source, inherited, options);
    const configured = model.inputs
      .filter(({ path, isOwn }) => isOwn && !copy.isGenerated(path))
      .map(({ path }) => copy.originalOf(path));
    if (usesPreset(options.args)) configured.push(...PRESET_FILES.map((name) => resolve(source, name)));
    const settings = inherited ? [resolve(inherited.folder, 'CMakeCache.txt')] : [];
    return {
      ...compiled,
      copy,
      buildFiles: [...(compiled.buildFiles ?? []), ...configured],
      looked: alsoLooked(alsoLooked(compiled.looked, lookedAtIn(observations, configured, copy)), { files: settings }),
      differences: [origin, ...compiled.differences],
      warnings: [...compiled.warnings, ...warnings],
      notes: [origin],
    };
  } catch (error) {
    throw error instanceof ToolError ? new ToolError(error.message, copy.originalOf(error.output)) : error;
  }
}

function originOf(source: string, tree: BuildTree | null, { args }: CompileOptions): string {
  if (usesPreset(args)) return 'Built in a separate tree, with the settings of the preset.';
  return tree
    ? `Built in a separate tree, with the settings of ${pathWithin(source, tree.folder) || tree.folder}.`
    : 'Built in a separate tree, as Release unless the arguments name a build type.';
}

/** Tells the units that the targets compile from those that earlier builds left. */
function compiledBy(targets: readonly Target[]): (unit: RecordedUnit) => boolean {
  const sources = new Map(targets.map(({ name, sources }) => [name, new Set(sources)]));
  const all = new Set(targets.flatMap((target) => target.sources));
  return ({ details }) => {
    const { command, output } = details;
    const target = /.*\/CMakeFiles\/([^/]+)\.dir\//.exec(output)?.[1];
    const listed = target === undefined ? all : sources.get(target);
    return !command.withoutLto && isIntact(details) && listed?.has(resolve(command.directory, command.file)) === true;
  };
}

/** Builds the targets that compile something, also those that `all` leaves out. Returns warnings. */
async function buildTargets(
  build: RecordedBuild,
  tree: PrivateTree,
  { configuration }: CmakeModel,
  targets: readonly Target[],
): Promise<string[]> {
  if (targets.length === 0) return [];
  const { jobs = availableParallelism(), progress, signal } = build.options;
  const { entries } = readBuildTree(tree.folder) ?? {};
  const isNinja = entries?.get('CMAKE_GENERATOR')?.value.startsWith('Ninja');
  const PATH = [build.installRecorder(), process.env.PATH].join(delimiter);
  const { environment } = tree;
  // Not through `cmake --build`, which would not pass on a signal.
  const runWith = (words: readonly string[], env?: NodeJS.ProcessEnv): Promise<Finished> =>
    runProgram(
      [
        entries?.get('CMAKE_MAKE_PROGRAM')?.value ?? 'make',
        ...(configuration ? ['-f', `build-${configuration}.ninja`] : []),
        `-j${jobs}`,
        ...words,
      ],
      {
        cwd: tree.folder,
        env: {
          ...environment,
          OPTLENS_RESIDENT: undefined,
          ...env,
          PATH,
          PWD: tree.folder,
          NINJA_STATUS: '[%f/%t] ',
          MAKEFLAGS: undefined,
        },
        onStdout(chunk) {
          const [, done, total = '100'] = [...String(chunk).matchAll(/^\[ *(\d+)(?:%|\/(\d+))\]/gm)].at(-1) ?? [];
          if (done) progress?.('Building', Number(done), Number(total));
        },
        signal,
      },
    );
  // Make gives its commands variables and pipes of its own.
  const hasOwnEnvironment =
    isNinja && Object.entries(environment).every(([name, value]) => process.env[name] === value);
  const run = (words: readonly string[]): Promise<Finished> =>
    hasOwnEnvironment
      ? withResidentRecorder(build.records.settings, signal, (env) => runWith(words, env))
      : runWith(words);
  const names = targets.map(({ name }) => name);
  progress?.('Building');
  const { status, stdout, stderr } = await run(names);
  if (status === 0) return [];

  const failures = build.failures().filter(({ output }) => output !== null);
  if (failures.length === 0) throw new ToolError('the CMake build failed.', stdout + stderr);
  const error = new ToolError(failures[0].message, failures.map(({ output }) => output).join(''));
  // A program that the user's own build leaves out need not link.
  const isLinkError = ({ message }: { message: string }): boolean => message.startsWith('could not link');
  if (!failures.every(isLinkError) || (await run(['all'])).status !== 0) throw error;
  await run([...(isNinja ? ['-k', '0'] : ['-k']), ...names]);
  const unlinked = build.failures().filter(({ output }) => output !== null);
  const other = unlinked.find((failure) => !isLinkError(failure));
  if (other) throw new ToolError(other.message, other.output ?? '');
  return [
    ...new Set(
      unlinked.map(
        ({ message }) => `${message} The default build leaves it out, so its verdicts come from object files.`,
      ),
    ),
  ];
}
