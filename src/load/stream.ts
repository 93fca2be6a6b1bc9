import { type UserPlaces, userPlaces } from '../analysis/ownership.ts';
import { type LeftOut, NOT_SELECTED, type RemarkTest, remarkTest, selectRows } from '../analysis/select.ts';
import type { Selection } from '../analysis/selection.ts';
import { demangle } from '../binary/demangler.ts';
import type { RemarkWriter } from '../formats/writer.ts';
import type { Build } from '../model/build.ts';
import {
  type ArgumentListId,
  type HotnessId,
  type LocationId,
  NO_ARGUMENTS,
  type StringId,
  type TypeId,
} from '../model/ids.ts';
import { memo } from '../model/memo.ts';
import type { Pools } from '../model/pools.ts';
import type { Damage } from '../model/remark.ts';
import { RemarkTable } from '../model/remark-table.ts';
import type { Progress } from '../system/progress.ts';
import { LocatingSink } from './locating-sink.ts';
import { SourceCatalog } from './source-catalog.ts';
import type { Survey } from './survey.ts';

export interface Streamed {
  /** How many remarks were passed on, with repeats. */
  total: number;
  leftOut: LeftOut[];
  skipped: Damage[];
}

class SelectingSink extends LocatingSink {
  kept = 0;
  leftOut = 0;
  private readonly catalog: SourceCatalog | null;
  private readonly keeps: RemarkTest;
  private readonly places: UserPlaces;

  constructor(
    pools: Pools,
    { rules }: Survey,
    selection: Selection,
    private readonly writer: RemarkWriter,
    private readonly isLedThere: RemarkTest | null,
  ) {
    super(pools);
    this.catalog = selection.file ? new SourceCatalog(pools, rules) : null;
    const sources = this.catalog?.sources ?? new Map();
    this.keeps = remarkTest({ remarks: new RemarkTable(pools), sources, demangle }, selection);
    this.places = userPlaces(pools, sources);
  }

  add(
    type: TypeId,
    symbol: StringId,
    location: LocationId,
    args: ArgumentListId,
    hotness: HotnessId,
    inlining: ArgumentListId,
  ): void {
    this.catalog?.update();
    const isKept =
      this.keeps(type, symbol, location, hotness) ||
      (inlining !== NO_ARGUMENTS && this.keeps(type, symbol, this.places.innermost(location, inlining), hotness)) ||
      this.isLedThere?.(type, symbol, location, hotness);
    if (isKept) {
      this.kept++;
      this.writer.add(type, symbol, location, args, hotness, inlining);
    } else this.leftOut++;
  }
}

/** Tells, by the ids of `pools`, the remarks in a library that a build's machine code leads to a selected file. */
export function ledToSelection(build: Build, selection: Selection, pools: Pools): RemarkTest {
  const { remarks } = build;
  const keyOf = (from: Pools, type: TypeId, location: LocationId, hotness: HotnessId): string =>
    [
      from.text(from.passOf(type)),
      from.text(from.nameOf(type)),
      from.text(from.pathAt(location)),
      from.lineAt(location),
      from.columnAt(location),
      from.exactHotness(hotness),
    ].join();
  const keys = new Map<StringId, Set<string>>();
  for (const row of selectRows(build, selection).rows) {
    if (remarks.inlining(row) === NO_ARGUMENTS) continue;
    const key = keyOf(remarks.pools, remarks.type(row), remarks.location(row), remarks.hotness(row));
    keys.set(remarks.function(row), (keys.get(remarks.function(row)) ?? new Set<string>()).add(key));
  }
  const keysIn = memo((symbol: StringId) => keys.get(remarks.pools.strings.intern(pools.text(symbol))) ?? null);
  return (type, symbol, location, hotness) => keysIn(symbol)?.has(keyOf(pools, type, location, hotness)) ?? false;
}

/** Hands `writer` the selected remarks of all inputs, in their own order and with their repeats. */
export async function streamRemarks(
  inputs: Survey,
  selection: Selection,
  pools: Pools,
  writer: RemarkWriter,
  isLedThere: RemarkTest | null,
  progress?: Progress,
): Promise<Streamed> {
  const sink = new SelectingSink(pools, inputs, selection, writer, isLedThere);
  const skipped = [inputs.skipped];
  for (const [i, file] of inputs.files.entries()) {
    progress?.('Converting remarks', i, inputs.files.length);
    skipped.push((await sink.read({ path: file.path, start: 0, end: Infinity }, inputs.planOf(file))).skipped);
  }
  writer.flush();
  return {
    total: sink.kept,
    leftOut: sink.leftOut > 0 ? [{ count: sink.leftOut, reason: NOT_SELECTED }] : [],
    skipped: skipped.flat(),
  };
}
