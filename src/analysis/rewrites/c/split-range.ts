import { bodyWithBranch, branchesOf, testsIn } from '../branches.ts';
import {
  type CLoop,
  type CountedLoop,
  counted,
  requireCopyable,
  requireEarlyTest,
  requireFixedRange,
} from '../c-semantics/c-loop.ts';
import { effectsOf, isInvariant, requireNoJumps } from '../c-semantics/effects.ts';
import { braced, expand } from '../layout.ts';
import { quote, type Rewrite } from '../rewrite.ts';
import { integerValue, type SyntaxNode } from '../syntax.ts';

/** For each comparison of the index: the one that holds on the first iterations, and whether that is itself. */
const FIRST_PHASE: Record<string, [string, boolean]> = {
  '<': ['<', true],
  '<=': ['<=', true],
  '>': ['<=', false],
  '>=': ['<', false],
  '==': ['==', true],
  '!=': ['==', false],
};

/** Gives the first iterations, which a test of the index treats apart, a loop of their own. */
export const splitRange: Rewrite<CLoop> = {
  id: 'split-range',
  title: 'Give the first iterations their own loop',
  propose(site) {
    const { fn, loop, body } = site;
    const range = counted(site);
    // From a negative start, a comparison with an unsigned limit could change its answer twice.
    if (!range || integerValue(range.first) === null) return null;
    const { name, first } = range;
    const splits = (condition: SyntaxNode): boolean =>
      condition.is('binary_expression') &&
      condition.operator in FIRST_PHASE &&
      condition.get('left').key === name &&
      fn.typeOf(condition.get('right')).kind === 'integer' &&
      isInvariant(fn, loop, condition.get('right')) &&
      (!/[=!]=/.test(condition.operator) || condition.get('right').key === first.key);
    const test = testsIn(body).find((node) => splits(node.get('condition').bare));
    if (!test) return null;
    requireCopyable(site);
    requireFixedRange(range);
    const effects = effectsOf(fn, body);
    requireNoJumps(effects, 'continue_statement', 'return_statement');
    const condition = test.get('condition').bare;
    requireEarlyTest(site, condition.get('right'));

    const [operator, holdsFirst] = FIRST_PHASE[condition.operator];
    const branches = holdsFirst ? branchesOf(test) : branchesOf(test).toReversed();
    const [start, goesOn, step] = ['initializer', 'condition', 'update'].map((role) => loop.get(role).text);
    const heads = [
      `for (${range.declaresIndex ? '' : start}; ${goesOn} && ${name} ${operator} ${condition.get('right').text}; ${step})`,
      `for (; ${goesOn}; ${step})`,
    ];
    const [early, late] = branches.map((branch, i) => braced(loop, heads[i], bodyWithBranch(body, test, branch)));
    const isNameShared = fn.body.uses(name).some((use) => !loop.holds(use)) || fn.head.uses(name).length > 0;
    const canEndOtherwise = effects.unknown.length > 0 || effects.jumps.some((jump) => jump.is('return_statement'));
    const before = range.declaresIndex ? [start] : [];
    return {
      edits: expand(loop, { before, text: early, after: [late], scoped: range.declaresIndex && isNameShared }),
      assumes:
        mayComeRound(range) && canEndOtherwise
          ? [{ name: 'no-overflow', clause: `${quote(name)} never wraps around` }]
          : [],
      briefLoop: heads[0],
    };
  },
};

/** An unsigned index that is narrower than its bound can wrap around to the first iterations. */
function mayComeRound({ fn, index: { type }, bound }: CountedLoop): boolean {
  const boundType = fn.typeOf(bound);
  return type.kind === 'integer' && !type.isSigned && boundType.kind === 'integer' && boundType.bytes > type.bytes;
}
