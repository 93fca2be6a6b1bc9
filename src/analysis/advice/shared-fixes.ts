import { C_FAMILY, type Fix, RUST } from './catalogue.ts';

/** Changes to a loop that are the same in every language. */
const FIXES: (Omit<Fix, 'languages'> & Partial<Fix>)[] = [
  {
    id: 'interchange',
    text: 'The inner loop walks down a column. Swap it with the loop around it, so that it walks along a row.',
    risk: 'Wrong if an iteration needs what one in a later row but an earlier column wrote. A sum is added in another order.',
    helps: 'cause',
    fits: (s) => (s.has('strided-access') || !s.hasMachineCode) && s.loop.walksColumns,
  },
  {
    id: 'unswitch',
    text: 'The condition is the same on every iteration. Test it once before the loop, and give each answer a loop of its own.',
    risk: 'The loop is then written twice.',
    helps: 'cause',
    fits: (s) => s.has('fixed-condition') && s.loop.fixedChoice === 'if',
  },
  {
    id: 'reorder-statements',
    text: 'If the two statements need nothing of each other within one iteration, let them change places. The dependence then runs forward.',
    risk: 'Wrong if the second statement uses what the first makes on the same iteration.',
    fits: ({ loop }) => loop.dependence?.isBetweenStatements ?? false,
  },
  {
    id: 'reciprocal',
    text: 'The divisor is the same on every iteration. Compute `1 / divisor` before the loop, and multiply by that.',
    risk: 'Each quotient can be off in its last bit, and a tiny divisor has no finite reciprocal.',
    helps: 'always',
    fits: (s) => !s.has('division') && s.verdict !== 'outer' && s.loop.dividesByFixed && s.contains('division'),
  },
  {
    id: 'integer-reciprocal',
    text: 'The divisor is the same on every iteration. Compute a fixed-point reciprocal before the loop and multiply by it, as libdivide and the `strength_reduce` crate do.',
    risk: 'The reciprocal costs a wide division, so a short loop gains nothing. A divisor of 1 needs care.',
    helps: 'cause',
    fits: ({ loop }) => loop.dividesByFixed,
  },
  {
    id: 'generic-callable',
    languages: ['c++', 'rust'],
    text: 'Take the callback by its own type, as a template parameter or an `impl Trait`, so that each caller gets a copy that knows the target.',
    risk: 'The function is compiled once for each type.',
    helps: 'cause',
    fits: (s) => s.isInLoop && s.dispatch === 'parameter',
  },
  {
    id: 'reserve',
    languages: ['c++', 'rust'],
    text: 'Reserve room for all the elements before the loop, so that the container allocates once and copies nothing.',
    risk: 'Room that the loop does not fill stays allocated.',
    helps: 'cause',
    fits: (s) =>
      s.loop.isFor &&
      !s.loop.hasBranch &&
      s.loop.mentions('push', 'push_back', 'emplace_back') &&
      !s.functionMentions('reserve', 'reserve_exact', 'with_capacity'),
  },
  {
    id: 'reuse-buffer',
    text: 'Each iteration makes a buffer of its own. Make one before the loop, and clear it on each iteration.',
    risk: 'The buffer keeps its largest size until the loop ends. It does not fit a buffer that is handed on.',
    helps: 'always',
    fits: (s) => s.loop.makesBuffer && s.contains('allocation'),
  },
];

export const SHARED_FIXES: readonly Fix[] = FIXES.map((fix) => ({ languages: [...C_FAMILY, ...RUST], ...fix }));
