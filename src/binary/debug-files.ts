// Finds the DWARF that is kept outside a binary. A file is taken only if it belongs to this very build.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { membersOf } from '../formats/binary/archive.ts';
import { ElfFile } from '../formats/binary/elf.ts';
import { MachOFile } from '../formats/binary/mach-o.ts';
import { BinaryError, type ObjectFile, stringAt } from '../formats/binary/object-file.ts';
import { packagedUnits } from '../formats/dwarf/package-index.ts';
import { DebugInfo, type DebugSections, debugSections, type Unit } from '../formats/dwarf/units.ts';
import { memo } from '../model/memo.ts';
import { findProgram, versionedPrograms } from '../system/find-tool.ts';
import { ancestors, realFile } from '../system/paths.ts';
import { runProgram } from '../system/process.ts';
import { kindOf, readerOf } from './open-files.ts';

const SYSTEM_DEBUG_FOLDER = '/usr/lib/debug';

export interface DebugFile {
  path: string;
  file: ObjectFile;
}

export function openElf(path: string): ElfFile | null {
  return realFile(path) && kindOf(readerOf(path)) === 'elf' ? new ElfFile(readerOf(path)) : null;
}

export const byBuildId = (id: string): string =>
  join(SYSTEM_DEBUG_FOLDER, '.build-id', id.slice(0, 2), `${id.slice(2)}.debug`);

/** The file that has the object's DWARF, which may be the object itself. dsymutil can write in the folder that `scratch` makes. */
export async function debugFileOf(path: string, file: ObjectFile, scratch: () => string): Promise<DebugFile> {
  if (!file.isLinked || file.hasDwarf) return { path, file };
  return (
    (file instanceof MachOFile ? await bundleOf(path, file, scratch) : separateFileOf(path, file)) ?? { path, file }
  );
}

/** The places are those in which GDB looks. */
function separateFileOf(path: string, file: ObjectFile): DebugFile | null {
  const link = file.section('.gnu_debuglink');
  const folder = dirname(path);
  const name = link ? basename(stringAt(link, 0)) : `${basename(path)}.debug`;
  const places = [folder, join(folder, '.debug'), join(SYSTEM_DEBUG_FOLDER, folder)].map((place) => join(place, name));
  for (const candidate of [...places, ...(file.buildId ? [byBuildId(file.buildId)] : [])]) {
    const debug = openElf(candidate);
    if (!debug?.hasDwarf) continue;
    if (file.buildId ? debug.buildId === file.buildId : link && checksumOf(candidate).equals(link.subarray(-4)))
      return { path: candidate, file: debug };
    throw new BinaryError(`does not match its debug file ${candidate}, which is from another build. Build both again.`);
  }
  if (link) throw new BinaryError(`keeps its line tables in ${name}, which is missing. Put that file beside it.`);
  return null;
}

/** gzip ends with the CRC-32 that a debug link holds. Node 20 has no other way to it. */
const checksumOf = (path: string): Buffer => gzipSync(readFileSync(path), { level: 0 }).subarray(-8, -4);

/** A bundle's dSYM is named after the bundle, such as App.app.dSYM. Without one, the objects still have the DWARF. */
async function bundleOf(path: string, file: MachOFile, scratch: () => string): Promise<DebugFile | null> {
  const matching = (candidate: string): DebugFile[] => {
    if (!realFile(candidate) || kindOf(readerOf(candidate)) !== 'mach-o') return [];
    const debug = new MachOFile(readerOf(candidate), 0, file.architecture);
    return debug.buildId === file.buildId ? [{ path: candidate, file: debug }] : [];
  };
  const candidates = ancestors(path).flatMap((owner) => filesIn(`${owner}.dSYM/Contents/Resources/DWARF`));
  const [bundled] = candidates.flatMap(matching);
  if (bundled) return bundled;
  const dsymutil = file.hasDebugMap && (versionedPrograms('dsymutil')[0] ?? findProgram('dsymutil'));
  if (dsymutil) await runProgram([dsymutil, '--flat', '-o', join(scratch(), 'dwarf'), path]);
  const [made] = dsymutil ? matching(join(scratch(), 'dwarf')) : [];
  if (made?.file.hasDwarf) return made;
  if (candidates.length > 0)
    throw new BinaryError('does not match its dSYM, which is from another build. Run dsymutil on it again.');
  return null;
}

function filesIn(folder: string): string[] {
  return existsSync(`${folder}/.`) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

export function debugInfoOf({ path, file }: DebugFile): DebugInfo {
  const sectionsOf = (holder: ObjectFile): DebugSections => debugSections((name) => holder.debugSection(name));
  const link = file.section('.gnu_debugaltlink');
  if (!link) return new DebugInfo(sectionsOf(file));
  const [name, id] = [stringAt(link, 0), link.toString('hex', link.indexOf(0) + 1)];
  const supplement = [resolve(dirname(path), name), byBuildId(id)].map(openElf).find((found) => found?.buildId === id);
  if (!supplement)
    throw new BinaryError(`shares its debug information through ${name}, which is missing. Install that file.`);
  return new DebugInfo(sectionsOf(file), new DebugInfo(sectionsOf(supplement)));
}

const splitSectionsOf = (file: ObjectFile): DebugSections => debugSections((name) => file.debugSection(`${name}.dwo`));

/** Gives the split unit of a skeleton in the binary at `path`, from its `.dwp` package or its `.dwo` file. */
export function splitUnitFinder(path: string): (skeleton: Unit) => Unit {
  const packaged = memo((packagePath: string) => {
    const file = openElf(packagePath);
    const index = file?.debugSection('cu_index');
    return file && index ? packagedUnits(index, splitSectionsOf(file)) : null;
  });
  const members = memo((archive: string) => {
    const listed = kindOf(readerOf(archive)) === 'archive' ? membersOf(readerOf(archive)) : [];
    return new Map(listed.map(({ name, readAt }) => [name, readAt]));
  });
  function* candidates({ splitId, splitName, directory }: Unit): Generator<DebugSections | undefined> {
    yield packaged(`${path}.dwp`)?.get(splitId);
    const starts = [resolve(directory), ...ancestors(dirname(path)).map((folder) => resolve(folder, directory))];
    const places = [...starts.map((start) => resolve(start, splitName)), join(dirname(path), basename(splitName))];
    for (const place of new Set(places)) {
      const file = openElf(place);
      if (file) yield splitSectionsOf(file);
    }
    // rustc keeps a library's .dwo files in its archive.
    const member = members(path).get(basename(splitName));
    if (member) yield splitSectionsOf(new ElfFile(member));
  }
  return (skeleton) => {
    for (const sections of candidates(skeleton)) {
      const unit =
        sections && new DebugInfo(sections, null, skeleton).units.find(({ splitId }) => splitId === skeleton.splitId);
      if (unit) return unit;
    }
    throw new BinaryError(
      `keeps part of its debug information in ${skeleton.splitName}, which is missing or from another build. Put that file or ${basename(path)}.dwp beside it.`,
    );
  };
}
