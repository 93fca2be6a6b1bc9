import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { languageOf } from '../../model/source-file.ts';
import { UserError } from '../../model/user-error.ts';
import { findProgram } from '../../system/find-tool.ts';
import { pathWithin } from '../../system/paths.ts';
import { runProgram, runTool, ToolError } from '../../system/process.ts';
import { digestOf, remove } from '../capture/unit-cache.ts';
import type { Compiled, CompileOptions } from '../project.ts';
import { type BuildTree, inheritedSettings } from './cmake-cache.ts';
import { chosenCompiler, defaultCompiler } from './compiler.ts';
import { DATABASE_NAME, readDatabase, readEntries } from './database.ts';
import { replay } from './replay.ts';

const INSTALL = { ifMissing: 'Install CMake 3.15 or later.' };
const ENVIRONMENT = ['CC', 'CXX', 'CFLAGS', 'CXXFLAGS', 'CMAKE_PREFIX_PATH', 'CMAKE_TOOLCHAIN_FILE'];

/** Where FetchContent and CPM put other people's projects. */
const DEPENDENCY = /\/_deps\//;

/**
 * Configures a private build tree like the user's own, if they have one, and replays its commands.
 * That follows edits to CMake files and generated sources without a single write to the user's tree.
 */
export async function compileCmake(
  source: string,
  tree: BuildTree | null,
  workFolder: string,
  options: CompileOptions,
): Promise<Compiled> {
  const folder = join(workFolder, 'cmake');
  const hasNinja = findProgram('ninja') !== null;
  options.progress?.('Configuring');
  await configure(
    source,
    folder,
    [`-G${hasNinja ? 'Ninja' : 'Unix Makefiles'}`, ...settings(tree, folder, options)],
    options,
  );
  options.progress?.('Generating sources');
  await (hasNinja ? generateWithNinja : generateWithMake)(folder, options);

  const database = join(folder, DATABASE_NAME);
  if (!existsSync(database)) throw new UserError(`${source} compiles no C or C++ file. Check its CMakeLists.txt.`);
  const commands = readDatabase(database);
  const own = commands.filter(({ file }) => !DEPENDENCY.test(`/${pathWithin(source, file) ?? file}`));
  const compiled = await replay(
    {
      commands: options.external || own.length === 0 ? commands : own,
      sourceRoots: [source],
      howToOptimize: 'Run: optlens build -- -DCMAKE_BUILD_TYPE=Release',
    },
    workFolder,
    options,
  );
  const origin = tree
    ? `Configured in a separate build tree, with the settings of ${pathWithin(source, tree.folder) || tree.folder}.`
    : 'Configured in a separate build tree, as Release unless the arguments name a build type.';
  return { ...compiled, differences: [origin, ...compiled.differences], notes: [origin] };
}

function settings(tree: BuildTree | null, folder: string, { args }: CompileOptions): string[] {
  const inherited = tree ? inheritedSettings(tree, folder) : [];
  const namesCompiler =
    args.some((word) => /^--(toolchain|preset)|CMAKE_TOOLCHAIN_FILE/.test(word)) || process.env.CMAKE_TOOLCHAIN_FILE;
  const compilers = (['c', 'c++'] as const).flatMap((language) => {
    const fallback = tree || namesCompiler ? null : defaultCompiler(language);
    const command = chosenCompiler(language)?.join(';') ?? fallback;
    return command ? `-DCMAKE_${language === 'c' ? 'C' : 'CXX'}_COMPILER=${command}` : [];
  });
  const hasBuildType = tree ? !tree.entries.has('CMAKE_CONFIGURATION_TYPES') : process.env.CMAKE_BUILD_TYPE;
  const buildType = hasBuildType ? [] : ['-DCMAKE_BUILD_TYPE=Release'];
  // The generator makes no difference to the compile commands, and the folders are not the user's to choose.
  const own = args.filter((word, i) => !/^-[GBS]/.test(word) && !/^-[GBS]$/.test(args[i - 1]));
  return [...inherited, ...compilers, ...buildType, ...own, '-DCMAKE_EXPORT_COMPILE_COMMANDS=ON'];
}

/** What a `file(GLOB)` may have seen: the sources and folders beside each compiled file, and further up. */
function globbedNames(source: string, folder: string): string[] {
  const database = join(folder, DATABASE_NAME);
  const homes = new Set([source]);
  for (const { file } of existsSync(database) ? readEntries(database) : []) {
    for (let home = dirname(file); pathWithin(source, home); home = dirname(home)) homes.add(home);
  }
  return [...homes]
    .filter((home) => existsSync(home) && !/(^|\/)\./.test(pathWithin(source, home) ?? ''))
    .flatMap((home) =>
      readdirSync(home, { withFileTypes: true })
        .filter((entry) => !entry.name.startsWith('.') && (entry.isDirectory() || languageOf(entry.name)))
        .map(({ name }) => join(home, name)),
    )
    .sort();
}

/**
 * Starts from nothing when the settings have changed, since CMake's cache would keep the old ones.
 * Runs again when files come or go, which CMake does not notice by itself.
 */
async function configure(source: string, folder: string, args: string[], { signal }: CompileOptions): Promise<void> {
  const stampFile = join(folder, 'optlens-settings');
  const ofSettings = digestOf(
    source,
    folder,
    args,
    ENVIRONMENT.map((name) => process.env[name]),
  );
  const stamp = (): string => ofSettings + digestOf(globbedNames(source, folder));
  const earlier = existsSync(stampFile) ? readFileSync(stampFile, 'utf8') : '';
  if (!earlier.startsWith(ofSettings)) remove(folder);
  else if (earlier === stamp()) return;
  mkdirSync(folder, { recursive: true });
  await runTool(
    ['cmake', '--no-warn-unused-cli', '-S', source, '-B', folder, ...args],
    `CMake could not configure ${source}.`,
    {
      ...INSTALL,
      signal,
    },
  );
  writeFileSync(stampFile, stamp());
}

async function build(folder: string, targets: string[], { jobs, signal }: CompileOptions): Promise<void> {
  const command = ['cmake', '--build', folder, ...(jobs ? ['--parallel', String(jobs)] : []), '--target', ...targets];
  const { status, stdout, stderr } = await runProgram(command, { ...INSTALL, signal });
  if (status !== 0)
    throw new ToolError('CMake could not bring the project and its generated sources up to date.', stdout + stderr);
}

/** CMake gives Ninja a target for all that must exist before each target's objects can be compiled. */
async function generateWithNinja(folder: string, options: CompileOptions): Promise<void> {
  await build(folder, ['build.ninja'], options);
  const rules = readFileSync(join(folder, 'build.ninja'), 'utf8');
  const targets = rules.match(/(?<=^build )cmake_object_order_depends_target_[^:\s]+/gm) ?? [];
  if (targets.length > 0) await build(folder, targets, options);
}

/** Make has no such targets, so a project with rules of its own is built in full. */
async function generateWithMake(folder: string, options: CompileOptions): Promise<void> {
  await build(folder, ['cmake_check_build_system'], options);
  if (existsSync(join(folder, 'CMakeFiles/CMakeRuleHashes.txt'))) await build(folder, ['all'], options);
}
