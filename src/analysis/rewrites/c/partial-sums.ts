import { type CLoop, counted, requireFixedRange } from '../c-semantics/c-loop.ts';
import { effectsOf, requireKnown, requireNoJumps } from '../c-semantics/effects.ts';
import { floatSums, requireOnlyAdded } from '../c-semantics/reductions.ts';
import { braced, contents, expand, indented, summand, swap } from '../layout.ts';
import { precondition, quote, type Rewrite, reorderedSum } from '../rewrite.ts';
import { integerValue, type SyntaxNode } from '../syntax.ts';

const LANES = 8;

/** Spells out an order of additions that can be done in lanes, which needs no flag or pragma. */
export const partialSums: Rewrite<CLoop> = {
  id: 'several-sums',
  title: `Add into ${LANES} partial sums`,
  propose(site) {
    const { fn, loop, body } = site;
    const [range, [sum, ...others]] = [counted(site), floatSums(site)];
    if (!range?.declaresIndex || !sum || others.length > 0 || integerValue(range.first) === null) return null;
    const { name, index, first, bound } = range;
    const effects = effectsOf(fn, body);
    requireKnown(effects);
    requireNoJumps(effects);
    requireFixedRange(range);
    requireOnlyAdded(sum);
    const type = fn.typeOf(bound);
    precondition(
      type.kind === 'integer' && type.spelling !== '' && index.type.spelling !== '',
      `the type of ${quote(bound)} is not known`,
    );

    const newName = fn.nameMaker();
    const [parts, lane] = [newName('partial', 'partial_sums'), newName('lane')];
    const isAtom = (parent: SyntaxNode | null): boolean =>
      Boolean(parent?.is('subscript_expression', 'subscript_argument_list') || parent?.operator === '+');
    const inLanes = contents(body, [
      ...fn.usesOf(sum.total, body).map((use) => swap(use, `${parts}[${lane}]`)),
      ...fn
        .usesOf(index, body)
        .map((use) => swap(use, isAtom(use.parent) ? `${name} + ${lane}` : `(${name} + ${lane})`)),
    ]);
    const eachLane = `for (int ${lane} = 0; ${lane} < ${LANES}; ${lane}++)`;
    const whole = `for (; ${name} < ${bound.text} && ${summand(bound)} - ${name} >= ${LANES}; ${name} += ${LANES})`;
    return {
      edits: expand(loop, {
        before: [
          `${sum.total.type.spelling} ${parts}[${LANES}] = {0};`,
          `${index.type.spelling} ${name} = ${first.text};`,
        ],
        text: braced(loop, whole, braced(loop, eachLane, inLanes)),
        after: [
          braced(loop, `for (; ${name} < ${bound.text}; ${name}++)`, contents(body)),
          `${eachLane}\n${indented(loop, `${sum.total.name.text} += ${parts}[${lane}];`)}`,
        ],
        scoped: fn.body.uses(name).some((use) => !loop.holds(use)) || fn.head.uses(name).length > 0,
      }),
      assumes: [reorderedSum(sum.total.name)],
    };
  },
};
