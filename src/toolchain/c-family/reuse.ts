import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Compile, filesOf, UnitCache } from '../capture/unit-cache.ts';
import { type CompileCommand, dependencyFileOf } from './invocation.ts';
import { OBJECT_NAME, type Places, type RecordedUnit, type Records, type UnitDetails } from './records.ts';

/** What a compile left in its scratch folder, and what it read. */
export interface Outcome extends Pick<Compile<unknown>, 'unit' | 'inputs'>, Pick<UnitDetails, 'role' | 'dependencies'> {
  flagFiles: string[];
  search: Pick<UnitDetails['search'], 'folders' | 'probed'>;
}

/** Compiles that leave more than an object and a list of headers. */
const WRITES_MORE = /^-f(module-(output|mapper)|deps-)/;

/**
 * Takes over an earlier compile of the same command on the same text, from this work folder or from the base's. That
 * spares the units that a variant does not touch, and those whose generated headers were only written again.
 */
export function reuseCompile(
  records: Records,
  key: string,
  signature: string,
  command: CompileCommand,
  output: string,
  scratch: string,
): Outcome | null {
  if ([...command.flags, ...command.sideFlags].some((flag) => WRITES_MORE.test(flag))) return null;
  const { base } = records.settings;
  const list = dependencyFileOf(command);
  const caches = [records.units, ...(base ? [new UnitCache<UnitDetails>(join(base, 'units'))] : [])];
  // A command that is replayed here may have been recorded there as the build ran it.
  const keys = [...new Set([key, records.keyOf(resolve(command.directory, command.output))])];
  for (const [cache, earlier] of caches.flatMap((cache) => keys.map((each) => [cache, cache.get(each)] as const))) {
    if (earlier?.details?.signature !== signature || earlier.details.role === 'header' || !cache.isWhole(earlier))
      continue;
    const outcome = relocated(records, earlier);
    if (!outcome || (list && outcome.dependencies === null)) continue;
    for (const name of [...filesOf(earlier.unit), OBJECT_NAME])
      copyFileSync(join(earlier.folder, name), join(scratch, name));
    writeFileSync(output, readFileSync(join(scratch, OBJECT_NAME)));
    if (list) writeFileSync(resolve(command.directory, list), outcome.dependencies ?? '');
    return outcome;
  }
  return null;
}

/** The earlier compile with the paths of this build, or null if any file that it depends on differs here. */
function relocated(records: Records, { unit, inputs, details }: RecordedUnit): Outcome | null {
  const move = (text: string): string => moved(text, details.places, records.settings);
  const isSame = ([path, digest]: [string, string]): boolean => records.survey.content(move(path)).digest === digest;
  // An input without a stamp changed during the compile, so its digest may be of another text.
  if (Object.values(inputs).includes(null) || !Object.entries(details.contents).every(isSame)) return null;
  const paths = Object.keys(inputs).map(move);
  const search = { folders: details.search.folders.map(move), probed: details.search.probed };
  if (records.candidatesOf(search, paths).found !== details.search.found) return null;
  const inWork = (text: string): string => text.replaceAll(details.places.work, () => records.settings.work);
  return {
    unit: { ...unit, directory: inWork(unit.directory), flags: unit.flags.map(inWork) },
    inputs: paths,
    role: details.role,
    flagFiles: Object.keys(details.contents)
      .filter((path) => !(path in inputs))
      .map(move),
    search,
    dependencies: details.dependencies && move(details.dependencies),
  };
}

function moved(text: string, from: Places, to: Places): string {
  const inWork = text.replaceAll(from.work, () => to.work);
  if (from.copy) return inWork.replaceAll(from.copy, () => to.copy ?? '');
  return to.copy && existsSync(to.copy + inWork) ? to.copy + inWork : inWork;
}
