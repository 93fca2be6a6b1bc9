// What a name in rustc's statistics says, by itself, about where its item is defined.

import { itemStart, parseRustName, STANDARD_CRATES } from '../symbols/rust-name.ts';
import { mayBeParameter } from './name-match.ts';

export interface Origin {
  /** Null where the first segment could be a dependency as well as a module of the compiled crate. */
  crate: string | null;
  /** Starts with the crate, if that is known. */
  module: string[];
  isLocal: boolean;
  /** The name as the defining crate would print it, as far as can be told. */
  localName: string;
}

export interface KnownCrates {
  names: ReadonlySet<string>;
  /** Whether every other first segment must be a module. */
  isComplete: boolean;
}

/** `compiledCrate` is the crate whose statistics hold the name. rustc prints no prefix for that crate's own items. */
export function originOf(name: string, compiledCrate: string, known: KnownCrates): Origin {
  const { self, trait, implModule, path } = parseRustName(name);
  let type = self;
  while (type && type.path.length === 0 && type.args.length > 0) [type] = type.args;
  // rustc spells out the module of an impl unless it is that of the type or of the trait. By the orphan rule, the
  // impl is in whichever of their crates depends on the other.
  const isParameter = type !== null && mayBeParameter(type) && /^[A-Z]\d?$|^$/.test(type.path[0] ?? '');
  const isPrimitive = type !== null && type.path.length === 1 && /^[a-z]/.test(type.path[0]);
  const homes = self ? [isParameter || isPrimitive ? [] : (type?.path ?? []), trait?.path ?? []] : [path];
  const modules = homes.filter((home) => home.length > 0).map((home) => home.slice(0, itemStart(home)));
  const distance = ([root]: string[]): number => (STANDARD_CRATES.has(root) ? 2 : known.names.has(root) ? 1 : 0);
  const [module = []] = implModule.length > 0 ? [implModule] : modules.sort((a, b) => distance(a) - distance(b));

  const localName = name.replace(/(?<![\w:])(core|alloc)::/g, 'std::');
  const [root] = module;
  if (distance(module) > 0) {
    const withoutPrefix = localName.replace(/(?<![\w:])(\w+)::/g, (prefix, crate) => (crate === root ? '' : prefix));
    return { crate: root, module, isLocal: false, localName: STANDARD_CRATES.has(root) ? localName : withoutPrefix };
  }
  if (root !== undefined && !known.isComplete) return { crate: null, module, isLocal: true, localName };
  return { crate: compiledCrate, module: [compiledCrate, ...module], isLocal: true, localName };
}
