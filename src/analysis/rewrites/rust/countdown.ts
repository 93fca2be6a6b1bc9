import { bodyWith } from '../branches.ts';
import { braced, removal, replaceWith, swap } from '../layout.ts';
import { type Assumption, precondition, quote, type Rewrite, type TextEdit } from '../rewrite.ts';
import { isWritten, requireNoExit } from '../rust-semantics/effects.ts';
import { lastWord } from '../rust-semantics/lockstep.ts';
import type { Binding, RustFunction } from '../rust-semantics/rust-function.ts';
import { indexedIn, type RustLoop, subscriptOf } from '../rust-semantics/rust-loop.ts';
import { isInteger, scalarName } from '../rust-semantics/types.ts';
import type { SyntaxNode } from '../syntax.ts';

/** A `while` that counts an index down from a slice's end hides from the compiler that the index stays in bounds. */
export const countdown: Rewrite<RustLoop> = {
  id: 'countdown',
  title: 'Iterate over the slice instead of counting down',
  propose(site) {
    const { fn, loop, body } = site;
    const [, name] = /^(\w+)(?:>0|!=0|>=1)$/.exec(loop.field('condition')?.key ?? '') ?? [];
    const step = [body.children.at(-1), body.children[0]].find((node) => node?.key.replace(/;$/, '') === `${name}-=1`);
    const counter = name ? fn.bindingOf(loop.get('condition').children[0]) : null;
    const sequence = indexedIn(site).find(({ accesses }) => accesses.every((node) => subscriptOf(node).key === name));
    if (!step || !counter?.value || !sequence || body.children.length < 2) return null;
    const { base, accesses, isOnlyIndexed } = sequence;
    const stepsFirst = step === body.children[0];
    if (counter.value.key !== `${base.key}.len()${stepsFirst ? '' : '-1'}` || !scalarName(fn.typeOf(accesses[0])))
      return null;

    const declaration = counter.name.around('let_declaration');
    const statement = loop.parent?.is('expression_statement') ? loop.parent : loop;
    const between = statement.parent?.children.filter(
      (node) => declaration && node.start > declaration.start && node.end <= loop.start,
    );
    precondition(
      declaration?.parent === statement.parent &&
        between?.every((node) => !fn.mentions(node, base.all('identifier', 'self')[0].key)),
      `${quote(base)} may change before the loop starts`,
    );
    precondition(
      isOnlyIndexed && !accesses.some(isWritten),
      `the loop does more with ${quote(base)} than read ${quote(accesses[0])}`,
    );
    const otherUse = fn.body
      .uses(name)
      .some(
        (use) => use !== counter.name && ![loop.get('condition'), step, ...accesses].some((node) => node.holds(use)),
      );
    precondition(!otherUse && !fn.body.text.includes(`{${name}`), `${quote(name)} is used for more than indexing`);
    requireNoExit(body, 'break_expression', 'return_expression', 'try_expression');

    const item = fn.nameMaker()('item', `${lastWord(base)}_item`);
    const rest = body.children.filter((node) => node !== step);
    const order = rest.length === 1 && isOrderless(fn, rest[0], accesses) ? '' : '.rev()';
    const swaps = accesses.map((node) => swap(node, item));
    const statements = bodyWith(body, step, '', swaps);
    const head = `for &${item} in ${base.text}${stepsFirst ? '' : '[1..]'}.iter()${order}`;
    const isGuarded =
      statement.parent?.children.some(
        (node) =>
          node.end <= loop.start &&
          node.key.startsWith(`if ${base.key}.is_empty(){return`) &&
          node.uses(base.key).every((use) => fn.bindingOf(use) === fn.bindingOf(base)),
      ) &&
      base.is('identifier') &&
      isFixedSlice(fn.bindingOf(base));
    const assumes: Assumption[] =
      stepsFirst || isGuarded ? [] : [{ name: 'in-bounds', clause: `${quote(base)} is not empty` }];
    precondition(!loop.children[0].is('label'), 'the loop has a label');
    return { edits: [withoutBinding(counter), replaceWith(loop, braced(loop, head, statements))], assumes };
  },
};

const isFixedSlice = (binding: Binding | null): boolean =>
  binding?.type.kind === 'reference' && !binding.isMutable && !binding.type.isMutable;

/** `total ^= a[k]` comes to the same in any order. */
function isOrderless(fn: RustFunction, statement: SyntaxNode, accesses: SyntaxNode[]): boolean {
  const update = statement.is('expression_statement') ? statement.children[0] : statement;
  return (
    /^[&|^]=$/.test(update.operator) &&
    update.get('left').is('identifier') &&
    isInteger(fn.typeOf(update.get('left'))) &&
    accesses.includes(update.get('right'))
  );
}

/** Takes a variable out of its `let`, which may declare two. */
function withoutBinding({ name, value }: Binding): TextEdit {
  const declaration = name.around('let_declaration') ?? name;
  const pattern = declaration.get('pattern');
  if (pattern === name) return removal(declaration);
  const [names, values] = [pattern.children, declaration.get('value').children];
  precondition(
    names.length === 2 && values.length === 2 && !declaration.field('type'),
    `${quote(name)} is declared among others`,
  );
  const kept = values.findIndex((node) => node !== value);
  return swap(declaration, `let ${names[kept].text} = ${values[kept].text};`);
}
