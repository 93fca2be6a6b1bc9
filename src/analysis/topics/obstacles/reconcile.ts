// Holds what the compiler said of one copy of a loop against what its machine code shows.
import type { LoopCauseId } from '../../advice/loop-causes.ts';
import type { Obstacle } from '../finding-record.ts';
import { CONDITIONAL_STORE, type CodeSigns, type Sign } from './from-code.ts';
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
const LATE_CHECKS: LoopCauseId[] = ['not-worth-it', 'overlap-checks', 'float-order', 'few-iterations'];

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

export const reconcile = (code: CodeSigns, testimony: Testimony, place: (sign: Sign) => Obstacle): ObstacleList =>
  new Reconciliation(code, testimony, place).list;

class Reconciliation {
  readonly list = new ObstacleList();
  /** The remarks that the code neither confirms nor refutes. They count only if nothing else does. */
  private readonly doubted: Obstacle[] = [];
  private readonly isFoundLegal: boolean;

  constructor(
    private readonly code: CodeSigns,
    private readonly testimony: Testimony,
    private readonly place: (sign: Sign) => Obstacle,
  ) {
    const { list, doubted } = this;
    this.isFoundLegal = this.llvmSays(...LATE_CHECKS);
    this.addFirmSigns();
    for (const remark of testimony.said) {
      const outcome = this.weigh(remark);
      if (outcome === 'stands') list.add(remark);
      else if (outcome === 'doubted') doubted.push(remark);
    }
    if (list.isEmpty) this.addSuspect();
    this.addLesserSigns();
    if (list.isEmpty && doubted.length > 0) list.add(doubted[0]);
  }

  private llvmSays(...causes: LoopCauseId[]): boolean {
    const { isFromGcc, said } = this.testimony;
    return !isFromGcc && said.some(({ cause }) => causes.includes(cause as LoopCauseId));
  }

  private shown(...causes: LoopCauseId[]): Sign[] {
    return this.code.signs.filter(({ cause }) => causes.includes(cause));
  }

  /** Later passes can leave code that looks worse than what the vectorizer saw, and passed. */
  private addFirmSigns(): void {
    const isFoundCountable =
      this.llvmSays('may-overlap', 'dependence') && !this.llvmSays(...EXITS, 'no-counter', 'switch');
    const isOverruled = ({ cause }: Sign): boolean =>
      this.isFoundLegal ? !CALLS.includes(cause) && cause !== 'float-order' : isFoundCountable && EXITS.includes(cause);
    for (const sign of this.code.signs)
      if (sign.weight === 'firm' && !isOverruled(sign)) this.list.add(this.place(sign));
  }

  /** Takes a remark for another way of saying what the code shows: the first of these groups of causes that it does. */
  private standsFor({ name, rows }: Obstacle, ...groups: (LoopCauseId | LoopCauseId[] | false)[]): boolean {
    const signs =
      groups.map((group) => (group ? this.shown(...[group].flat()) : [])).find(({ length }) => length > 0) ?? [];
    for (const sign of signs) this.list.add(sign === signs[0] ? { ...this.place(sign), name, rows } : this.place(sign));
    return signs.length > 0;
  }

