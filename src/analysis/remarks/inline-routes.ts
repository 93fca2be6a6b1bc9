import type { Build } from '../../model/build.ts';
import type { Ids, LocationId, Row, StringId } from '../../model/ids.ts';
import { type FrameId, type MachineCode, NO_FRAME } from '../../model/machine-code.ts';
import { memo, memoById } from '../../model/memo.ts';
import { TupleTable } from '../../model/tuple-table.ts';
import { ownershipOf } from '../ownership.ts';
import { frameFunctions } from './frame-functions.ts';

const ANY_COLUMN = -1;

/** A way from a place to the remark's function: the calls, innermost first. */
export type Route = { frame: FrameId; calls: FrameId[] };

/** The ways from a remark's place to its function. Failing its very column, any on its line will do. */
export function routeFinder(build: Build, { frames }: MachineCode, rows: Ids<Row>): (row: Row) => Route[] | undefined {
  const { remarks } = build;
  const { pools } = remarks;
  const { isUserLocation } = ownershipOf(build);
  const functionsOf = frameFunctions(build, frames);
  const table = new TupleTable<number>();
  const places = [true, false].map((isExact) =>
    memoById((location: LocationId) =>
      table.intern(pools.pathAt(location), pools.lineAt(location), isExact ? pools.columnAt(location) : ANY_COLUMN),
    ),
  );

  // Most remarks are in library functions that hold none of the user's code.
  const byFunction = new Map<StringId, Map<number, Route[]>>();
  const isVisited = new Uint8Array(frames.length);
  for (let frame = 1 as FrameId; frame < frames.length; frame++) {
    if (!isUserLocation(frames.location(frame))) continue;
    for (let at = frame; at !== NO_FRAME && !isVisited[at]; at = frames.caller(at)) {
      isVisited[at] = 1;
      for (const symbol of functionsOf(at)) if (!byFunction.has(symbol)) byFunction.set(symbol, new Map());
    }
  }
  for (const row of rows) {
    const byPlace = byFunction.get(remarks.function(row));
    if (byPlace) for (const placeOf of places) byPlace.set(placeOf(remarks.location(row)), []);
  }

  // A function that was itself inlined afterwards shows up in the middle of a chain.
  const holdersOf = memo((call: FrameId) =>
    frames.chain(call).flatMap((outer, i, chain) =>
      (isVisited[outer] ? functionsOf(outer) : [frames.function(outer)]).flatMap((symbol) => {
        const byPlace = byFunction.get(symbol);
        return byPlace?.size ? { byPlace, calls: chain.slice(0, i + 1) } : [];
      }),
    ),
  );
  for (let frame = 1 as FrameId; frame < frames.length; frame++) {
    for (const { byPlace, calls } of holdersOf(frames.caller(frame))) {
      for (const placeOf of places) byPlace.get(placeOf(frames.location(frame)))?.push({ frame, calls });
    }
  }
  return (row) => {
    const byPlace = byFunction.get(remarks.function(row));
    return (
      byPlace && places.map((placeOf) => byPlace.get(placeOf(remarks.location(row)))).find((routes) => routes?.length)
    );
  };
}
