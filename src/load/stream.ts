import { type LeftOut, NOT_SELECTED, type RemarkTest, remarkTest } from '../analysis/select.ts';
import type { Selection } from '../analysis/selection.ts';
import { demangle } from '../binary/demangler.ts';
import type { RemarkWriter } from '../formats/writer.ts';
import type { ArgumentListId, HotnessId, LocationId, StringId, TypeId } from '../model/ids.ts';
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

  constructor(
    pools: Pools,
    { rules }: Survey,
    selection: Selection,
    private readonly writer: RemarkWriter,
  ) {
    super(pools);
    this.catalog = selection.file ? new SourceCatalog(pools, rules) : null;
    const sources = this.catalog?.sources ?? new Map();
    this.keeps = remarkTest({ remarks: new RemarkTable(pools), sources, demangle }, selection);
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
    if (this.keeps(type, symbol, location, hotness)) {
      this.kept++;
      this.writer.add(type, symbol, location, args, hotness, inlining);
    } else this.leftOut++;
  }
}

/** Hands `writer` the selected remarks of all inputs, in their own order and with their repeats. */
export async function streamRemarks(
  inputs: Survey,
  selection: Selection,
  pools: Pools,
  writer: RemarkWriter,
  progress?: Progress,
): Promise<Streamed> {
  const sink = new SelectingSink(pools, inputs, selection, writer);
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
