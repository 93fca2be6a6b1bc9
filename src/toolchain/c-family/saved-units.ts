import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Capture } from '../../model/manifest.ts';
import type { Waiting } from '../../system/lock.ts';
import { realFile } from '../../system/paths.ts';
import { captureProject, WORK_FOLDER_NAME } from '../capture/capture-project.ts';
import { remove } from '../capture/unit-cache.ts';
import { outsideCopy } from '../private-copy/private-copy.ts';
import type { Compiled, CompileOptions } from '../project.ts';
import { sourceOf } from './compile-unit.ts';
import type { CompileCommand } from './invocation.ts';
import { readReaders } from './readers.ts';
import { RecordedBuild } from './recorded-build.ts';
import { withoutPrecompiledHeader } from './recording-flags.ts';
import { type RecordedUnit, Records } from './records.ts';
import { shippedCode } from './shipped-code.ts';

const MODULE_LINE = /^\s*(export\s+)?(module|import)\b[^(=\n]*;/m;

/** The command for the user's own files, or null if only its build can run it. */
function onSavedFiles({ unit, details }: RecordedUnit, generated: ReadonlySet<string>): CompileCommand | null {
  const { command, contents, places } = details;
  const original = (text: string): string => outsideCopy(text, places.copy);
  const flags = withoutPrecompiledHeader(command.flags).filter((flag) => !flag.startsWith('-fmodule-mapper='));
  const saved = {
    ...command,
    directory: original(command.directory),
    file: original(command.file),
    flags: flags.map(original),
  };
  const isLinkedWithLto = unit.shipped.lto !== 'none' && !command.withoutLto;
  if (isLinkedWithLto || !existsSync(saved.directory) || !existsSync(sourceOf(saved))) return null;
  if (Object.keys(contents).some((path) => generated.has(original(path)))) return null;
  return MODULE_LINE.test(readFileSync(sourceOf(saved), 'latin1')) ? null : saved;
}

/**
 * Captures into `output` the objects of the units that read `files`, compiled from the user's own files by the commands
 * of `capture`. Null if their code could differ from that of a whole build.
 */
export async function captureSavedUnits(
  { folder, manifest }: Capture,
  files: readonly string[],
  output: string,
  running: Waiting & Pick<CompileOptions, 'jobs' | 'progress'>,
): Promise<Capture | null> {
  const { request, buildFiles, sources, sourceRoots, project } = manifest;
  const readers = project === 'cargo' ? null : readReaders(join(folder, WORK_FOLDER_NAME));
  const paths = files.map((file) => realFile(file) ?? '');
  if (!request || !readers || readers.settings.work !== join(folder, WORK_FOLDER_NAME) || paths.length === 0)
    return null;
  if (paths.some((path) => !Object.hasOwn(readers.byFile, path) || buildFiles.some((each) => each.path === path)))
    return null;

  const { settings, keys, byFile } = readers;
  const whole = new Records(settings);
  const generated = new Set(sources.filter((source) => source.generated).map(({ path }) => path));
  const commands = [...new Set(paths.flatMap((path) => byFile[path]))].map((position) => {
    const unit = whole.units.get(keys[position]);
    return unit && onSavedFiles(unit, generated);
  });
  if (!commands.every((command) => command !== null)) return null;

  let readsCopy = false;
  const compile = async (work: string): Promise<Compiled> => {
    const { recording, external, trees, addedFlags } = settings;
    const options = { ...running, recording, external, args: [], variant: { flags: addedFlags } };
    const build = new RecordedBuild(work, { root: sourceRoots[0], external, trees }, options);
    cpSync(whole.folder('compilers'), build.records.folder('compilers'), { recursive: true });
    remove(build.records.folder('objects'));
    const units = await build.compile(commands);
    // A unity source or a precompiled header names the files in the private copy, which are not the saved ones.
    readsCopy = units.some(({ inputs }) =>
      Object.keys(inputs).some((path) => outsideCopy(path, settings.copy) !== path),
    );
    return shippedCode(build, { units: [...new Set(units)], links: [], root: sourceRoots[0], howToOptimize: '' });
  };
  const capture = await captureProject(
    { kind: project, captureFolder: output, compile },
    request,
    output,
    running,
    async (done) => done,
  );
  return readsCopy ? null : capture;
}
