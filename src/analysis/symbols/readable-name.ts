// Shorter forms of a readable name. Type arguments go first, and the function's own name goes last.
import { type Group, isGroup, type Part, parseName, scopesOf, textOf } from './name-tree.ts';

/** What a compiler adds to the name of a function's clone, plain and as a demangler shows it. */
const CLONE =
  /( \[clone [^\]]*\]| \(\.[\w.]+\)|\.(isra|part|constprop|cold|llvm|lto_priv|specialized|__uniq)(\.\d+)?)+$/;
const ANONYMOUS = '(anonymous namespace)::';

export const withoutClone = (name: string): string => name.replace(CLONE, '');

/** A scope without its parameters, and the `const` or `&&` after them. */
function beforeParameters(scope: Part[]): Part[] {
  const end = scope.findIndex((part) => isGroup(part, 'parameters'));
  return end < 0 ? scope : scope.slice(0, end);
}

const bareGroup = ({ kind, open }: Group): string | undefined =>
  kind === 'arguments' || kind === 'parameters' ? '' : open === '[' ? '' : undefined;

/**
 * The namespaces, classes and functions around a C++ function, then the function, all without arguments, parameters
 * and tags.
 */
export function readableScopes(name: string): { path: string[]; isTemplate: boolean } {
  const scopes = scopesOf(parseName(name)).map(beforeParameters);
  return {
    path: scopes.map((scope) => textOf(scope, bareGroup).trim()),
    isTemplate: scopes.some((scope) => scope.some((part) => isGroup(part, 'arguments'))),
  };
}

/** Such as `(int, char*) const`; "" for a template, where they vary with its arguments. */
export function plainParameters(name: string): string {
  const parts = parseName(name);
  const start = parts.findIndex((part) => isGroup(part, 'parameters') || isGroup(part, 'arguments'));
  return isGroup(parts[start], 'parameters') ? textOf(parts.slice(start)) : '';
}

export function withoutParameters(name: string): string {
  const scopes = scopesOf(parseName(name.replaceAll(ANONYMOUS, '')));
  return scopes.map((scope) => textOf(beforeParameters(scope))).join('::');
}

/** A path's last name stands for it: `Vec` for `alloc::vec::Vec`. */
const unqualified = (text: string): string => text.replace(/\b(?:\w+::)+(?=[\w{])/g, '');

/** With `depth` levels of arguments. The types in brackets lose their modules if `isTerse`. */
function spelled(parts: readonly Part[], depth: number, isTerse: boolean): string {
  return textOf(parts, ({ kind, open, close, parts: inner }) => {
    const nests = kind === 'arguments' || kind === 'parameters';
    if (nests && depth === 0) return inner.length > 0 ? `${open}…${close}` : open + close;
    const text = spelled(inner, nests ? depth - 1 : depth, isTerse).trimEnd();
    return open + (isTerse ? unqualified(text) : text) + close;
  });
}

/** What the instantiations of a generic function have in common, such as `max<…>`. */
export const genericName = (name: string): string =>
  spelled(parseName(withoutParameters(withoutClone(name))), 0, false);

/** Whether a text names Rust's code for dropping a value. */
export const namesDrop = (text: string): boolean => /\bdrop_(in_place|glue)\b/.test(text);

/** `Type` for `<Type as Trait>`. */
function ownerType(scope: Part[]): Part[] {
  const [owner] = scope;
  if (!isGroup(owner, 'owner')) return scope;
  const [start, end] = [owner.parts.indexOf('for') + 1 || owner.parts.indexOf('impl') + 1, owner.parts.indexOf('as')];
  return scopesOf(owner.parts.slice(start, end < 0 ? undefined : end)).at(-1) ?? [];
}

function* shorterForms(name: string): Generator<string> {
  const parts = parseName(name.replaceAll(ANONYMOUS, ''));
  yield spelled(parts, 2, false);
  yield spelled(parts, 2, true);
  yield spelled(parts, 1, true);
  yield spelled(parts, 0, false);
  yield spelled(parts, 0, true);
  const scopes = scopesOf(parts).map((scope) => spelled(ownerType(scope), 0, true).trim());
  // A closure says nothing without the function around it.
  const own = Math.max(
    0,
    scopes.findLastIndex((scope) => !/^(\{|\$_|'lambda|operator\(\))/.test(scope)),
  );
  for (let first = 0; first <= own; first++) yield (first > 0 ? '…::' : '') + scopes.slice(first).join('::');
  yield scopes.slice(own).join('::');
}

/** A function's name in at most `width` characters, with as much detail as fits. */
export function fitName(name: string, width: number): string {
  if (name.length <= width) return name;
  let form = name;
  for (form of shorterForms(name)) if (form.length <= width) return form;
  return `${form.slice(0, width - 1)}…`;
}

const BRIEF_LENGTH = 70;

/** A function's name without its parameters, and without its type arguments if those make it long. */
export const briefName = (name: string): string => fitName(withoutParameters(withoutClone(name)), BRIEF_LENGTH);

/** The paths by which people know a function, without arguments: a Rust method's type, and its trait. */
export function plainPaths(name: string): string[] {
  const scopes = scopesOf(parseName(name.replaceAll(ANONYMOUS, ''))).map(beforeParameters);
  const last = scopes.findLastIndex(([first]) => isGroup(first, 'owner'));
  const bare = (parts: Part[]): string => textOf(parts, ({ kind }) => (kind === 'arguments' ? '' : undefined)).trim();
  const rest = scopes.slice(last + 1).map(bare);
  const owners =
    last < 0
      ? []
      : bare((scopes[last][0] as Group).parts)
          .split(/^impl | as | for /)
          .filter(Boolean);
  return owners.length > 0 ? owners.map((owner) => [owner, ...rest].join('::')) : [rest.join('::')];
}
