// Groups compiled functions by the definition that they are instances of.

import type { RemarkSet } from '../../model/build.ts';
import type { GenericInstance, GenericItem } from '../../model/generics.ts';
import { type LocationId, NO_LOCATION } from '../../model/ids.ts';
import { memo } from '../../model/memo.ts';
import { append } from '../../model/multimap.ts';
import { isMangled } from '../demangle.ts';
import { sourceAt } from '../describe.ts';
import { parseCppName } from './cpp-name.ts';
import type { CompiledFunction } from './functions.ts';
import { itemStart, outline, parseRustName, type RustName } from './rust-name.ts';
import { readV0Symbol } from './v0-symbol.ts';

export interface Definition {
  mangling: 'v0' | 'legacy' | 'unmangled-rust' | 'c++';
  name: string;
  /** Starts with the crate. */
  module: string[];
  generic: boolean;
  location: LocationId;
  instances: GenericInstance[];
  /** The instances by their instantiating crate, or else their defining one, mangled. Only for v0 symbols. */
  byCrate: Map<string, GenericInstance[]>;
  /** One entry for each set of type arguments. */
  distinct: Set<string>;
  /** Whether it is a trait's default method or lies in one, rather than in an impl. */
  isInTrait: boolean;
}

const LEGACY_RUST = /^_ZN.*17h[\da-f]{16}E/;

export const demangleV0Path = ({ demangle }: RemarkSet, path: string): string => demangle(`_R${path}`);

export const kindOf = (name: string): GenericItem['kind'] => {
  if (/^(core|std)::ptr::(drop_in_place|drop_glue)$/.test(name)) return 'drop-glue';
  if (/\{shim[^}]*\}$|\.shim\}\}$|::Fn(Once|Mut)?::call(_once|_mut)?$/.test(name)) return 'shim';
  return /\{closure[^}]*\}+$|\{lambda[^}]*\}::operator\(\)$/.test(name) ? 'closure' : 'function';
};

/** Up to four instances, spread over the list. A trait's default method is named by the trait, as rustc does. */
export function sampleNames(set: RemarkSet, definition: Definition, instances: readonly GenericInstance[]): RustName[] {
  const step = Math.ceil(instances.length / 4);
  const names: RustName[] = [];
  for (let i = 0; i < instances.length; i += step) {
    const name = parseRustName(set.demangle(instances[i].symbol));
    const inTrait = definition.isInTrait ? name.trait : null;
    names.push(inTrait ? { ...name, self: { ...inTrait, args: [] }, trait: null } : name);
  }
  return names;
}

/** The name of a v0 definition that has no row in rustc's statistics. */
export function nameFromInstances(set: RemarkSet, definition: Definition): string {
  if (definition.mangling !== 'v0' || !definition.name.includes('{I')) return definition.name;
  const [{ self, trait, path }, ...others] = sampleNames(set, definition, definition.instances);
  if (!self) return definition.name;
  const type = others.every((other) => other.self && outline(other.self) === outline(self)) ? outline(self) : '_';
  const owner = trait ? `<${type} as ${outline(trait)}>` : self.head === 'path' ? type : `<${type}>`;
  return [owner, ...path].join('::');
}

type Description = Pick<Definition, 'mangling' | 'name' | 'module' | 'generic' | 'isInTrait'>;

function describeV0(set: RemarkSet, path: string, generic: boolean): Description {
  const name = demangleV0Path(set, path);
  const segments = name.split('::');
  const impl = segments.findIndex((segment) => segment.startsWith('{I'));
  const module = segments.slice(0, Math.max(1, impl < 0 ? itemStart(segments) : impl));
  return { mangling: 'v0', name, module, generic, isInTrait: impl < 0 };
}

function describeLegacy(name: string): Description {
  const { self, trait, implModule, path } = parseRustName(name);
  const home = [self?.path, trait?.path].find((candidate) => candidate && candidate.length > 1) ?? path;
  const module = implModule.length > 0 ? implModule : home.slice(0, itemStart(home));
  return { mangling: 'legacy', name, module, generic: /\w</.test(name), isInTrait: false };
}

export function groupByDefinition(
  set: RemarkSet,
  functions: readonly CompiledFunction[],
): { definitions: Definition[]; remainder: GenericInstance[] } {
  const { pools } = set.remarks;
  const definitions = new Map<string, Definition>();
  const remainder: GenericInstance[] = [];
  const crateName = memo((crate: string) => demangleV0Path(set, crate));

  function add(key: string, { instance, location }: CompiledFunction, describe: () => Description): Definition {
    let definition = definitions.get(key);
    if (!definition) {
      definition = { ...describe(), location, instances: [], byCrate: new Map(), distinct: new Set() };
      definitions.set(key, definition);
    }
    definition.location ||= location;
    definition.instances.push(instance);
    return definition;
  }

  /** Other manglings do not identify a definition, but its name and its line together do. */
  function addByName(compiled: CompiledFunction): Definition {
    const { symbol } = compiled.instance;
    const { location } = compiled;
    const text = set.demangle(symbol);
    const place = `${pools.pathAt(location)}:${pools.lineAt(location)}`;
    if (LEGACY_RUST.test(symbol)) return add(`${place} ${text}`, compiled, () => describeLegacy(text));
    const { path, isTemplate } = parseCppName(text);
    const name = path.join('::');
    return add(`${place} ${isTemplate ? name : text}`, compiled, () => ({
      mangling: sourceAt(set, location)?.language === 'rust' ? 'unmangled-rust' : 'c++',
      name,
      module: path.slice(0, -1),
      generic: isTemplate,
      isInTrait: false,
    }));
  }

  for (const compiled of functions) {
    const { instance, location } = compiled;
    const v0 = readV0Symbol(instance.symbol);
    if (v0) {
      const { byCrate, distinct } = add(v0.definition, compiled, () => describeV0(set, v0.definition, v0.hasArguments));
      instance.crate = v0.instantiatingCrate && crateName(v0.instantiatingCrate);
      append(byCrate, v0.instantiatingCrate ?? v0.definingCrate, instance);
      distinct.add(v0.instance);
    } else if (isMangled(instance.symbol) || (location !== NO_LOCATION && pools.lineAt(location) > 0)) {
      addByName(compiled).distinct.add(instance.symbol);
    } else remainder.push(instance);
  }
  return { definitions: [...definitions.values()], remainder };
}
