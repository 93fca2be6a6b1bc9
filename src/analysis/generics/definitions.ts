// Groups compiled functions by the definition that they are instances of.

import type { RemarkSet } from '../../model/build.ts';
import type { GenericInstance, GenericItem } from '../../model/generics.ts';
import { type LocationId, NO_LOCATION } from '../../model/ids.ts';
import { memo } from '../../model/memo.ts';
import { append } from '../../model/multimap.ts';
import { isMangled } from '../demangle.ts';
import { sourceAt } from '../describe.ts';
import { templateSkeleton } from '../symbols/itanium-skeleton.ts';
import { readableScopes } from '../symbols/readable-name.ts';
import { readV0Symbol, type V0Symbol } from '../symbols/rust-definition.ts';
import { itemStart, outline, parseRustName, type RustName } from '../symbols/rust-name.ts';
import { isLegacyRust } from '../symbols/symbol-path.ts';
import type { CompiledFunctions } from './compiled-functions.ts';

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
  /** Whether it is a trait's default method or lies in one, rather than in an impl. */
  isInTrait: boolean;
}

export const demangleV0Path = ({ demangle }: RemarkSet, path: string): string => demangle(`_R${path}`);

export const kindOf = (name: string): GenericItem['kind'] => {
  if (/^(core|std)::ptr::(drop_in_place|drop_glue)$/.test(name)) return 'drop-glue';
  if (/\{shim[^}]*\}$|\.shim\}\}$|::Fn(Once|Mut)?::call(_once|_mut)?$/.test(name)) return 'shim';
  return /\{closure[^}]*\}+$|\{lambda[^}]*\}::operator\(\)$/.test(name) ? 'closure' : 'function';
};

/** Up to four instances, spread over the list. A trait's default method is named by the trait, as rustc does. */
export function* sampleNames(
  set: RemarkSet,
  definition: Definition,
  instances: readonly GenericInstance[],
): Generator<RustName> {
  const step = Math.ceil(instances.length / 4);
  for (let i = 0; i < instances.length; i += step) {
    const name = parseRustName(set.demangle(instances[i].symbol));
    const inTrait = definition.isInTrait ? name.trait : null;
    yield inTrait ? { ...name, self: { ...inTrait, args: [] }, trait: null } : name;
  }
}

/** The name of a v0 definition that has no row in rustc's statistics. */
export function nameFromInstances(set: RemarkSet, definition: Definition): string {
  if (definition.mangling !== 'v0' || !definition.name.includes('{I')) return definition.name;
  const samples = sampleNames(
    set,
    definition,
    definition.instances.filter(({ symbol }) => !isLegacyRust(symbol)),
  );
  const { self, trait, path }: RustName = samples.next().value;
  if (!self) return definition.name;
  // Only a trait can be implemented for several types at once.
  const others = trait ? [...samples] : [];
  const type = others.every((other) => other.self && outline(other.self) === outline(self)) ? outline(self) : '_';
  const owner = trait ? `<${type} as ${outline(trait)}>` : self.head === 'path' ? type : `<${type}>`;
  return [owner, ...path].join('::');
}

type Description = Pick<Definition, 'mangling' | 'name' | 'module' | 'generic' | 'isInTrait'>;

const STATIC_INITIALIZER = /^(_GLOBAL__sub_I_|__cxx_global_var_init|_Z41__static_initialization_and_destruction_0)/;
const INITIALIZERS: Description = {
  mangling: 'c++',
  name: '(static initializers)',
  module: [],
  generic: false,
  isInTrait: false,
};

function describeV0(set: RemarkSet, path: string, generic: boolean): Description {
  const name = demangleV0Path(set, path);
  const segments = name.split('::');
  const impl = segments.findIndex((segment) => segment.startsWith('{I'));
  const module = segments.slice(0, Math.max(1, impl < 0 ? itemStart(segments) : impl));
  return { mangling: 'v0', name, module, generic, isInTrait: impl < 0 };
}

