import { basename } from 'node:path';
import type { Binary } from '../../model/manifest.ts';
import type { CompiledUnit } from '../capture/unit-cache.ts';
import type { CompiledBinary } from '../project.ts';

/** 64-bit ELF and Mach-O, for x86-64 and AArch64. Crates for other targets are judged by the second compile's assembly. */
const READABLE_TARGET = /^(x86_64h?|aarch64|arm64e)-(?!.*(windows|cygwin|uefi|x32|ilp32))/;

interface Outputs {
  outputs: string[];
  objects: string[];
  isBitcodeOnly: boolean;
}

type BinaryFile = Pick<CompiledBinary, 'kind' | 'path'>;

/** The files that hold a crate's machine code, in the form that is nearest to what runs. */
export function binaryFilesOf({ unit, details }: Pick<CompiledUnit<Outputs>, 'unit' | 'details'>): BinaryFile[] {
  if (!READABLE_TARGET.test(unit.target)) return [];
  if (details.objects.length > 0) return details.objects.map((path) => ({ kind: 'object', path }));
  // A static library also holds the whole standard library, so an rlib is the quicker read.
  const preferred: [Binary['kind'], RegExp][] = [
    ['program', /^[^.]+$|\.elf$/],
    ['shared-library', /\.(so|dylib)$/],
    ...(details.isBitcodeOnly ? [] : [['archive', /\.rlib$/] satisfies [Binary['kind'], RegExp]]),
    ['archive', /\.a$/],
  ];
  return preferred
    .flatMap(([kind, pattern]) =>
      details.outputs.filter((path) => pattern.test(basename(path))).map((path) => ({ kind, path })),
    )
    .slice(0, 1);
}

export const symbolTablesOf = (crates: readonly CompiledUnit<Outputs>[]): string[] =>
  crates.flatMap(({ details }) => details.outputs.filter((path) => path.endsWith('.symbols')));
