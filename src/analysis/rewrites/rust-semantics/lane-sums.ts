import { braced, operand } from '../layout.ts';
import { precondition, quote } from '../rewrite.ts';
import type { SyntaxNode } from '../syntax.ts';
import { isPlace } from './effects.ts';
import { lastWord } from './lockstep.ts';
import { methodCall, type RustFunction } from './rust-function.ts';
import { peeled, scalarName } from './types.ts';

export const LANES = 8;

/** The slices in `a`, `&a`, `a.iter()` or `a.iter().zip(b)`; null for any other iterator. */
export function slicesOf(fn: RustFunction, iterator: SyntaxNode): SyntaxNode[] | null {
  const call = methodCall(iterator);
  if (call?.method === 'zip') {
    const [left, right] = [call.receiver, call.args[0]].map((side) => slicesOf(fn, side));
    return left?.length === 1 && right?.length === 1 ? [...left, ...right] : null;
  }
  const type = fn.typeOf(iterator);
  const slice =
    call?.method === 'iter' ? call.receiver : iterator.is('reference_expression') ? iterator.get('value') : iterator;
  const isShared = call !== null || (type.kind === 'reference' && !type.isMutable);
  const isNamed =
    isPlace(slice) ||
    (slice.is('index_expression') && slice.all('call_expression').every(({ key }) => key.endsWith('.len()')));
  return isShared && isNamed && peeled(fn.typeOf(slice)).kind === 'sequence' ? [slice] : null;
}

/** Statements that add up `term` for each `pattern` of the slices in lanes, and the expression of the lanes' total. */
export function inLanes(
  fn: RustFunction,
  near: SyntaxNode,
  slices: SyntaxNode[],
  pattern: string,
  term: SyntaxNode | string,
  type = typeof term === 'string' ? '' : scalarName(fn.typeOf(term)),
): { lines: string[]; sums: string } {
  precondition(/^f\d\d$/.test(type), `the type of ${quote(term)} is not known`);
  const newName = fn.nameMaker();
  const [lanes, lane, length] = [newName('lanes', 'partial_sums'), newName('lane'), newName('len', 'length')];
  const words = slices.map((slice) => lastWord(slice.is('index_expression') ? slice.children[0] : slice));
  const [chunks, parts] = ['chunks', 'chunk'].map((kind) =>
    words.map((word) => newName(slices.length > 1 ? `${word}_${kind}` : kind)),
  );
  const isPair = slices.length > 1;
  const zipped = (names: string[], first = '.iter()'): string =>
    isPair ? `${names[0]}${first}.zip(${names[1]})` : names[0];
  const add = (items: string): string =>
    braced(
      near,
      `for (${lane}, ${pattern}) in ${lanes}.iter_mut().zip(${items})`,
      `*${lane} += ${typeof term === 'string' ? term : term.text};`,
    );
  const lines = [
    `let mut ${lanes} = [0.0${type}; ${LANES}];`,
    ...(isPair ? [`let ${length} = ${operand(slices[0])}.len().min(${operand(slices[1])}.len());`] : []),
    ...slices.map(
      (slice, i) => `let ${chunks[i]} = ${operand(slice)}${isPair ? `[..${length}]` : ''}.chunks_exact(${LANES});`,
    ),
    add(zipped(chunks.map((name) => `${name}.remainder()`))),
    braced(near, `for ${isPair ? `(${parts.join(', ')})` : parts[0]} in ${zipped(chunks, '')}`, add(zipped(parts))),
  ];
  return { lines, sums: `${lanes}.iter().sum::<${type}>()` };
}