function describeLegacy(text: string): Description {
  // Drop glue alone has its concrete type in a legacy name.
  const name = text.replace(/^(core::ptr::drop_\w+)<.*/, '$1');
  const { self, trait, implModule, path } = parseRustName(name);
  const home = [self?.path, trait?.path].find((candidate) => candidate && candidate.length > 1) ?? path;
  const module = implModule.length > 0 ? implModule : home.slice(0, itemStart(home));
  return { mangling: 'legacy', name, module, generic: /\w</.test(text), isInTrait: false };
}

function describeOther(set: RemarkSet, text: string, location: LocationId): Description {
  const { path, isTemplate } = readableScopes(text);
  const mangling = sourceAt(set, location)?.language === 'rust' ? 'unmangled-rust' : 'c++';
  return { mangling, name: path.join('::'), module: path.slice(0, -1), generic: isTemplate, isInTrait: false };
}

/** How many different sets of type arguments a definition's instances have. */
export function distinctInstances({ instances: all, byCrate }: Definition): number {
  const instances = all.filter(({ copies }) => copies > 0);
  if (byCrate.size < 2) return instances.length;
  return new Set(instances.map(({ symbol }) => symbol.slice(0, readV0Symbol(symbol)?.instanceLength))).size;
}

export function groupByDefinition(
  set: RemarkSet,
  { instances, locations }: CompiledFunctions,
): { definitions: Definition[]; remainder: GenericInstance[] } {
  const { pools } = set.remarks;
  const definitions = new Map<string, Definition>();
  const remainder: GenericInstance[] = [];
  const crateName = memo((crate: string) => demangleV0Path(set, crate));
  const templatesAt = memo((_: LocationId) => new Map<string, Definition>());

  function create(key: string, description: Description): Definition {
    const definition = { ...description, location: NO_LOCATION, instances: [], byCrate: new Map() };
    definitions.set(key, definition);
    return definition;
  }

  function ofV0(v0: V0Symbol, instance: GenericInstance): Definition {
    const { definition: path, instantiatingCrate } = v0;
    const definition = definitions.get(path) ?? create(path, describeV0(set, path, v0.hasArguments));
    instance.crate = instantiatingCrate && crateName(instantiatingCrate);
    if (instance.copies > 0) append(definition.byCrate, instantiatingCrate ?? v0.definingCrate, instance);
    return definition;
  }

  /** Other manglings do not identify a definition, but its name and its line together do. */
  function named(symbol: string, location: LocationId): Definition {
    const text = set.demangle(symbol);
    const description = isLegacyRust(symbol) ? describeLegacy(text) : describeOther(set, text, location);
    const key = `${pools.pathAt(location)}:${pools.lineAt(location)} ${description.generic ? description.name : text}`;
    return definitions.get(key) ?? create(key, description);
  }

  function definitionOf(instance: GenericInstance, location: LocationId): Definition | null {
    const { symbol } = instance;
    const v0 = readV0Symbol(symbol);
    if (v0) return ofV0(v0, instance);
    if (STATIC_INITIALIZER.test(symbol)) return definitions.get('') ?? create('', INITIALIZERS);
    const skeleton = templateSkeleton(symbol);
    if (skeleton === null)
      return isMangled(symbol) || pools.lineAt(location) > 0 || instance.bytes ? named(symbol, location) : null;
    const templates = templatesAt(location);
    const known = templates.get(skeleton);
    if (known) return known;
    const definition = named(skeleton, location);
    templates.set(skeleton, definition);
    return definition;
  }

  instances.forEach((instance, i) => {
    const definition = definitionOf(instance, locations[i]);
    (definition?.instances ?? remainder).push(instance);
    if (definition && definition.name !== INITIALIZERS.name) definition.location ||= locations[i];
  });
  return { definitions: withOneDropGlue([...definitions.values()]), remainder };
}

/** The standard library comes with v0 symbols, so a program with legacy ones has drop glue of both kinds. */
function withOneDropGlue(definitions: Definition[]): Definition[] {
  const glue = definitions.filter(({ name }) => kindOf(name) === 'drop-glue');
  const legacy = glue.find(({ mangling }) => mangling === 'legacy');
  if (!legacy) return definitions;
  legacy.instances = glue.flatMap(({ instances }) => instances);
  return definitions.filter((definition) => definition === legacy || !glue.includes(definition));
}
