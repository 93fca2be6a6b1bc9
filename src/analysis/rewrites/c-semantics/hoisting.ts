import { code, expand, swap } from '../layout.ts';
import { type Assumption, type Proposal, precondition, quote, quoteAll } from '../rewrite.ts';
import { distinct, type SyntaxNode } from '../syntax.ts';
import { haveSameBase, noOverlap } from './aliasing.ts';
import type { Variable } from './c-function.ts';
import { type CLoop, declare, needsScope } from './c-loop.ts';
import { type Access, effectsOf, keepsVariablesOf, requireNoJumps } from './effects.ts';

/** The accesses of a loop that are to one place on every iteration, such as `s->count`, `*total` or a member. */
export function fixedPlaces({ fn, loop }: CLoop): Access[] {
  const { accesses } = effectsOf(fn, loop);
  const written = accesses.filter(({ isWrite }) => isWrite).map(({ node }) => node.key);
  const start = loop.field('initializer');
  return accesses.filter(({ node, root }) => {
    const isOwnVariable =
      node.is('identifier') && !root?.isReference && (root?.storage === 'local' || root?.storage === 'parameter');
    const parts = node.all().slice(1);
    return (
      !isOwnVariable &&
      !start?.holds(node) &&
      !parts.some(
        (part) =>
          written.includes(part.key) || part.is('update_expression', 'assignment_expression', 'call_expression'),
      ) &&
      parts.every((part) => keepsVariablesOf(fn, loop, part))
    );
  });
}

/** A name for a copy of `b->size`, `*count` or `items.size()`. */
function namesFor(place: SyntaxNode): string[] {
  const words = place.all('identifier', 'field_identifier').map(({ key }) => key.replace(/^m_|^_+|_+$/g, ''));
  if (place.is('subscript_expression')) return ['total', `${words[0]}_total`];
  return [words.at(-1) ?? 'value', words.length > 1 ? words.slice(-2).join('_') : `local_${words[0]}`];
}

/** Keeps places in local variables while a loop runs. Those that it writes are stored back after it. */
export function keepInLocals(site: CLoop, places: readonly Access[]): Proposal {
  const { fn, loop } = site;
  const effects = effectsOf(fn, loop);
  const keys = new Set(places.map(({ node }) => node.key));
  const all = effects.accesses.filter(({ node }) => keys.has(node.key));
  const held = all.filter(
    ({ node }) => !all.some((outer) => outer.node !== node && outer.node.holds(node) && outer.subscripts.length === 0),
  );
  const isStored = (place: SyntaxNode): boolean => held.some(({ node, isWrite }) => isWrite && node.key === place.key);
  const nodes = distinct(held.map(({ node }) => node));
  requireNoJumps(effects, ...(nodes.some(isStored) ? [] : ['return_statement', 'goto_statement']));
  const roots = new Set<Variable | null>(held.flatMap(({ root }) => root ?? []));
  const handedOn =
    fn.macrosWith(loop, ...held.flatMap(({ root }) => root?.name.key ?? []))[0] ??
    effects.unknown.find(
      (node) =>
        node.all('this').length > 0 ||
        node
          .all('identifier')
          .some((name) => roots.has(fn.variableOf(name)) && !held.some((access) => access.node.holds(name))),
    );
  precondition(!handedOn, `${quote(handedOn ?? '')} may use ${quoteAll(nodes, 'or')}`);
  const others = effects.accesses.filter(({ node }) => !keys.has(node.key));
  const twin = others.find((other) =>
    held.some((access) => (access.isWrite || other.isWrite) && haveSameBase(access, other)),
  );
  precondition(!twin, `${quote(twin?.node ?? '')} may be the same element`);

  const newName = fn.nameMaker();
  const names = new Map(nodes.map((node) => [node.key, newName(...namesFor(node))]));
  const nameOf = ({ key }: SyntaxNode): string => names.get(key) ?? key;
  const swaps = held.map(({ node }) =>
    swap(
      node.parent?.is('parenthesized_expression') && node.parent.role !== 'condition' ? node.parent : node,
      nameOf(node),
    ),
  );
  const calls = effects.unknown.filter((node) => node.is('call_expression')).map((call) => call.get('function'));
  const assumes: Assumption[] = noOverlap(fn, held, effects.accesses);
  if (effects.unknown.length > 0) {
    const culprits = quoteAll(calls.length > 0 ? calls : effects.unknown.slice(0, 3), 'or');
    assumes.push({ name: 'no-overlap', clause: `no use of ${culprits} touches ${quoteAll(nodes, 'or')}` });
  }
  // The condition runs at least once, unless `&&` cuts it short. All else is now read even if the loop never got to it.
  const condition = loop.is('do_statement') ? null : loop.field('condition');
  const isAlwaysRead = ({ node }: Access): boolean =>
    Boolean(condition?.holds(node)) && !/&&|\|\||\?/.test(condition?.key ?? '');
  const early = nodes.filter(
    (node) => isStored(node) || !held.some((access) => isAlwaysRead(access) && access.node.key === node.key),
  );
  if (early.length > 0 && assumes.length === 0) {
    assumes.push({ name: 'unshared', clause: `${quoteAll(early, 'and')} can be used even when the loop does not run` });
  }
  const start = loop.field('initializer');
  precondition(
    !start || effectsOf(fn, start).accesses.every(({ isWrite }) => !isWrite),
    `${quote(start ?? '')} writes to memory`,
  );
  return {
    edits: expand(loop, {
      before: nodes.map((node) => declare(fn, fn.typeOf(node), nameOf(node), node.text, !isStored(node))),
      text: code(loop, swaps),
      after: nodes.filter(isStored).map((node) => `${node.text} = ${nameOf(node)};`),
      scoped: needsScope(site),
    }),
    assumes,
  };
}

/** The pointers that a loop loads on each iteration, and never changes. */
export function reloadedPointers(site: CLoop): Access[] {
  const places = fixedPlaces(site);
  const isChanged = (key: string): boolean => places.some(({ node, isWrite }) => isWrite && node.key === key);
  return places.filter(
    ({ node }) =>
      site.fn.typeOf(node).kind === 'pointer' && node.parent?.is('subscript_expression') && !isChanged(node.key),
  );
}
