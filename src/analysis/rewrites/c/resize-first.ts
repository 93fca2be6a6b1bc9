import { type CLoop, counted, needsScope, requireFixedRange } from '../c-semantics/c-loop.ts';
import { effectsOf, isPure } from '../c-semantics/effects.ts';
import { isNumber } from '../c-semantics/types.ts';
import { code, expand, onlyStatement, operand, swap } from '../layout.ts';
import { type Assumption, precondition, quote, quoteAll, type Rewrite } from '../rewrite.ts';
import { integerValue } from '../syntax.ts';

/** `push_back` tests the capacity on every iteration, and may call the allocator. */
export const resizeFirst: Rewrite<CLoop> = {
  id: 'resize-first',
  title: 'Resize the vector once, and store into it',
  propose(site) {
    const { fn, loop, body } = site;
    const [range, push] = [counted(site), onlyStatement(body)];
    const callee = push?.is('call_expression') ? push.get('function') : null;
    if (!range || !push || callee?.operator !== '.' || !/^(push|emplace)_back$/.test(callee.get('field').key))
      return null;
    const [vector, [value]] = [callee.get('argument'), push.get('arguments').children];
    const [type, variable] = [fn.typeOf(vector), fn.variableOf(vector)];
    if (!value || !variable || type.kind !== 'container' || !isNumber(type.element) || integerValue(range.first) !== 0)
      return null;
    const { bound, name } = range;
    const effects = effectsOf(fn, value, bound);
    precondition(isPure(effects), `${quote(value)} may have side effects`);
    precondition(fn.usesOf(variable, loop).length === 1, `the loop reads ${quote(vector)} while it grows`);
    const source = fn.sizedContainer(bound);
    if (!source || source.uses(name).length > 0) requireFixedRange(range);

    const newName = fn.nameMaker();
    const [start, out] = [newName('start', 'old_size'), newName('out', 'added')];
    const boundType = fn.typeOf(bound);
    const count =
      boundType.kind === 'integer' && boundType.isSigned ? `(${bound.text} > 0 ? ${bound.text} : 0)` : operand(bound);
    const isOwn =
      variable.storage === 'local' &&
      !variable.isReference &&
      fn
        .usesOf(variable)
        .every((use) => use.start >= loop.start || /^(reserve|clear)$/.test(use.parent?.field('field')?.key ?? '')) &&
      !loop.around('for_statement', 'while_statement', 'do_statement', 'for_range_loop');
    const inputs = effects.accesses.filter(({ subscripts }) => subscripts.length > 0).map(({ base }) => base);
    const others = inputs.length > 0 ? inputs : effects.accesses.map(({ node }) => node);
    const assumes: Assumption[] =
      isOwn || others.length === 0
        ? []
        : [{ name: 'no-overlap', clause: `${quote(vector)} never overlaps ${quoteAll(others, 'or')}` }];
    return {
      edits: expand(loop, {
        before: [
          `const auto ${start} = ${vector.text}.size();`,
          `${vector.text}.resize(${start} + ${count});`,
          `auto *${out} = ${vector.text}.data() + ${start};`,
        ],
        text: code(loop, [swap(push, `${out}[${name}] = ${value.text}`)]),
        scoped: needsScope(site),
      }),
      assumes,
    };
  },
};
