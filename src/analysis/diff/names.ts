import type { Demangle } from '../../model/build.ts';
import { LOCAL } from '../symbols/local.ts';
import { qualifiedName } from '../symbols/plain-name.ts';
import { plainParameters } from '../symbols/readable-name.ts';

const RUST_SYMBOL = /^_?_R|17h[\da-f]{16}E/;

/** A function's plain name, with its parameters where those tell C++ overloads apart and no template varies them. */
export function scopeName(symbol: string, demangle: Demangle): string {
  const name = qualifiedName(symbol);
  if (!/^_?_Z/.test(symbol) || RUST_SYMBOL.test(symbol) || name.includes(LOCAL)) return name;
  return name + plainParameters(demangle(symbol.replace(/\..*/, '')).replaceAll('(anonymous namespace)::', ''));
}

/**
 * The name by which calls in `file` know a function. When rustc inlines a function itself, only the last part of
 * its path is recorded, unless it is the standard library's.
 */
export function calleeName(name: string, file: string): string {
  const path = name.replace(/(?<!^|operator)\(.*/, '');
  return file.endsWith('.rs') && !/^(core|alloc|std)::/.test(path) ? path.replace(/<.*/, '').replace(/.*::/, '') : path;
}

/** The same for one instantiation in any build: without Rust's hashes, and the numbers of clones and lambdas. */
export function symbolKey(symbol: string, demangle: Demangle): string {
  const name = symbol.replace(/\.(llvm\.|__uniq\.)?\d+/g, '');
  return RUST_SYMBOL.test(name) || name.includes('$_')
    ? standardName(demangle(name).replace(/(?<=\$_)\d+/g, ''))
    : name;
}

/** One spelling for standard items that libraries move or rename from version to version. */
export const standardName = (name: string): string =>
  name
    .replace(/(?<![\w:])(?:core|alloc|std)::(?:__1::|__cxx11::)?/g, 'std::')
    .replace(/\bdrop_glue\b/g, 'drop_in_place');

export const baseName = (file: string): string => file.slice(file.lastIndexOf('/') + 1);
