import { code, expand, operand, swap } from '../layout.ts';
import { type Assumption, type Proposal, quote, type TextEdit } from '../rewrite.ts';
import type { SyntaxNode } from '../syntax.ts';
import { isWritten } from './effects.ts';
import { hasAtLeast, type Indexed, indexedIn, type RangeLoop, subscriptOf } from './rust-loop.ts';
import { scalarName } from './types.ts';

/** An iterator that takes the place of indexing one sequence. */
export interface Walk {
  base: SyntaxNode;
  iterator: string;
  /** Names for its item, the best first. */
  names: string[];
  /** Whether the pattern takes the item out of its reference. */
  byValue: boolean;
  swaps(name: string): TextEdit[];
  assumes: Assumption[];
}

export const lastWord = (place: SyntaxNode): string => /\w+$/.exec(place.key)?.[0].toLowerCase() ?? 'item';

export const longEnough = (base: SyntaxNode, count: string): Assumption => ({
  name: 'in-bounds',
  clause: `${quote(base)} has at least ${quote(count)} elements`,
});

/** Whether a loop may change the elements, which a method can unless they are numbers. */
export function isChanged({ fn }: RangeLoop, { base, accesses }: Indexed): boolean {
  const binding = fn.bindingOf(base.all('identifier', 'self')[0]);
  const canChange = binding?.type.kind === 'reference' ? binding.type.isMutable : binding?.isMutable;
  return accesses.some(
    (node) => isWritten(node) || (canChange && node.parent?.role === 'function' && !scalarName(fn.typeOf(node))),
  );
}

/** The walk over a sequence that is only ever indexed by the loop's index. */
export function elementWalk(range: RangeLoop, sequence: Indexed): Walk | null {
  const { fn, index, first, bound, startsAtZero } = range;
  const { base, accesses, isOnlyIndexed } = sequence;
  if (!isOnlyIndexed || accesses.some((node) => subscriptOf(node).key !== index)) return null;
  const isMutable = isChanged(range, sequence);
  const byValue =
    !isMutable &&
    scalarName(fn.typeOf(accesses[0])) !== '' &&
    !accesses.some(({ parent }) => parent?.is('reference_expression'));
  const end = bound.key === `${base.key}.len()` ? '' : range.count;
  const part = startsAtZero && end === '' ? '' : `[${startsAtZero ? '' : first.text}..${end}]`;
  const assumes = hasAtLeast(range, base, bound) ? [] : [longEnough(base, bound.text)];
  if (!startsAtZero) assumes.push({ name: 'in-bounds', clause: `${quote(bound)} is at least ${quote(first)}` });
  const word = lastWord(base);
  const derefs = (node: SyntaxNode): boolean =>
    !byValue && !(node.parent?.is('field_expression', 'index_expression') && node.parent.children[0] === node);
  return {
    base,
    iterator: `${operand(base)}${part}.${isMutable ? 'iter_mut' : 'iter'}()`,
    names: [
      ...(/\w\w[^s]s$/.test(word) ? [word.slice(0, -1)] : []),
      word.length === 1 ? `${word}${index}` : `${word}_${index}`,
    ],
    byValue,
    swaps: (name) => accesses.map((node) => swap(node, derefs(node) ? `*${name}` : name)),
    assumes,
  };
}

/** Turns a loop over a range into one over `walks`, and over each other sequence that it indexes plainly. */
export function inLockstep(range: RangeLoop, special: readonly Walk[]): Proposal {
  const { fn, loop, body, index, startsAtZero } = range;
  const walks = indexedIn(range).flatMap(
    (sequence) => special.find(({ base }) => base.key === sequence.base.key) ?? elementWalk(range, sequence) ?? [],
  );
  const newName = fn.nameMaker(loop);
  const names = walks.map((walk) => newName(...walk.names));
  const swaps = walks.flatMap((walk, i) => walk.swaps(names[i]));
  const isSwapped = (use: SyntaxNode): boolean => swaps.some(({ start, end }) => start <= use.start && use.end <= end);
  const needsIndex = !body.uses(index).every(isSwapped) || new RegExp(`\\{${index}[:}]`).test(body.text);
  const patterns = walks.map(({ byValue }, i) => `${byValue ? '&' : ''}${names[i]}`);
  const iterators = walks.map(({ iterator }) => iterator);
  if (needsIndex && !startsAtZero) {
    patterns.unshift(index);
    iterators.unshift(`(${range.first.text}..${range.count})`);
  }
  const pattern = patterns.reduce((left, right) => `(${left}, ${right})`);
  const iterator = iterators.reduce((left, right) => `${left}.zip(${right})`);
  const counts = needsIndex && startsAtZero;
  const header = [
    swap(loop.get('pattern'), counts ? `(${index}, ${pattern})` : pattern),
    swap(loop.get('value'), counts ? `${iterator}.enumerate()` : iterator),
  ];
  const before = new RegExp(`\\b${range.count.replace(/\W/g, '')}\\b`).test(iterator) ? range.naming : [];
  return {
    edits: expand(loop, { before, text: code(loop, [...header, ...swaps]) }),
    assumes: walks.flatMap(({ assumes }) => assumes),
  };
}
