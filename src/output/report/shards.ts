import { compareText } from '../../analysis/words.ts';
import type { RemarkSet } from '../../model/build.ts';
import type { StringId } from '../../model/ids.ts';
import type { Slice } from '../../model/report/report-index.ts';

/** Files share a script up to this many remarks or findings. One file's are never split. */
const SHARD_ITEMS = 1 << 15;

export interface Shards {
  /** The items of each shard, file after file. */
  items: Int32Array[];
  /** By path. */
  slices: Map<StringId, Slice>;
}

/** Groups items by the file that each is shown in. `paths` has the path of each; without `items`, they count from 0. */
export function shardByFile({ remarks, sources }: RemarkSet, paths: Int32Array, items?: ArrayLike<number>): Shards {
  // Holds each file's number of items, and then where its next item goes.
  const cursors = new Int32Array(remarks.pools.strings.length);
  const usedPaths: StringId[] = [];
  for (let i = 0; i < paths.length; i++) if (cursors[paths[i]]++ === 0) usedPaths.push(paths[i] as StringId);
  usedPaths.sort((a, b) => compareText(sources.get(a)?.name ?? '', sources.get(b)?.name ?? ''));

  const slices = new Map<StringId, Slice>();
  const starts: number[] = [];
  let placed = 0;
  for (const path of usedPaths) {
    const count = cursors[path];
    if (placed + count - (starts.at(-1) ?? -Infinity) > SHARD_ITEMS) starts.push(placed);
    const shard = starts.length - 1;
    slices.set(path, { shard, start: placed - starts[shard], end: placed - starts[shard] + count });
    cursors[path] = placed;
    placed += count;
  }

  const grouped = new Int32Array(paths.length);
  for (let i = 0; i < paths.length; i++) grouped[cursors[paths[i]]++] = items ? items[i] : i;
  return { items: starts.map((start, shard) => grouped.subarray(start, starts[shard + 1])), slices };
}
