// What one iteration of a source loop takes from another. These are the likely readings that explain a miss: they rest
// on names alone, and prove nothing.
import { memoPerObject } from '../../../model/memo.ts';
import { integerValue, type SyntaxNode } from '../../rewrites/syntax.ts';
import type { Element, LoopSyntax, Update } from './loop-syntax.ts';

/** Two accesses to one array that can reach the same element on different iterations. */
export interface Dependence {
  write: Element;
  /** It is the write itself where that updates an element whose index is loaded, as a histogram does. */
  other: Element;
  /** How many iterations after the write the other access comes: negative if before, text if it is no literal. */
  distance: number | string | null;
  /** Whether running each statement for several iterations at once would swap the two. */
  isBackward: boolean;
  /** Whether it would turn forward if two statements changed places. */
  isBetweenStatements: boolean;
}

/** Multiples of expressions, by their text. The constant has the empty text. */
type Affine = Map<string, number>;

function addTerms(into: Affine, expression: SyntaxNode, factor: number, syntax: LoopSyntax): Affine {
  const node = expression.bare;
  const [left, right] = node.children;
  const constant = /^-\d+$/.test(node.key) ? Number(node.key) : integerValue(node);
  const scale =
    node.is('binary_expression') && node.operator === '*' ? (integerValue(left) ?? integerValue(right)) : null;
  const value = node.is('identifier') && syntax.locals.has(node.key) ? syntax.initialValueOf(node.key) : null;
  if (constant !== null) into.set('', (into.get('') ?? 0) + factor * constant);
  else if (node.is('binary_expression') && (node.operator === '+' || node.operator === '-')) {
    addTerms(into, left, factor, syntax);
    addTerms(into, right, node.operator === '-' ? -factor : factor, syntax);
  } else if (scale !== null) addTerms(into, integerValue(left) === null ? left : right, factor * scale, syntax);
  else if (node.is('unary_expression') && node.operator === '-') addTerms(into, left, -factor, syntax);
  else if (node.is('cast_expression', 'type_cast_expression')) addTerms(into, node.get('value'), factor, syntax);
  else if (value && value.end <= node.start && !syntax.updates.some(({ target }) => target.key === node.key))
    addTerms(into, value, factor, syntax);
  else into.set(node.key, (into.get(node.key) ?? 0) + factor);
  return into;
}

const statementOf = ({ node }: Element): SyntaxNode =>
  node.around('expression_statement', 'declaration', 'let_declaration') ?? node;

/** Undefined if the two never meet on different iterations, and null if that cannot be told. */
function distanceOf(syntax: LoopSyntax, write: Element, other: Element): Dependence['distance'] | undefined {
  const { counters, locals, updates } = syntax;
  const varies = (term: string): boolean =>
    (term.match(/[A-Za-z_]\w*/g) ?? []).some(
      (name) => counters.has(name) || locals.has(name) || updates.some(({ target }) => target.key === name),
    );
  let distance: Dependence['distance'] | undefined;
  for (let dimension = 0; dimension < Math.max(write.subscripts.length, other.subscripts.length, 1); dimension++) {
    const [ours, theirs] = [write, other].map(({ subscripts }) => subscripts[dimension]);
    const place: Affine = ours ? addTerms(new Map(), ours, 1, syntax) : new Map();
    const gap = [...(theirs ? addTerms(new Map(place), theirs, -1, syntax) : place)].filter(
      ([, factor]) => factor !== 0,
    );
    if (dimension === 0) place.set(write.base.key, 1);
    const stride = [...place].reduce(
      (sum, [term, factor]) => sum + factor * (counters.get(term) ?? (varies(term) ? Number.NaN : 0)),
      0,
    );
    // A subscript such as `i % 8` can come round to the same element.
    const wraps = [...place.keys()].some((term) => /[%&/]|>>/.test(term) && varies(term));
    if (gap.length === 0 && stride !== 0 && !wraps) return undefined;
    if (gap.length === 0 && wraps) distance = null;
    if (gap.length === 0) continue;
    const [[term, factor]] = gap;
    if (gap.length > 1 || Number.isNaN(stride) || varies(term)) distance = null;
    else if (term === '' && !Number.isInteger(factor / stride)) return undefined;
    else distance = term === '' ? factor / stride : factor === stride ? term : null;
  }
  return distance;
}

