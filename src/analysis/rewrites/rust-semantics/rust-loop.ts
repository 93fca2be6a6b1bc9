import { distinct, integerValue, type SyntaxNode } from '../syntax.ts';
import { isInvariant, isPlace, isPure, LOOPS } from './effects.ts';
import { methodCall, type RustFunction } from './rust-function.ts';
import { peeled } from './types.ts';

/** A loop that has no syntax error. */
export interface RustLoop {
  fn: RustFunction;
  loop: SyntaxNode;
  body: SyntaxNode;
}

/** A call that runs a loop of the standard library, such as `any` or `sum`. */
export interface RustChain {
  fn: RustFunction;
  call: SyntaxNode;
}

/** `for index in first..bound`, whose ends can be written again without effect. */
export interface RangeLoop extends RustLoop {
  index: string;
  first: SyntaxNode;
  bound: SyntaxNode;
  startsAtZero: boolean;
  /** How new code writes the bound. One that asks a mutable slice for its length gets a variable, which `naming` declares. */
  count: string;
  naming: string[];
}

/** A slice, array or vector from outside a loop, and where the loop indexes it. */
export interface Indexed {
  base: SyntaxNode;
  accesses: SyntaxNode[];
  /** Whether the loop does nothing else with it. */
  isOnlyIndexed: boolean;
}

export const isInnermost = ({ body }: RustLoop): boolean => body.all(...LOOPS).length === 0;

export const subscriptOf = (access: SyntaxNode): SyntaxNode => access.children[1].bare;

export function overRange(site: RustLoop): RangeLoop | null {
  const { fn, loop, body } = site;
  const [pattern, range] = [loop.field('pattern'), loop.field('value')?.bare];
  if (
    !pattern?.is('identifier') ||
    !range?.is('range_expression') ||
    range.operator !== '..' ||
    range.children.length !== 2
  )
    return null;
  const [first, bound] = range.children;
  const isRebound = body.uses(pattern.key).some((use) => fn.bindingOf(use)?.name !== pattern || use.role === 'pattern');
  if (isRebound || ![first, bound].every((end) => isPlace(end) || isPure(fn, end, true))) return null;
  const borrows = bound.all('identifier', 'self').some((name) => {
    const binding = fn.bindingOf(name);
    return (
      binding &&
      binding.type.kind !== 'scalar' &&
      (binding.isMutable || (binding.type.kind === 'reference' && binding.type.isMutable))
    );
  });
  const count = borrows && !isPlace(bound) ? fn.nameMaker()('len', 'count') : bound.text;
  const naming = count === bound.text ? [] : [`let ${count} = ${bound.text};`];
  return { ...site, index: pattern.text, first, bound, startsAtZero: integerValue(first) === 0, count, naming };
}

export function indexedIn({ fn, loop, body }: RustLoop): Indexed[] {
  const accesses = body.all('index_expression').filter(({ children: [base] }) => {
    const binding = isPlace(base) ? fn.bindingOf(base.all('identifier', 'self')[0]) : null;
    return binding && !loop.holds(binding.name) && peeled(fn.typeOf(base)).kind === 'sequence';
  });
  return distinct(accesses.map(({ children }) => children[0])).map((base) => {
    const own = accesses.filter(({ children }) => children[0].key === base.key);
    const [root] = base.all('identifier', 'self');
    const touchesBase = (use: SyntaxNode): boolean => {
      let path = use;
      while (path.parent?.is('field_expression') && path.parent.role !== 'function') path = path.parent;
      return `${base.key}.`.startsWith(`${path.key}.`);
    };
    const others = body
      .uses(root.key)
      .filter((use) => touchesBase(use) && !own.some(({ children }) => children[0].holds(use)));
    return { base, accesses: own, isOnlyIndexed: others.length === 0 && !body.text.includes(`{${root.key}`) };
  });
}

/** Whether the code shows that `base.len() >= count` where a loop starts. */
export function hasAtLeast({ fn, loop }: RustLoop, base: SyntaxNode, count: SyntaxNode): boolean {
  const type = peeled(fn.typeOf(base));
  const length = type.kind === 'sequence' ? type.length : undefined;
  const ownLength = `${base.key}.len()`;
  const isFixed = (node: SyntaxNode): boolean =>
    node.all('identifier', 'self').every((name) => {
      const binding = fn.bindingOf(name);
      const target = binding && peeled(binding.type);
      const isVector = target?.kind !== 'scalar' && (target?.kind !== 'sequence' || target.container === 'vec');
      return (
        binding && !binding.isMutable && !(isVector && binding.type.kind === 'reference' && binding.type.isMutable)
      );
    });
  const meansTheSame = (earlier: SyntaxNode, now: SyntaxNode): boolean =>
    isFixed(now) &&
    now
      .all('identifier', 'self')
      .every((name) => earlier.uses(name.key).every((use) => fn.bindingOf(use) === fn.bindingOf(name)));
  const isAtMostLength = (node: SyntaxNode): boolean => {
    const [call, value] = [methodCall(node), node.is('identifier') ? fn.bindingOf(node) : null];
    if (node.key === ownLength) return true;
    if (call?.method === 'min') return [call.receiver, ...call.args].some(isAtMostLength);
    return Boolean(value?.value && !value.isMutable && meansTheSame(value.value, base) && isAtMostLength(value.value));
  };
  const asserted = [
    `assert_eq!(${ownLength},${count.key})`,
    `assert_eq!(${count.key},${ownLength})`,
    `assert!(${ownLength}==${count.key})`,
    `assert!(${ownLength}>=${count.key})`,
    `assert!(${count.key}<=${ownLength})`,
  ];
  const isAsserted = fn.body.children.some(
    (statement) =>
      statement.end <= loop.start &&
      asserted.includes(statement.key.replace(/;$/, '')) &&
      meansTheSame(statement, base) &&
      meansTheSame(statement, count),
  );
  const fitsArray = length !== undefined && (integerValue(length) ?? -1) >= (integerValue(count) ?? Infinity);
  return fitsArray || isAsserted || isAtMostLength(count.bare);
}

/** The `offset` in a subscript `index + offset` or `offset + index` that is fixed while the loop runs. */
export function offsetIn({ fn, loop, index }: RangeLoop, subscript: SyntaxNode): SyntaxNode | null {
  if (!subscript.is('binary_expression') || subscript.operator !== '+') return null;
  const offset = subscript.children[1 - subscript.children.findIndex(({ key }) => key === index)];
  return offset &&
    isPure(fn, offset, true) &&
    offset.all('index_expression').length === 0 &&
    isInvariant(fn, loop, offset)
    ? offset
    : null;
}
