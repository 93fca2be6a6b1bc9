import type { Demangle } from '../../model/build.ts';
import { LOCAL, stableName } from '../findings/symbol-path.ts';

const RUST_SYMBOL = /^_?_R|17h[\da-f]{16}E/;

/** A function's stable name, with its parameters where those tell C++ overloads apart and no template varies them. */
export function scopeName(symbol: string, demangle: Demangle): string {
  const name = stableName(symbol);
  if (!/^_?_Z/.test(symbol) || RUST_SYMBOL.test(symbol) || name.includes(LOCAL)) return name;
  const readable = demangle(symbol.replace(/\..*/, '')).replace(/\(anonymous namespace\)::|operator(\(\)|<+)/g, '');
  return name + (/^[^<(]*(\(.*)/.exec(readable)?.[1] ?? '');
}

/**
 * The name by which calls in `file` know a function. When rustc inlines a function itself, only the last part of
 * its path is recorded, unless it is the standard library's.
 */
export function calleeName(name: string, file: string): string {
  const path = name.replace(/(?<=.)\(.*/, '');
  return file.endsWith('.rs') && !/^(core|alloc|std)::/.test(path) ? path.replace(/<.*/, '').replace(/.*::/, '') : path;
}

/** The same for one instantiation in any build: without Rust's hashes, and the numbers of clones and lambdas. */
export function symbolKey(symbol: string, demangle: Demangle): string {
  const name = symbol.replace(/\.(llvm\.|__uniq\.)?\d+/g, '');
  return RUST_SYMBOL.test(name) || name.includes('$_') ? demangle(name).replace(/(?<=\$_)\d+/g, '') : name;
}
