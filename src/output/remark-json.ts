import { describeArgument, describeScalars } from '../analysis/describe.ts';
import type { RemarkSet } from '../model/build.ts';
import { type ArgumentId, type ArgumentListId, type Ids, NO_ARGUMENTS, type Row } from '../model/ids.ts';
import { memoInArray } from '../model/memo.ts';
import { jsonText } from './json.ts';

/** The JSON of each row's `Remark`. Arguments are most of it, and each distinct one is serialized once. */
export function* remarksAsJson(set: RemarkSet, rows: Ids<Row>): Generator<string> {
  const { remarks } = set;
  const { pools } = remarks;
  const argumentJson = memoInArray(pools.arguments.length, (id: ArgumentId) =>
    JSON.stringify(describeArgument(pools, id)),
  );

  function listJson(list: ArgumentListId): string {
    const { items, offsets } = pools.argumentLists;
    let json = '';
    for (let at = offsets[list]; at < offsets[list + 1]; at++)
      json += (json && ',') + argumentJson(items[at] as ArgumentId);
    return `[${json}]`;
  }

  for (const row of rows) {
    const scalars = describeScalars(set, row);
    // The built-in is quicker, but refuses a bigint.
    const head = (scalars.hotness === null ? JSON.stringify(scalars) : jsonText(scalars)).slice(0, -1);
    const inlining = remarks.inlining(row) === NO_ARGUMENTS ? '' : `,"inlining":${listJson(remarks.inlining(row))}`;
    const change = pools.changeOf(remarks.type(row));
    yield `${head},"args":${listJson(remarks.arguments(row))}${inlining}${change ? `,"added":${change === 'added'}` : ''}}`;
  }
}