/** The one that is most surely in the way comes first. */
export const dependencesIn = memoPerObject((syntax: LoopSyntax): Dependence[] => {
  const found: Dependence[] = [];
  const reads = syntax.elements.filter(({ isRead }) => isRead);
  for (const write of syntax.elements.filter(({ isWrite }) => isWrite)) {
    // A pointer that each iteration sets anew names another array each time.
    const { key } = write.base;
    if (
      syntax.locals.has(key) ||
      syntax.updates.some(({ node, target }) => target.key === key && node.operator === '=')
    )
      continue;
    for (const other of reads.filter(({ base, field }) => base.key === write.base.key && field === write.field)) {
      const distance = syntax.isLookup(write) || syntax.isLookup(other) ? null : distanceOf(syntax, write, other);
      if (distance === undefined) continue;
      const isApart = statementOf(write) !== statementOf(other);
      const isWriteFirst = isApart && write.node.start < other.node.start;
      const isBackward = typeof distance === 'number' ? distance > 0 !== isWriteFirst : true;
      found.push({
        write,
        other,
        distance,
        isBackward,
        isBetweenStatements: isApart && isBackward && typeof distance === 'number',
      });
    }
  }
  const certainty = ({ distance, isBackward }: Dependence): number =>
    !isBackward ? Infinity : typeof distance === 'number' ? Math.abs(distance) : distance === null ? 2e9 : 1e9;
  return found.sort((a, b) => certainty(a) - certainty(b) || 0);
});

const GATHERING = /^([-+*|&^]=|\+\+|--)$/;

/** The updates of variables from outside the loop whose new value the next iteration reads. Counters and sums are none. */
export const carriedIn = memoPerObject((syntax: LoopSyntax): Update[] => {
  const { counters, locals, updates, tree } = syntax;
  return updates.filter(({ target }) => {
    const root = target.all('identifier', 'self', 'this')[0];
    if (!target.is('identifier', 'field_expression') || !root || locals.has(root.key) || counters.has(target.key))
      return false;
    if (syntax.elements.some(({ node }) => target.holds(node))) return false;
    const own = updates.filter((update) => update.target.key === target.key);
    const uses = tree
      .all(target.type)
      .filter((use) => use.key === target.key && !own.some((update) => update.target === use));
    const isValueUsed = own.some(
      ({ node }) => !node.parent?.is('expression_statement', 'block', 'for_statement', 'comma_expression', 'match_arm'),
    );
    const isGathered = own.every(
      ({ node }) =>
        GATHERING.test(node.operator) &&
        node.operator[0].replace('-', '+') === own[0].node.operator[0].replace('-', '+'),
    );
    if (isGathered && uses.length === 0 && !isValueUsed) return false;
    const [first] = own;
    const isSpelledOut =
      /^[+*|&^]$/.test(first.value?.bare.operator ?? '') && first.value?.bare.children.includes(uses[0]);
    if (own.length === 1 && uses.length === 1 && isSpelledOut) return false;
    return first.node.operator !== '=' || uses.some((use) => first.isConditional || use.start < first.node.end);
  });
});

/** The update that keeps the least or greatest value so far, if the loop has one. */
export const runningExtremeIn = (syntax: LoopSyntax): Update | undefined =>
  syntax.updates.find(({ node, target, value }) => {
    if (node.operator !== '=' || !value) return false;
    const test = (
      value.bare.is('conditional_expression') ? value.bare : node.around('if_statement', 'if_expression')
    )?.field('condition')?.bare;
    const isCompared =
      test && /^[<>]=?$/.test(test.operator) && test.children.some((side) => side.bare.key === target.key);
    const isChosen =
      /(^|[.:])f?m(in|ax)f?$/.test(value.bare.field('function')?.key ?? '') &&
      value.all(target.type).some(({ key }) => key === target.key);
    return isCompared || isChosen;
  });
