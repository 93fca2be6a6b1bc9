import { code, expand, operand, swap } from '../layout.ts';
import type { Rewrite } from '../rewrite.ts';
import { isWritten } from '../rust-semantics/effects.ts';
import { lastWord, longEnough } from '../rust-semantics/lockstep.ts';
import type { RustFunction } from '../rust-semantics/rust-function.ts';
import { indexedIn, type RustLoop, subscriptOf } from '../rust-semantics/rust-loop.ts';
import { peeled, scalarName } from '../rust-semantics/types.ts';
import { integerValue, type SyntaxNode } from '../syntax.ts';

const MAX_TABLE = 65_536;

/** A byte or a masked number cannot pass the end of a table whose length the compiler knows. */
export const fixedSizeTable: Rewrite<RustLoop> = {
  id: 'fixed-size-table',
  title: 'Give the table a length that no index can pass',
  propose(site) {
    const { fn, loop } = site;
    const newName = fn.nameMaker();
    const tables = indexedIn(site).flatMap(({ base, accesses, isOnlyIndexed }) => {
      const type = peeled(fn.typeOf(base));
      const size = Math.max(...accesses.map((node) => valueCount(fn, subscriptOf(node))));
      if (!isOnlyIndexed || size > MAX_TABLE || (type.kind === 'sequence' && type.container === 'array')) return [];
      const name = newName('table', `${lastWord(base)}_table`);
      return {
        line: `let ${name} = &${accesses.some(isWritten) ? 'mut ' : ''}${operand(base)}[..${size}];`,
        swaps: accesses.map(({ children }) => swap(children[0], name)),
        assumption: longEnough(base, String(size)),
      };
    });
    if (tables.length === 0) return null;
    return {
      edits: expand(loop, {
        before: tables.map(({ line }) => line),
        text: code(
          loop,
          tables.flatMap(({ swaps }) => swaps),
        ),
      }),
      assumes: tables.map(({ assumption }) => assumption),
    };
  },
};

/** How many values an index can take. */
function valueCount(fn: RustFunction, expression: SyntaxNode): number {
  const node = expression.bare;
  if (node.is('binary_expression') && node.operator === '&') return (integerValue(node.get('right')) ?? Infinity) + 1;
  if (scalarName(fn.typeOf(node)) === 'u8') return 256;
  if (node.is('type_cast_expression')) return valueCount(fn, node.get('value'));
  return node.key.startsWith('usize::from(') && node.is('call_expression')
    ? valueCount(fn, node.get('arguments').children[0])
    : Infinity;
}
