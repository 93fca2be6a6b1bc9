import { type CLoop, declare, isInnermost, needsScope, requireEarlyTest } from '../c-semantics/c-loop.ts';
import { isInvariant } from '../c-semantics/effects.ts';
import { code, expand, swap } from '../layout.ts';
import { quote, type Rewrite } from '../rewrite.ts';
import type { SyntaxNode } from '../syntax.ts';

/** A division costs several multiplications, and the compiler may not trade one for the other. */
export const reciprocal: Rewrite<CLoop> = {
  id: 'reciprocal',
  title: 'Multiply by the reciprocal',
  propose(site) {
    const { fn, loop, body } = site;
    const dividesByConstant = (node: SyntaxNode): boolean =>
      /^\/=?$/.test(node.operator) &&
      node.get('right').is('identifier') &&
      fn.typeOf(node.get('right')).kind === 'float' &&
      isInvariant(fn, loop, node.get('right'));
    const divisions = body.all('binary_expression', 'assignment_expression').filter(dividesByConstant);
    if (!isInnermost(site) || divisions.length === 0) return null;
    const divisor = divisions[0].get('right');
    requireEarlyTest(site, divisor);
    const inverse = fn.nameMaker()(`inverse_${divisor.text}`);
    const swaps = divisions
      .filter((node) => node.get('right').key === divisor.key)
      .map((node) =>
        swap(
          { start: fn.file.source.code.lastIndexOf('/', node.get('right').start), end: node.end },
          `${node.operator.replace('/', '*')} ${inverse}`,
        ),
      );
    return {
      edits: expand(loop, {
        before: [declare(fn, fn.typeOf(divisor), inverse, `1 / ${divisor.text}`, true)],
        text: code(loop, swaps),
        scoped: needsScope(site),
      }),
      assumes: [
        {
          name: 'float-rounding',
          clause: `each quotient may be off in its last bit, and ${quote(`1 / ${divisor.text}`)} is finite`,
        },
      ],
    };
  },
};
