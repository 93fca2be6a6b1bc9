import type { ArgumentId, ArgumentListId, FileId, HotnessId, LocationId, StringId, TypeId } from '../ids.ts';
import { Pools } from '../pools.ts';
import { type VarintReader, VarintWriter } from './varints.ts';

/** Gives the ids of one pool new numbers, in order of first use. Id 0 stays 0. */
class Renumbering<Id extends number> {
  private readonly newIds: Int32Array;
  /** The old id by new id. */
  readonly oldIds: Int32Array;
  length = 1;

  constructor(capacity: number) {
    this.newIds = new Int32Array(capacity);
    this.oldIds = new Int32Array(capacity);
  }

  of(id: number): Id {
    const known = this.newIds[id];
    if (known !== 0 || id === 0) return known as Id;
    this.oldIds[this.length] = id;
    this.newIds[id] = this.length;
    return this.length++ as Id;
  }
}

/**
 * The part of some pools that a report uses. It translates ids as a `PoolCopier` does, but without hashing.
 * What it writes depends only on the order of the calls, and holds nothing that was not asked for.
 */
export class PoolSubset {
  private readonly strings: Renumbering<StringId>;
  private readonly paths: Renumbering<FileId>;
  private readonly locations: Renumbering<LocationId>;
  private readonly arguments: Renumbering<ArgumentId>;
  private readonly lists: Renumbering<ArgumentListId>;
  private readonly types: Renumbering<TypeId>;
  private readonly hotnesses: Renumbering<HotnessId>;

  constructor(private readonly pools: Pools) {
    // Room is left for a name for each file.
    this.strings = new Renumbering(pools.strings.length + pools.files.length);
    this.paths = new Renumbering(pools.strings.length);
    this.locations = new Renumbering(pools.locations.length);
    this.arguments = new Renumbering(pools.arguments.length);
    this.lists = new Renumbering(pools.argumentLists.length);
    this.types = new Renumbering(pools.types.length);
    this.hotnesses = new Renumbering(pools.hotness.length);
  }

  string(id: StringId): StringId {
    return this.strings.of(id);
  }
  location(id: LocationId): LocationId {
    return this.locations.of(id);
  }
  argumentList(id: ArgumentListId): ArgumentListId {
    return this.lists.of(id);
  }
  type(id: TypeId): TypeId {
    return this.types.of(id);
  }
  hotness(id: HotnessId): HotnessId {
    return this.hotnesses.of(id);
  }

  /** The subset as bytes for `readPools`. Each file goes by the one name that `nameOf` gives for its path. */
  pack(nameOf: (path: StringId) => string): Uint8Array {
    const { pools, strings, paths, locations } = this;
    const { argumentLists } = pools;
    const out = new VarintWriter(4096 + pools.strings.items.length + 4 * argumentLists.items.length);
    // Each table is written before those that it refers to, since writing it is what selects their entries.
    this.writeLists(out);
    writeTuples(out, this.arguments, (id, field) => {
      const value = pools.arguments.get(id, field);
      return field === 2 ? locations.of(value) : strings.of(value);
    });
    writeTuples(out, locations, (id, field) =>
      field === 0 ? paths.of(pools.pathAt(id)) : pools.locations.get(id, field),
    );
    writeTuples(out, paths, (path, field) =>
      field === 2 ? 1 : strings.of(pools.strings.intern(nameOf(path as number as StringId))),
    );
    writeTuples(out, this.types, (id, field) =>
      field === 0 ? pools.types.get(id, 0) : strings.of(pools.types.get(id, field)),
    );
    writeTuples(out, this.hotnesses, (id, field) => pools.hotness.get(id, field));
    this.writeStrings(out);
    return out.view();
  }

  private writeLists(out: VarintWriter): void {
    const { items, offsets } = this.pools.argumentLists;
    const { oldIds, length } = this.lists;
    const used = this.arguments;
    writeLengths(out, this.lists, offsets);
    for (let id = 1; id < length; id++) {
      for (let at = offsets[oldIds[id]], end = offsets[oldIds[id] + 1]; at < end; at++) {
        out.unsigned(used.of(items[at]));
      }
    }
  }

  private writeStrings(out: VarintWriter): void {
    const { strings } = this.pools;
    const { oldIds, length } = this.strings;
    writeLengths(out, this.strings, strings.offsets);
    for (let id = 1; id < length; id++) out.raw(strings.view(oldIds[id] as StringId));
  }
}

function writeLengths(out: VarintWriter, { oldIds, length }: Renumbering<number>, offsets: Int32Array): void {
  out.unsigned(length);
  for (let id = 1; id < length; id++) out.unsigned(offsets[oldIds[id] + 1] - offsets[oldIds[id]]);
}

function readOffsets(input: VarintReader): Int32Array {
  const offsets = new Int32Array(input.unsigned() + 1);
  for (let id = 2; id < offsets.length; id++) offsets[id] = offsets[id - 1] + input.unsigned();
  return offsets;
}

const FIELDS = [0, 1, 2] as const;

function writeTuples<Id extends number>(
  out: VarintWriter,
  { oldIds, length }: Renumbering<Id>,
  fieldOf: (id: Id, field: 0 | 1 | 2) => number,
): void {
  out.unsigned(length);
  for (const field of FIELDS) {
    for (let id = 1, last = 0; id < length; id++) {
      const value = fieldOf(oldIds[id] as Id, field);
      out.signed(value - last);
      last = value;
    }
  }
}

function readTuples(input: VarintReader): Int32Array {
  const cells = new Int32Array(input.unsigned() * 3);
  for (const field of FIELDS) {
    for (let at = 3 + field; at < cells.length; at += 3) cells[at] = cells[at - 3] + input.signed();
  }
  return cells;
}

export function readPools(input: VarintReader): Pools {
  const listOffsets = readOffsets(input);
  const items = new Int32Array(listOffsets[listOffsets.length - 1]);
  for (let at = 0; at < items.length; at++) items[at] = input.unsigned();
  const [args, locations, files, types, hotness] = Array.from({ length: 5 }, () => readTuples(input));
  const offsets = readOffsets(input);
  return new Pools({
    strings: { items: input.raw(offsets[offsets.length - 1]), offsets },
    argumentLists: { items, offsets: listOffsets },
    arguments: args,
    locations,
    files,
    types,
    hotness,
  });
}
