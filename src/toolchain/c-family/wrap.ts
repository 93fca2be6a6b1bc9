import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { join as joinCommand } from 'shlex';
import { memo } from '../../model/memo.ts';
import { UserError } from '../../model/user-error.ts';
import { pathWithin, realFile } from '../../system/paths.ts';
import { runProgram, ToolError } from '../../system/process.ts';
import { WORK_FOLDER_NAME } from '../capture/capture-project.ts';
import { readRecord, writeRecord } from '../capture/json-record.ts';
import { alsoLooked } from '../capture/surroundings.ts';
import { inputStamp, outputStamp } from '../capture/unit-cache.ts';
import { someOf } from '../notes.ts';
import type { Compiled, CompileOptions, Project } from '../project.ts';
import { sourceOf } from './compile-unit.ts';
import { chosenCompiler } from './compiler.ts';
import { sourceRoot } from './database.ts';
import { FileSurvey } from './header-search.ts';
import { addSoname, LINK_RECORD, LINKER_OUTPUT, withoutLinkerOptions } from './link.ts';
import { withChosenCompiler } from './other-compiler.ts';
import { lookedAtBy, recipeFiles, recipeState } from './recipe.ts';
import { isIntact, RECORDER_NAME, RecordedBuild, readLinks, readUnits } from './recorded-build.ts';
import type { RecordedLink, RecordedUnit, Records } from './records.ts';
import { replay } from './replay.ts';
import { throughShims } from './shims.ts';
import { linkedUnits, shippedCode } from './shipped-code.ts';

const HOW_TO_RECORD = 'Clean the build first. If it names its compiler by a path, pass that as CC or CXX.';
const HOW_TO_OPTIMIZE = 'Give your build -O2 or -O3.';

/** Whatever `command` compiles and links when it runs in `directory`. */
export function wrappedProject(command: readonly string[], directory: string, options: CompileOptions): Project {
  let hasRun = false;
  return {
    kind: 'wrap',
    captureFolder: join(directory, '.optlens'),
    compile(work) {
      if (options.variant) return replayWrapped(directory, work, options);
      // It is the user's command, and may do more than build.
      if (hasRun)
        throw new UserError(`a source file changed while \`${joinCommand([...command])}\` ran. Run this again.`);
      hasRun = true;
      return runWrapped(command, directory, work, options);
    },
  };
}

async function runWrapped(
  command: readonly string[],
  directory: string,
  work: string,
  options: CompileOptions,
): Promise<Compiled> {
  const shown = `\`${joinCommand([...command])}\``;
  const build = new RecordedBuild(work, { root: directory, isPrivate: false, external: options.external }, options);
  const stateFile = join(work, 'recipe.json');
  const recipe = (): string[] =>
    recipeFiles(command, directory, [...new Set(readUnits(work).map(({ details }) => details.command.directory))]);
  await build.removeOutdated(readRecord(stateFile) !== recipeState(command, recipe()));
  // That can remove the records of compiles, and with them the folders in which makefiles are looked for.
  writeRecord(stateFile, recipeState(command, recipe()));
  const recorder = join(build.installRecorder(), RECORDER_NAME);
  const started = statSync(recorder).mtimeMs;
  const { line, env } = throughShims(command, recorder);
  const { status, stdout, stderr } = await runProgram(line, {
    cwd: directory,
    env,
    stdio: options.showCargoOutput ? ['inherit', 2, 2] : ['ignore', 'pipe', 'pipe'],
    ifMissing: 'Name a build command, such as make.',
    signal: options.signal,
  });
  // The command may have written makefiles, or compiled in new folders.
  const files = recipe();
  writeRecord(stateFile, recipeState(command, files));
  if (status !== 0) throw new ToolError(`${shown} failed.`, stdout + stderr);

  const { units, links } = currentRecords(build.records, started);
  if (!units.some(({ details }) => details.role === 'unit')) {
    throw new UserError(
      build.failures()[0]?.message ?? `${shown} compiled no C or C++ file that optlens could see. ${HOW_TO_RECORD}`,
    );
  }
  const root = sourceRoot(
    directory,
    units.map(({ details }) => details.command),
  );
  const compiled = await shippedCode(build, { units, links, root, howToOptimize: HOW_TO_OPTIMIZE });
  const unseen = unrecordedObjects(units, links, root);
  const warnings = [...compiled.warnings, ...new Set(build.failures().map(({ message }) => message))];
  if (unseen.length > 0) {
    warnings.push(`${someOf(unseen)}: compiled without optlens, and so not in this capture. ${HOW_TO_RECORD}`);
  }
  const looked = alsoLooked(
    compiled.looked,
    lookedAtBy(
      command,
      files,
      units.map(({ details }) => sourceOf(details.command)),
    ),
  );
  return { ...compiled, warnings, buildFiles: [...(compiled.buildFiles ?? []), ...files], looked };
}

