import { isMachO } from './mach-o-commands.ts';

export type BinaryKind = 'elf' | 'mach-o' | 'archive' | 'bitcode' | 'foreign';

/** What kind of compiled code a file holds, by its first bytes. `foreign` is code for Windows or WebAssembly. */
export function binaryKindOf(head: Buffer): BinaryKind | null {
  const start = head.toString('latin1', 0, 8);
  if (start.startsWith('\x7fELF')) return 'elf';
  if (isMachO(head)) return 'mach-o';
  if (start === '!<arch>\n' || start === '!<thin>\n') return 'archive';
  if (start.startsWith('BC\xc0\xde') || start.startsWith('\xde\xc0\x17\x0b')) return 'bitcode';
  return ['MZ\x90\0', 'MZx\0', '\0asm', '\x64\x86', '\x64\xaa'].some((magic) => start.startsWith(magic))
    ? 'foreign'
    : null;
}
