import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import pLimit from 'p-limit';
import { join as joinCommand } from 'shlex';
import { UserError } from '../../model/user-error.ts';
import { BUILD_ID } from '../../system/build-id.ts';
import { packagePath } from '../../system/package-root.ts';
import { pathWithin } from '../../system/paths.ts';
import { WORK_FOLDER_NAME } from '../capture/capture-project.ts';
import { readRecord, writeRecord } from '../capture/json-record.ts';
import { digestOf, inputStamp, outputStamp, remove, UnitCache } from '../capture/unit-cache.ts';
import type { PrivateCopy } from '../private-copy/private-copy.ts';
import type { CompileOptions } from '../project.ts';
import { recordCompile, sourceOf } from './compile-unit.ts';
import { SEARCH_VARIABLES } from './header-search.ts';
import type { CompileCommand, LinkCommand } from './invocation.ts';
import { libtoolStandIns } from './libtool.ts';
import { LINK_RECORD, recordLink } from './link.ts';
import type { Failure } from './recorder.ts';
import { type RecordedLink, type RecordedUnit, type RecorderSettings, Records, type UnitDetails } from './records.ts';
import { ASK_RESIDENT } from './resident-recorder.ts';

/** Variables that change what a compiler or linker reads or does. */
export const ENVIRONMENT = [
  ...SEARCH_VARIABLES,
  'SDKROOT',
  'MACOSX_DEPLOYMENT_TARGET',
  'CCC_OVERRIDE_OPTIONS',
  'LIBRARY_PATH',
  'COMPILER_PATH',
  'GCC_EXEC_PREFIX',
  'SOURCE_DATE_EPOCH',
];

export const RECORDER_NAME = 'optlens-record';

/** Most commands that make no code, and all that a configure step tries out, should not wait for Node. */
const recorderScript = (command: string): string => `#!/bin/sh
case "$PWD/ $*" in
  *conftest*|*/CMakeTmp/*|*/CMakeScratch/*|*CompilerId*|*/meson-private/*) exec "$@" ;;
esac
for word do
  case $word in -o*|-c|@*|*.c|*.cc|*.cpp|*.cxx|*.C)
    ${ASK_RESIDENT}
    # Node would read them all before it starts.
    unset NODE_EXTRA_CA_CERTS
    exec ${command} "$@" ;;
  esac
done
exec "$@"
`;

export interface BuildPlace extends Partial<Pick<RecorderSettings, 'isPrivate' | 'trees' | 'external'>> {
  root: string;
  copy?: PrivateCopy;
}

export function readUnits(work: string): RecordedUnit[] {
  const cache = new UnitCache<UnitDetails>(join(work, 'units'));
  const finished = cache.keys().flatMap((key) => (key.startsWith('unfinished') ? [] : (cache.get(key) ?? [])));
  // Those without details are from a release that kept none.
  return finished.filter((unit) => unit.details);
}

export function readLinks(work: string): RecordedLink[] {
  const folder = join(work, 'links');
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap(
    (key) => readRecord<RecordedLink>(join(folder, key, LINK_RECORD)) ?? [],
  );
}

export const isIntact = (made: { output: string; outputStamp: string }): boolean =>
  outputStamp(made.output) === made.outputStamp;

/** One run of a C or C++ build, whether a build system starts its commands or optlens does. */
export class RecordedBuild {
  readonly records: Records;

  constructor(
    work: string,
    { root, copy, isPrivate = true, trees = null, external = true }: BuildPlace,
    readonly options: CompileOptions,
  ) {
    const { recording, variant } = options;
    const addedFlags = variant?.flags ?? [];
    const digest = digestOf(
      BUILD_ID,
      recording.allPasses,
      recording.irLines,
      external,
      addedFlags,
      ENVIRONMENT.map((name) => process.env[name]),
    );
    const base = variant?.base ? join(resolve(variant.base), WORK_FOLDER_NAME) : null;
    this.records = new Records({
      work,
      copy: copy?.folder ?? null,
      root,
      recording,
      isPrivate,
      external,
      addedFlags,
      base,
      trees,
      digest,
    });
    for (const name of ['compilers', 'failures'] as const) remove(this.records.folder(name));
  }

  /** Writes the program that a build system is to put before each command, and returns its folder. */
  installRecorder(): string {
    const folder = this.records.folder('recorder');
    const settings = join(folder, 'settings.json');
    writeRecord(settings, this.records.settings);
    const command = joinCommand([process.execPath, packagePath('dist/node/c-recorder.cjs'), settings]);
    writeFileSync(join(folder, RECORDER_NAME), recorderScript(command), { mode: 0o755 });
    return folder;
  }