/** The names of the project's objects that were linked, but that a compiler made unseen. */
function unrecordedObjects(units: RecordedUnit[], links: RecordedLink[], root: string): string[] {
  const recorded = new Set(units.map(({ details }) => basename(details.output)));
  // An assembler leaves no such mark.
  const isCompiled = memo((path: string): boolean => {
    const bytes = pathWithin(root, path) !== null && existsSync(path) ? readFileSync(path) : null;
    return ['GCC: (', 'clang version'].some((mark) => bytes?.includes(mark));
  });
  return links
    .flatMap(({ inputs, members }) => [...members, ...Object.keys(inputs).map((path) => [path, path])])
    .filter(([file, name]) => name.endsWith('.o') && !recorded.has(basename(name)) && isCompiled(file))
    .map(([, name]) => basename(name));
}

/** What this run made, and what earlier ones made and the build has kept. */
function currentRecords(records: Records, started: number): { units: RecordedUnit[]; links: RecordedLink[] } {
  const isNew = (folder: string): boolean => statSync(folder).mtimeMs >= started;
  const links = readLinks(records.settings.work).flatMap((link) => {
    const folder = join(records.folder('links'), records.keyOf(link.output));
    if (!isNew(folder)) return isIntact(link) ? link : [];
    // Later steps may have stripped it.
    const finished = { ...link, outputStamp: outputStamp(link.output) };
    if (!isIntact(link) && existsSync(link.output)) writeRecord(join(folder, LINK_RECORD), finished);
    return link;
  });
  // A script that tries out the compiler removes its test programs.
  const known = readUnits(records.settings.work).filter(
    ({ details }) => !details.command.withoutLto && existsSync(sourceOf(details.command)),
  );
  const linked = new Set(links.flatMap(linkedUnits(known)));
  const isCurrent = (unit: RecordedUnit): boolean =>
    isNew(unit.folder) ||
    (!unit.details.output.startsWith(`${records.settings.work}/`) && isIntact(unit.details)) ||
    (linked.has(unit) && (isIntact(unit.details) || !existsSync(unit.details.output)));
  const units = known.filter(isCurrent);
  // A build may write a header again, unchanged, after a compile has read it.
  for (const { inputs, details } of units) {
    for (const path of Object.keys(inputs)) {
      const stamp = inputStamp(path);
      if (
        inputs[path] !== stamp &&
        inputs[path] !== null &&
        new FileSurvey().content(path).digest === details.contents[path]
      )
        inputs[path] = stamp;
    }
  }
  return { units, links };
}

/** Builds a variant from the recorded commands, since the user's own command would write to their tree. */
async function replayWrapped(directory: string, work: string, options: CompileOptions): Promise<Compiled> {
  const { variant } = options;
  const base = join(resolve(variant?.base ?? join(directory, '.optlens')), WORK_FOLDER_NAME);
  const recorded = readUnits(base).filter(({ details }) => details.role !== 'header' && !details.command.withoutLto);
  if (recorded.length === 0) throw new UserError('the recorded commands are gone. Run `optlens wrap` again.');
  const original = recorded.map(({ details }) => details.command);
  const { commands, differences } = variant?.compilers
    ? await withChosenCompiler(original, options)
    : { commands: original, differences: [] };
  const unitsIn = linkedUnits(recorded);

  async function link(build: RecordedBuild, objects: string[]): Promise<RecordedLink[]> {
    const links: RecordedLink[] = [];
    /** The variant's shared libraries, by the real paths of the user's. */
    const libraries = new Map<string | null, string>();
    const inOrder = ['shared-library', 'program'].flatMap((wanted) =>
      readLinks(base).filter(({ kind }) => kind === wanted),
    );
    for (const { command, ...made } of inOrder) {
      const held = unitsIn({ command, ...made });
      if (held.length === 0) continue;
      const [program] = (variant?.compilers &&
        chosenCompiler(held.some(({ unit }) => unit.language === 'c++') ? 'c++' : 'c', variant)) || [command.program];
      const replaced = new Map(held.map((unit) => [unit.details.output, objects[recorded.indexOf(unit)]]));
      const named = new Set(command.args.map((word) => resolve(command.directory, word)));
      // With the new objects first, no member of the same name is taken from an archive.
      const members = [...replaced].filter(([old]) => !named.has(old)).map(([, object]) => object);
      const rest = command.args
        .filter((word) => !/^-Wl,--(no-)?whole-archive$/.test(word))
        .map((word) => {
          const path = resolve(command.directory, word);
          return replaced.get(path) ?? libraries.get(realFile(path)) ?? word;
        });
      // A run path of the user's would otherwise lead to their own libraries.
      const runPaths = [...libraries.values()].flatMap((path) => ['-Xlinker', '-rpath', '-Xlinker', dirname(path)]);
      const args = withoutLinkerOptions([...runPaths, ...members, ...rest], LINKER_OUTPUT);
      const linked = await build.link({ ...command, program, args });
      links.push(linked);
      if (linked.kind !== 'shared-library') continue;
      addSoname(linked.output, args);
      libraries.set(realFile(made.output) ?? made.output, linked.output);
    }
    return links;
  }
  const root = sourceRoot(directory, original);
  const compiled = await replay(
    { commands, link, root, external: options.external, howToOptimize: HOW_TO_OPTIMIZE },
    work,
    options,
  );
  return { ...compiled, differences: [...compiled.differences, ...differences] };
}
