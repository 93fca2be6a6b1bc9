// Holds what the compiler said of one copy of a loop against what its machine code shows.
import type { LoopCauseId } from '../../advice/loop-causes.ts';
import type { Obstacle } from '../finding-record.ts';
import type { CodeSigns, Sign } from './from-code.ts';
import { CALLS, CHECKS, EXITS, ObstacleList } from './obstacle-list.ts';

export interface Testimony {
  said: Obstacle[];
  isFromGcc: boolean;
  /** Whether GCC may not run a floating-point operation that the program would have skipped. */
  keepsTraps: boolean;
  /** Whether a remark about a call stands where the inliner saw one, as opposed to an intrinsic. */
  isAboutFunction(obstacle: Obstacle): boolean;
}

const RECURRENCES: LoopCauseId[] = ['carried-value', 'float-order', 'float-min-max', 'dependence'];
/** LLVM gets to these only if it found no fault with the loop's exits, its calls and its variables. */
const LATE_CHECKS = ['not-worth-it', 'overlap-checks', 'float-order', 'few-iterations'];

/** Without machine code, only the remarks that repeat another are left out. */
export function fromRemarksAlone(said: readonly Obstacle[]): ObstacleList {
  const list = new ObstacleList();
  for (const item of said) list.add(item);
  if (list.has('call-in-loop')) list.remove('scalar-operation', 'branches', 'may-throw');
  if (list.has('volatile-or-atomic')) list.remove('scalar-operation');
  if (list.has(...EXITS)) list.remove('no-counter');
  if (list.has('early-exit') && list.get('unknown-trip-count')?.name === 'CantComputeNumberOfIterations')
    list.remove('unknown-trip-count');
  return list;
}

export function reconcile(code: CodeSigns, testimony: Testimony, place: (sign: Sign) => Obstacle): ObstacleList {
  const { said, isFromGcc, keepsTraps } = testimony;
  const list = new ObstacleList();
  const shown = (...causes: LoopCauseId[]): Sign[] => code.signs.filter(({ cause }) => causes.includes(cause));
  const isFoundLegal = said.some(({ cause }) => LATE_CHECKS.includes(cause ?? '')) && !isFromGcc;
  const says = (...causes: string[]): boolean => said.some(({ cause }) => causes.includes(cause ?? ''));
  const isFoundCountable = !isFromGcc && says('may-overlap', 'dependence') && !says(...EXITS, 'no-counter', 'switch');
  for (const sign of code.signs) {
    const isOverruled = isFoundLegal
      ? !CALLS.includes(sign.cause) && sign.cause !== 'float-order'
      : isFoundCountable && EXITS.includes(sign.cause);
    if (sign.weight === 'firm' && !isOverruled) list.add(place(sign));
  }

  /** Takes a remark for another way of saying what the code shows. */
  function standsFor({ name, rows }: Obstacle, ...causes: LoopCauseId[]): boolean {
    const signs = shown(...causes);
    for (const sign of signs) list.add(sign === signs[0] ? { ...place(sign), name, rows } : place(sign));
    return signs.length > 0;
  }

  /** The remarks that the code neither confirms nor refutes. They count only if nothing else does. */
  const doubted: Obstacle[] = [];
  for (const item of said) {
    const cause = item.cause as LoopCauseId | null;
    const isNamedAlike = (): boolean => cause !== null && standsFor(item, cause);
    switch (cause) {
      case 'call-in-loop':
      case 'may-throw':
        if (isNamedAlike() || standsFor(item, ...CALLS, 'volatile-or-atomic')) break;
        if ((isFromGcc || cause === 'may-throw') && standsFor(item, ...CHECKS)) break;
        if (cause === 'call-in-loop' && !list.rulesOutVectors && (isFromGcc || !testimony.isAboutFunction(item)))
          list.add({ ...item, cause: 'scalar-operation', callees: [] });
        break;
      case 'early-exit':
      case 'unknown-trip-count':
      case 'no-counter':
        if (isNamedAlike() || standsFor(item, ...EXITS) || standsFor(item, ...CHECKS)) break;
        if (cause === 'unknown-trip-count') doubted.unshift(item);
        else doubted.push(item);
        break;
      case 'branches':
      case 'switch':
        // GCC says "control flow" of every loop that is more than one block, and LLVM 19 "switch" of a call that throws.
        if (list.has(...CALLS, ...EXITS)) doubted.push(item);
        else if (isFromGcc && (standsFor(item, ...CHECKS) || standsFor(item, ...EXITS))) break;
        else if (isFromGcc && keepsTraps && standsFor(item, 'trapping-math')) break;
        else if (!standsFor(item, 'switch', 'fixed-condition', 'branches')) doubted.push(item);
        break;
      case 'carried-value':
        if (!isNamedAlike() && !standsFor(item, ...RECURRENCES)) {
          if (list.rulesOutVectors || (code.isFollowed && shown(...CHECKS).length > 0)) doubted.push(item);
          else list.add(item);
        }
        break;
      case 'dependence':
      case 'may-overlap':
        if (standsFor(item, 'dependence') || standsFor(item, 'chosen-pointer')) break;
        if (code.hasStores && shown(...CALLS).length === 0) list.add(item);
        else doubted.push(item);
        break;
      case 'scalar-operation':
        if (!list.has(...CALLS, ...EXITS, 'volatile-or-atomic')) list.add(item);
        break;
      case 'strided-access':
      case 'indirect-access':
        if (
          cause === 'indirect-access'
            ? isNamedAlike() || standsFor(item, 'wrapping-index')
            : standsFor(item, 'same-address') || isNamedAlike()
        )
          break;
        doubted.push(item);
        break;
      case 'float-order':
        if (isNamedAlike()) break;
        if (isFromGcc) doubted.push(item);
        else list.add(item);
        break;
      case null:
        doubted.push(item);
        break;
      default:
        list.add(item);
    }
  }

  if (list.isEmpty && doubted[0]?.cause === 'unknown-trip-count') list.add(doubted[0]);
  if (list.isEmpty) {
    const suspects = shown(
      ...CHECKS,
      'chosen-pointer',
      'same-address',
      'may-overlap',
      ...(isFromGcc ? (['wrapping-index'] as const) : []),
      ...(keepsTraps ? (['trapping-math'] as const) : []),
    );
    if (suspects.length > 0 && doubted.every(({ cause }) => cause !== 'carried-value')) list.add(place(suspects[0]));
  }
  // What only makes vectors dear is no cause of a loop that cannot have any, unless it slows the scalar loop too.
  const isRuledOut = list.rulesOutVectors;
  const hasCalls = list.has(...CALLS);
  for (const sign of code.signs) {
    const slowsScalar =
      sign.cause === 'division' || (!hasCalls && (sign.cause === 'fixed-condition' || sign.isLongStride));
    if (CHECKS.includes(sign.cause)) list.add(place(sign), true);
    else if (sign.weight === 'costly' && (slowsScalar || !isRuledOut)) list.add(place(sign));
  }
  if (list.isEmpty && doubted.length > 0) list.add(doubted[0]);
  return list;
}