  /**
   * Removes each recorded object and binary that is out of date, so that the build makes it again. Build systems go by
   * the times of the headers that were found, and miss older files, new headers, response files and new compilers.
   * With `hasNewFlags`, all are out of date.
   */
  async removeOutdated(hasNewFlags = false): Promise<void> {
    const { records } = this;
    const { isPrivate, work } = records.settings;
    const drop = (made: { output: string; outputStamp: string }): void => {
      if (!isPrivate && !isIntact(made)) return;
      for (const path of [...(isPrivate ? [] : libtoolStandIns(made.output)), made.output]) remove(path);
    };
    const started = records.folder('started');
    for (const name of isPrivate ? readdirSync(started) : []) remove(readFileSync(join(started, name), 'utf8'));
    remove(started);

    const listingsFile = join(work, 'listings.json');
    const listedBefore = readRecord<Record<string, string>>(listingsFile) ?? {};
    const listed: Record<string, string> = {};
    const outdated = new Set<string>();
    for (const unit of readUnits(work)) {
      const { details } = unit;
      const { search } = details;
      for (const folder of search.listed) listed[folder] ??= records.survey.listingDigest(folder);
      const findsTheSame = (): boolean =>
        search.listed.every((folder) => listed[folder] === listedBefore[folder]) ||
        records.candidatesOf(search, Object.keys(unit.inputs)).found === search.found;
      const isFresh =
        !hasNewFlags &&
        records.units.isFresh(unit) &&
        records.units.isUnchanged(details.flagFiles) &&
        (await this.isSameCommand(details)) &&
        findsTheSame();
      if (isFresh && (isIntact(details) || !isPrivate)) continue;
      outdated.add(details.output);
      drop(details);
      // In a private build the record stays, since its inputs may come back as they were.
      if (!isPrivate) remove(unit.folder);
    }
    for (const link of readLinks(work)) {
      const isSame = ([path, stamp]: [string, string]): boolean =>
        !outdated.has(path) && [stamp, 'absent'].includes(inputStamp(path));
      if (
        !hasNewFlags &&
        Object.entries(link.inputs).every(isSame) &&
        link.remarks.every((path) => existsSync(path)) &&
        (await this.isSameCommand(link))
      )
        continue;
      drop(link);
      remove(join(records.folder('links'), records.keyOf(link.output)));
    }
    writeRecord(listingsFile, listed);
  }

  private async isSameCommand({
    command,
    signature,
  }: {
    command: CompileCommand | LinkCommand;
    signature: string;
  }): Promise<boolean> {
    try {
      return (await this.records.signatureOf(command)) === signature;
    } catch (error) {
      // Its compiler is gone.
      if (error instanceof UserError) return false;
      throw error;
    }
  }

  /** What the recorder could not do in this run. */
  failures(): Failure[] {
    const folder = this.records.folder('failures');
    return readdirSync(folder).flatMap((name) => readRecord<Failure>(join(folder, name)) ?? []);
  }

  /** Where the object of a command goes when optlens runs it, named the same in each copy of the sources. */
  private replayOutput(command: CompileCommand): string {
    const key = this.records.keyOf(JSON.stringify({ ...command, responseFiles: [] }));
    return join(this.records.folder('objects'), key, basename(command.output));
  }

  /** Runs those of the commands that are out of date, in parallel, and has them write only to the work folder. */
  async compile(commands: readonly CompileCommand[]): Promise<RecordedUnit[]> {
    const { jobs = availableParallelism(), progress, signal } = this.options;
    // A build may have run since this one began, so what was known of the files is not used.
    const records = new Records({ ...this.records.settings, isPrivate: true });
    const own = commands.map((command) => ({ ...command, sideFlags: [] }));
    const outputs = own.map((command) => this.replayOutput(command));
    const units = new Map<string, RecordedUnit>();
    const stale: { command: CompileCommand; output: string; size: number }[] = [];
    for (const [output, command] of new Map(outputs.map((output, i) => [output, own[i]]))) {
      const unit = records.units.get(records.keyOf(output));
      if (unit && isIntact(unit.details)) units.set(output, unit);
      else stale.push({ command, output, size: Number.parseInt(inputStamp(sourceOf(command)), 10) || 0 });
    }
    const failures: unknown[] = [];
    let done = 0;
    // The largest first, so that no core is left with one of them at the end.
    await pLimit(jobs).map(
      stale.sort((a, b) => b.size - a.size),
      async ({ command, output }) => {
        // After a failure, the compiles under way are finished and kept, and no more are started.
        if (failures.length > 0) return;
        progress?.('Compiling', done, stale.length);
        try {
          units.set(output, await recordCompile(records, command, output, { signal }));
          progress?.('Compiling', ++done, stale.length);
        } catch (error) {
          failures.push(error);
        }
      },
    );
    if (failures.length > 0) throw failures[0];
    return outputs.flatMap((output) => units.get(output) ?? []);
  }

  /** Runs a link if it is out of date, into the work folder. */
  async link(command: LinkCommand): Promise<RecordedLink> {
    const { records } = this;
    const output = join(
      records.folder('objects'),
      records.keyOf(resolve(command.directory, command.output)),
      basename(command.output),
    );
    const earlier = readRecord<RecordedLink>(join(records.folder('links'), records.keyOf(output), LINK_RECORD));
    const isFresh = earlier && isIntact(earlier) && earlier.signature === (await records.signatureOf(command));
    if (isFresh && Object.entries(earlier.inputs).every(([path, stamp]) => inputStamp(path) === stamp)) return earlier;
    this.options.progress?.('Linking');
    mkdirSync(dirname(output), { recursive: true });
    return recordLink(records, command, output, { signal: this.options.signal });
  }

  /** Forgets every other compile and link. */
  keepOnly(units: readonly RecordedUnit[], links: readonly RecordedLink[]): void {
    const { records } = this;
    const outputs = [...units.map(({ details }) => details.output), ...links.map(({ output }) => output)];
    const keys = new Set(outputs.map((output) => records.keyOf(output)));
    for (const key of records.units.keys()) {
      if (keys.has(key)) continue;
      // Without its record, an object must not pass for up to date.
      const output = key.startsWith('unfinished') ? null : records.units.get(key)?.details?.output;
      if (output && records.settings.isPrivate) remove(output);
      records.units.delete(key);
    }
    for (const link of readLinks(records.settings.work))
      if (!keys.has(records.keyOf(link.output)) && records.settings.isPrivate) remove(link.output);
    for (const key of readdirSync(records.folder('links')))
      if (!keys.has(key)) remove(join(records.folder('links'), key));
    const objects = records.folder('objects');
    const used = new Set(outputs.map((output) => pathWithin(objects, output)?.split('/')[0]));
    for (const name of readdirSync(objects)) if (!used.has(name)) remove(join(objects, name));
  }
}
