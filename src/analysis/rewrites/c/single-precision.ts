import { type CLoop, isInnermost } from '../c-semantics/c-loop.ts';
import { swap } from '../layout.ts';
import { precondition, quote, quoteAll, type Rewrite } from '../rewrite.ts';
import type { SyntaxNode } from '../syntax.ts';

const DOUBLE_FUNCTION = /^(sqrt|fabs|floor|ceil|fmin|fmax|exp|log|sin|cos|pow)$/;

/** One `0.5` or `sqrt` among floats converts every value to double and back, and halves the lanes. */
export const singlePrecision: Rewrite<CLoop> = {
  id: 'single-precision',
  title: 'Compute in `float`, not in `double`',
  propose(site) {
    const { fn, body } = site;
    const bytesOf = (node: SyntaxNode): number => {
      const type = fn.typeOf(node);
      return type.kind === 'float' ? type.bytes : 0;
    };
    const values = body.all(
      'identifier',
      'subscript_expression',
      'field_expression',
      'pointer_expression',
      'cast_expression',
    );
    const literals = body.all('number_literal').filter((node) => bytesOf(node) === 8);
    const calls = fn.dialect.isCpp
      ? []
      : body.all('identifier').filter((node) => node.role === 'function' && DOUBLE_FUNCTION.test(node.key));
    const widening = [...literals, ...calls];
    if (!isInnermost(site) || widening.length === 0 || !values.some((node) => bytesOf(node) === 4)) return null;
    const double = values.find((node) => bytesOf(node) === 8);
    precondition(!double, `${quote(double ?? '')} is a double, so the precision may be wanted`);
    const extreme = literals.find((node) => Math.abs(Math.fround(Number(node.key)) / Number(node.key) - 1) > 1e-6);
    precondition(!extreme, `${quote(extreme ?? '')} does not fit in a float`);
    return {
      edits: widening.map((node) => swap(node, `${node.text}f`)),
      assumes: [
        {
          name: 'float-rounding',
          clause: `single precision is enough for the arithmetic with ${quoteAll(widening, 'and')}`,
        },
      ],
    };
  },
};
