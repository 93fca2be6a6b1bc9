import { type Assumption, precondition, quote, quoteAll } from '../rewrite.ts';

import type { CFunction } from './c-function.ts';
import type { Access } from './effects.ts';

const isElement = ({ subscripts }: Access): boolean => subscripts.length > 0;

/** Loading the pointer `s->data` is no access to the elements `s->data[i]`. */
export const haveSameBase = (a: Access, b: Access): boolean =>
  a.base.key === b.base.key && isElement(a) === isElement(b);

/** Whether two accesses with different bases can touch the same bytes. Types prove nothing: many builds ignore them. */
function mayOverlap(fn: CFunction, a: Access, b: Access): boolean {
  if (!a.root || !b.root || a.root === b.root) return true;
  if (a.reach === 'object' && b.reach === 'object') return false;
  // Any other pointer could have been derived from the restricted one.
  const isOriginal = ({ root, reach }: Access): boolean =>
    reach === 'object' || (reach === 'pointer' && root?.storage === 'parameter' && fn.isNeverChanged(root));
  const isRestricted = ({ root, reach }: Access): boolean =>
    reach === 'pointer' && root?.type.kind === 'pointer' && root.type.isRestrict;
  return !(isOriginal(a) && isOriginal(b) && (isRestricted(a) || isRestricted(b)));
}

/** Whether two accesses go through one pointer, as `p[i]` and `*(p + 1)` do. To assume them apart would be absurd. */
function sharePointer(fn: CFunction, a: Access, b: Access): boolean {
  const pointersOf = ({ base }: Access): string[] =>
    base
      .all('identifier')
      .flatMap((name) => [
        name,
        ...(fn.variableOf(name)?.name.around('init_declarator')?.field('value')?.all('identifier') ?? []),
      ])
      .filter(
        (name) =>
          'element' in fn.typeOf(name) &&
          (name === base || !name.parent?.is('field_expression', 'subscript_expression', 'argument_list')),
      )
      .map(({ key }) => key);
  const theirs = pointersOf(b);
  return pointersOf(a).some((name) => theirs.includes(name));
}

/** Each write in one list, with each access in the other that may reach the same bytes under another name. */
export function mayClash(fn: CFunction, first: readonly Access[], second: readonly Access[]): [Access, Access][] {
  const leads = (a: Access, b: Access): boolean => a.isWrite && (!b.isWrite || isElement(a) || !isElement(b));
  return first
    .flatMap((a) => second.map((b): [Access, Access] => (leads(a, b) ? [a, b] : [b, a])))
    .filter(([write, other]) => write.isWrite && !haveSameBase(write, other) && mayOverlap(fn, write, other));
}

/** `*out++` stands for the array that `out` walks. */
const nameOf = ({ base }: Access): string =>
  /\+\+|--/.test(base.key) ? base.text.replace(/\+\+|--|^\*/g, '') : base.text;

/** The object that holds a field or a member, such as `*s` for `s->size`. */
function holderOf(access: Access): string | null {
  const { base, root } = access;
  if (isElement(access)) return null;
  if (base.is('call_expression')) return base.get('function').field('argument')?.text ?? null;
  if (root?.storage === 'member' || base.key.startsWith('this->')) return '*this';
  return root && base.key.startsWith(`${root.name.key}->`) && access.reach === 'pointer' ? `*${root.name.text}` : null;
}

/** What must be assumed so that no write in one list touches what the other reaches under another name. */
export function noOverlap(fn: CFunction, first: readonly Access[], second: readonly Access[] = first): Assumption[] {
  const pairs = mayClash(fn, first, second);
  const [write, other] = pairs.find((pair) => sharePointer(fn, ...pair)) ?? [];
  precondition(!write, `${quote(write?.node ?? '')} and ${quote(other?.node ?? '')} go through the same pointer`);
  const writers = [...new Set(pairs.map(([access]) => nameOf(access)))];
  return writers.flatMap((writer, position): Assumption | [] => {
    const own = pairs.filter(([access]) => nameOf(access) === writer);
    const others = own
      .map(([, access]) => access)
      .filter((access) => !isElement(access) || !writers.slice(0, position).includes(nameOf(access)));
    if (others.length === 0) return [];
    const pointsInto = isElement(own[0][0]) || writer !== own[0][0].base.text;
    const names = others.map((access) => (pointsInto && holderOf(access)) || nameOf(access));
    const verb = pointsInto && others.some(holderOf) ? 'points into' : 'overlaps';
    return { name: 'no-overlap', clause: `${quote(writer)} never ${verb} ${quoteAll(names, 'or')}` };
  });
}
