import { dirname, resolve } from 'node:path';
import { membersOf } from '../formats/binary/archive.ts';
import { ElfFile } from '../formats/binary/elf.ts';
import { binaryKindOf } from '../formats/binary/kinds.ts';
import { MachOFile } from '../formats/binary/mach-o.ts';
import { BinaryError, type ObjectFile, type ReadAt, unsupported } from '../formats/binary/object-file.ts';
import { withFile } from '../system/open-file.ts';
import { realFile } from '../system/paths.ts';

const NEEDS_LINK = 'holds only code for link-time optimization. Name the program that it is linked into.';

/** Opens the file for each read, so that nothing is left to close. An object is read in few, large pieces. */
export const readerOf =
  (path: string): ReadAt =>
  (offset, length) =>
    withFile(path, (readAt) => readAt(offset, length));

export const kindOf = (readAt: ReadAt): ReturnType<typeof binaryKindOf> => binaryKindOf(readAt(0, 8));

/** The file, or an archive's members, in order of address. Those without code are left out. */
export function objectsIn(path: string): ObjectFile[] {
  const whole = readerOf(path);
  if (kindOf(whole) === null) throw new BinaryError('is no ELF or Mach-O file, and no archive.');
  const parts = kindOf(whole) === 'archive' ? membersOf(whole) : [{ name: path, readAt: whole }];
  const objects: ObjectFile[] = [];
  for (const { name, readAt: inside } of parts) {
    const outside = inside ? null : realFile(resolve(dirname(path), name));
    const readAt = inside ?? (outside ? readerOf(outside) : null);
    if (!readAt) throw new BinaryError(`is a thin archive whose member ${name} is missing. Build it again.`);
    const kind = kindOf(readAt);
    if (kind === 'bitcode') throw new BinaryError(NEEDS_LINK);
    if (kind === 'foreign') throw unsupported('for Windows or WebAssembly');
    if (kind !== 'elf' && kind !== 'mach-o') continue;
    const start = objects.at(-1)?.end ?? 0;
    const object = kind === 'elf' ? new ElfFile(readAt, start) : new MachOFile(readAt, start);
    if (object.code.length > 0) objects.push(object);
    else if (object.section('.gnu.lto_.opts')) throw new BinaryError(NEEDS_LINK);
    else if (object.isLinked)
      throw new BinaryError(
        object.hasDwarf
          ? 'holds only debug information. Name the program that it belongs to.'
          : 'has no code sections. Name the file as the linker wrote it.',
      );
  }
  if (
    objects.some(
      ({ architecture, isLinked }) => architecture !== objects[0].architecture || (isLinked && objects.length > 1),
    )
  )
    throw new BinaryError('holds members that cannot be linked together. Name them one by one.');
  return objects;
}
