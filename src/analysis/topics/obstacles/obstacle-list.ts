import { NO_LOCATION } from '../../../model/ids.ts';
import { causeWithId, ownNameOf } from '../../advice/causes.ts';
import { LOOP_CAUSES, type LoopCauseId } from '../../advice/loop-causes.ts';
import type { Obstacle } from '../finding-record.ts';

const PRECEDENCE = new Map<string | null, number>(LOOP_CAUSES.map(({ id }, place) => [id, place]));
// A remark that the catalogue does not know comes after all that it does, but before the note on a pragma.
PRECEDENCE.set(null, LOOP_CAUSES.length - 1.5);

export const CALLS: LoopCauseId[] = ['missing-instruction', 'call-in-loop', 'growth'];
export const EXITS: LoopCauseId[] = ['unknown-trip-count', 'early-exit', 'reloaded-bound'];
export const CHECKS: LoopCauseId[] = ['bounds-check', 'may-panic'];

export const obstacle = (cause: LoopCauseId, fields: Partial<Obstacle> = {}): Obstacle => ({
  cause,
  name: ownNameOf(cause),
  at: NO_LOCATION,
  detail: '',
  callees: [],
  rows: [],
  ...fields,
});

/** A loop's obstacles, one for each cause. */
export class ObstacleList {
  private items: Obstacle[] = [];
  /** Those that are there, but that the compiler could have coped with. */
  private readonly minor = new Set<Obstacle>();

  get(...causes: LoopCauseId[]): Obstacle | undefined {
    return this.items.find(({ cause }) => causes.includes(cause as LoopCauseId));
  }

  has(...causes: LoopCauseId[]): boolean {
    return this.get(...causes) !== undefined;
  }

  get isEmpty(): boolean {
    return this.items.every(({ cause }) => cause === 'pragma-ignored');
  }

  get rulesOutVectors(): boolean {
    return this.items.some((item) => item.cause && causeWithId(item.cause).rulesOutVectors && !this.minor.has(item));
  }

  /** A cause that is there already gains what it lacks, and takes the name of the first remark that confirms it. */
  add(added: Obstacle, isMinor = false): void {
    const known = this.items.find(
      ({ cause, name }) => cause === added.cause && (cause !== null || name === added.name),
    );
    if (!known) {
      this.items.push(added);
      if (isMinor) this.minor.add(added);
      return;
    }
    if (!isMinor) this.minor.delete(known);
    if (known.rows.length === 0 && added.rows.length > 0) known.name = added.name;
    known.rows = [...new Set([...known.rows, ...added.rows])];
    known.callees = [...new Set([...known.callees, ...added.callees])];
    known.at ||= added.at;
    known.detail ||= added.detail;
  }

  addAll(other: ObstacleList): void {
    for (const item of other.items) this.add(item, other.minor.has(item));
  }

  remove(...causes: LoopCauseId[]): void {
    this.items = this.items.filter(({ cause }) => !causes.includes(cause as LoopCauseId));
  }

  /** The main one first. */
  inOrder(): Obstacle[] {
    const placeOf = (item: Obstacle): number =>
      (PRECEDENCE.get(item.cause) as number) + (this.minor.has(item) ? PRECEDENCE.size : 0);
    return this.items.toSorted((a, b) => placeOf(a) - placeOf(b));
  }
}
