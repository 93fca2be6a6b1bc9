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

/** A function on an inline chain, with the places of its remarks. */
interface Holder {
  frame: FrameId;
  byPlace: Map<number, Route[]>;
}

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
  // Each chain shares the holders of the one that it extends, and its calls are listed only for a route that is found.
  const holdersOf = memo((call: FrameId): readonly Holder[] => {
    const outer = frames.caller(call) === NO_FRAME ? [] : holdersOf(frames.caller(call));
    const own = (isVisited[call] ? functionsOf(call) : [frames.function(call)]).flatMap((symbol) => {
      const byPlace = byFunction.get(symbol);
      return byPlace?.size ? { byPlace, frame: call } : [];
    });
    return own.length > 0 ? [...own, ...outer] : outer;
  });
  for (let frame = 1 as FrameId; frame < frames.length; frame++) {
    const call = frames.caller(frame);
    for (const holder of call === NO_FRAME ? [] : holdersOf(call)) {
      for (const placeOf of places) {
        const routes = holder.byPlace.get(placeOf(frames.location(frame)));
        if (!routes) continue;
        const chain = frames.chain(call);
        routes.push({ frame, calls: chain.slice(0, chain.indexOf(holder.frame) + 1) });
      }
    }
  }
  return (row) => {
    const byPlace = byFunction.get(remarks.function(row));
    return (
      byPlace && places.map((placeOf) => byPlace.get(placeOf(remarks.location(row)))).find((routes) => routes?.length)
    );
  };
}
