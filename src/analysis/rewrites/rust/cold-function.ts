import { isRareBranch, testsIn } from '../branches.ts';
import { braced, contents, itemBefore, replaceWith } from '../layout.ts';
import { precondition, quote, type Rewrite } from '../rewrite.ts';
import { requireNoExit } from '../rust-semantics/effects.ts';
import type { RustFunction } from '../rust-semantics/rust-function.ts';

/** A function that is mostly a rare case, such as growing a buffer, becomes small enough to inline without it. */
export const coldFunction: Rewrite<RustFunction> = {
  id: 'cold-function',
  title: 'Move the rare case into a function of its own',
  propose(fn) {
    const { item, body } = fn;
    const test = testsIn(body).find(
      (node) => !node.field('alternative') && isRareBranch(node.get('consequence'), body),
    );
    const owner = item.parent?.parent;
    const isPlain = !item.field('type_parameters') && !item.children.some((node) => node.is('function_modifiers'));
    if (!test || !isPlain || owner?.is('trait_item') || owner?.field('trait')) return null;
    const branch = test.get('consequence');
    requireNoExit(branch);
    precondition(
      fn.attributes.every(({ key }) => /^#\[(inline|must_use|doc)/.test(key)),
      `the attributes of ${quote(fn.name)} may matter to the rare case`,
    );
    const parameters = item
      .get('parameters')
      .children.filter((node) =>
        fn.mentions(branch, (node.field('pattern') ?? node).all('identifier', 'self')[0]?.key ?? '_'),
      );
    const bindings = branch.all('identifier', 'self').flatMap((use) => fn.bindingOf(use) ?? []);
    for (const { name, type, isMutable } of bindings.filter(({ name }) => item.holds(name) && !branch.holds(name))) {
      const isPassable =
        !isMutable &&
        (type.kind === 'scalar' || (type.kind === 'reference' && !name.parent?.field('type')?.is('generic_type')));
      precondition(
        isPassable && parameters.includes(name.parent ?? name),
        `${quote(name)} is no parameter that can be copied or borrowed`,
      );
    }
    const shadowed = body.all('let_declaration').find(
      (node) =>
        node.end <= branch.start &&
        node
          .get('pattern')
          .all('identifier')
          .some(({ key }) => fn.mentions(branch, key)),
    );
    precondition(!shadowed, `the rare case needs ${quote(shadowed ?? '')}`);

    const name = `${fn.name}_slow`;
    precondition(!item.file.source.code.includes(name), `the name ${quote(name)} is taken`);
    const hasSelf = parameters[0]?.is('self_parameter');
    const args = parameters.slice(hasSelf ? 1 : 0).map((node) => node.get('pattern').text);
    const call = `${hasSelf ? 'self.' : owner?.is('impl_item') ? 'Self::' : ''}${name}(${args.join(', ')});`;
    const helper = braced(
      body,
      `#[cold]\n#[inline(never)]\nfn ${name}(${parameters.map(({ text }) => text).join(', ')})`,
      contents(branch),
    );
    return {
      edits: [itemBefore(item.file, item.start, helper), replaceWith(branch, braced(branch, '', call))],
      assumes: [],
    };
  },
};