  /** A remark is `covered` if the list now says it better, or if the code refutes it. */
  private weigh(remark: Obstacle): 'stands' | 'doubted' | 'covered' {
    const { list, code } = this;
    const { isFromGcc, keepsTraps, isAboutFunction } = this.testimony;
    const cause = remark.cause as LoopCauseId | null;
    switch (cause) {
      case 'call-in-loop':
      case 'may-throw': {
        const mayBeCheck = isFromGcc || cause === 'may-throw';
        const isShown = this.standsFor(
          remark,
          cause,
          [...CALLS, 'volatile-or-atomic'],
          mayBeCheck && CHECKS,
          'whole-values',
        );
        // What the compiler took for a call was an intrinsic, or a small `memcpy`.
        if (!isShown && cause === 'call-in-loop' && !list.rulesOutVectors && (isFromGcc || !isAboutFunction(remark)))
          list.add({ ...remark, cause: 'scalar-operation', callees: [] });
        return 'covered';
      }
      case 'early-exit':
      case 'unknown-trip-count':
      case 'no-counter':
        return this.standsFor(remark, list.has(...EXITS) && EXITS, CHECKS, EXITS) ? 'covered' : 'doubted';
      case 'branches':
      case 'switch': {
        // GCC says "control flow" of every loop that is more than one block, and LLVM 19 "switch" of a call that throws.
        if (list.has(...CALLS, ...EXITS)) return 'doubted';
        const isShown = isFromGcc && this.standsFor(remark, CHECKS, EXITS, keepsTraps && 'trapping-math');
        return isShown || this.standsFor(remark, ['switch', 'fixed-condition', 'branches']) ? 'covered' : 'doubted';
      }
      case 'carried-value':
        if (this.standsFor(remark, cause, RECURRENCES)) return 'covered';
        return list.rulesOutVectors || (code.isFollowed && this.shown(...CHECKS).length > 0) ? 'doubted' : 'stands';
      case 'dependence':
      case 'may-overlap': {
        const isDependence = cause === 'dependence';
        const isInPlace = isDependence && this.shown('same-address').length > 0;
        const mayBeSizes = isDependence && !list.rulesOutVectors;
        const isShown = this.standsFor(
          remark,
          'dependence',
          'chosen-pointer',
          mayBeSizes && 'mixed-sizes',
          isInPlace && 'carried-value',
        );
        if (isShown || (isDependence && !code.hasLoads)) return 'covered';
        return code.hasStores && !list.has(...CALLS) ? 'stands' : 'doubted';
      }
      case 'scalar-operation':
        return list.has(...CALLS, ...EXITS, 'volatile-or-atomic') || this.standsFor(remark, 'whole-values')
          ? 'covered'
          : 'stands';
      case 'indirect-access':
        return this.standsFor(remark, cause, 'wrapping-index') ? 'covered' : 'doubted';
      case 'strided-access':
        return this.standsFor(remark, 'same-address', cause) ? 'covered' : 'doubted';
      case 'float-order':
        return this.standsFor(remark, cause) ? 'covered' : isFromGcc ? 'doubted' : 'stands';
      default:
        return cause === null ? 'doubted' : 'stands';
    }
  }

  /** Nothing is sure. The likeliest cause is then a count that the compiler could not make, or a sign that needs a remark. */
  private addSuspect(): void {
    const { said, isFromGcc, keepsTraps } = this.testimony;
    const uncounted = this.doubted.find(({ cause }) => cause === 'unknown-trip-count');
    const unlikely = [
      said.length > 0 && 'early-exit',
      !isFromGcc && 'wrapping-index',
      !keepsTraps && 'trapping-math',
      'mixed-sizes',
    ];
    const suspect = this.code.signs.find(({ cause, weight }) => weight === 'possible' && !unlikely.includes(cause));
    if (uncounted) this.list.add(uncounted);
    else if (suspect && this.doubted.every(({ cause }) => cause !== 'carried-value'))
      this.list.add(this.place(suspect));
  }

  /** What only makes vectors dear is no cause of a loop that cannot have any, unless it slows the scalar loop too. */
  private addLesserSigns(): void {
    const { list } = this;
    const [isRuledOut, hasCalls] = [list.rulesOutVectors, list.has(...CALLS)];
    for (const sign of this.code.signs) {
      const { cause, weight, detail, isLongStride } = sign;
      const slowsScalar = cause === 'division' || (!hasCalls && (cause === 'fixed-condition' || isLongStride));
      const isConverted = this.isFoundLegal && cause === 'branches' && detail !== CONDITIONAL_STORE;
      if (CHECKS.includes(cause)) list.add(this.place(sign), true);
      else if (weight === 'costly' && !isConverted && (slowsScalar || !isRuledOut)) list.add(this.place(sign));
    }
  }
}
