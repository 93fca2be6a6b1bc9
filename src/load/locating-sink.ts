import type { DamageReport, RemarkSink } from '../formats/sink.ts';
import type { ArgumentListId, FileId, HotnessId, LocationId, StringId, TypeId } from '../model/ids.ts';
import { memo, memoById } from '../model/memo.ts';
import type { Pools } from '../model/pools.ts';
import type { Damage } from '../model/remark.ts';
import { STDIN } from './discover.ts';
import { locate, type SearchPlan } from './locate.ts';
import { readInput, type Span } from './read-input.ts';

/** Gives the file that each recorded name stands for under `plan`. */
export function fileResolver(pools: Pools, plan: SearchPlan): (recorded: StringId) => FileId {
  const resolve = (recorded: StringId): FileId =>
    pools.internFile(recorded, pools.strings.intern(locate(pools.text(recorded), plan)));
  return memoById(resolve) as (recorded: StringId) => FileId;
}

/** A sink that reads one span after another, finding the files they name and noting their damage. */
export abstract class LocatingSink implements RemarkSink {
  resolveFile: RemarkSink['resolveFile'];
  private readonly resolverFor = memo((plan: SearchPlan) => fileResolver(this.pools, plan));
  private damages: DamageReport[] = [];

  constructor(readonly pools: Pools) {
    this.resolveFile = (recorded) => pools.internFile(recorded, recorded);
  }

  abstract add(
    type: TypeId,
    symbol: StringId,
    location: LocationId,
    args: ArgumentListId,
    hotness: HotnessId,
    inlining: ArgumentListId,
  ): void;

  damage(damage: DamageReport): void {
    this.damages.push(damage);
  }

  /** Damage is on lines counted from the span's start. */
  async read(span: Span, plan: SearchPlan): Promise<{ lines: number; skipped: Damage[] }> {
    this.resolveFile = this.resolverFor(plan);
    this.damages = [];
    const lines = await readInput(span, this);
    const file = span.path === STDIN ? '<stdin>' : span.path;
    return { lines, skipped: this.damages.map((damage) => ({ file, ...damage })) };
  }
}
