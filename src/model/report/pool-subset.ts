import type { ArgumentId, ArgumentListId, FileId, HotnessId, LocationId, StringId, TypeId } from '../ids.ts';
import { zeros } from '../int-list.ts';
import { Pools } from '../pools.ts';
import { withoutArgumentValues } from '../secret-values.ts';
import { ItemCoder } from './item-coder.ts';
import { type VarintReader, VarintWriter } from './varints.ts';

const SLASH = 0x2f;

/** Gives the ids of one pool new numbers, in order of first use. Id 0 stays 0. */
class Renumbering<Id extends number> {
  private readonly newIds: Int32Array;
  /** The old id by new id. */
  readonly oldIds: Int32Array;
  length = 1;

  constructor(capacity: number) {
    this.newIds = zeros(capacity);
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
  private readonly files: Renumbering<FileId>;
  private readonly locations: Renumbering<LocationId>;
  private readonly arguments: Renumbering<ArgumentId>;
  private readonly lists: Renumbering<ArgumentListId>;
  private readonly types: Renumbering<TypeId>;
  private readonly hotnesses: Renumbering<HotnessId>;

  /** With `hidesValues`, it leaves out the program's constants that remarks quote. */
  constructor(
    private readonly pools: Pools,
    private readonly hidesValues = false,
  ) {
    // Room is left for a name for each file, and for another value of each argument.
    this.strings = new Renumbering(
      pools.strings.length + pools.files.length + (hidesValues ? pools.arguments.length : 0),
    );
    this.files = new Renumbering(pools.files.length);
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

  /**
   * The subset as bytes for `readPools`. Each file goes by the one name that `nameOf` gives for its path, and each
   * string that may hold a path is written as `redact` gives it.
   */
  pack(nameOf: (path: StringId) => string, redact = (text: string): string => text): Uint8Array {
    const { pools, strings, files, locations } = this;
    const share = this.lists.length / pools.argumentLists.length;
    const fullSize = pools.strings.items.length + 2 * pools.argumentLists.items.length;
    const out = new VarintWriter(4096 + Math.ceil(2 * share * fullSize));
    // Each table is written before those that it refers to, since writing it is what selects their entries.
    this.writeLists(out);
    writeTuples(out, this.arguments, this.argumentCells(), [strings, strings, locations]);
    writeTuples(out, locations, pools.locations.data(), [files, null, null]);
    const namedFiles = pools.files.data().slice();
    for (const file of files.oldIds.subarray(1, files.length)) {
      namedFiles.fill(pools.strings.intern(nameOf(pools.pathOf(file as FileId))), 3 * file, 3 * file + 2);
    }
    writeTuples(out, files, namedFiles, [strings, strings, null]);
    writeTuples(out, this.types, pools.types.data(), [null, strings, strings]);
    writeTuples(out, this.hotnesses, pools.hotness.data(), [null, null, null]);
    this.writeStrings(out, redact);
    return out.view();
  }

  private argumentCells(): Int32Array {
    const { pools } = this;
    if (!this.hidesValues) return pools.arguments.data();
    const cells = pools.arguments.data().slice();
    for (const id of this.arguments.oldIds.subarray(1, this.arguments.length)) {
      const [key, value] = [pools.argumentKey(id as ArgumentId), pools.argumentValue(id as ArgumentId)];
      cells[3 * id + 1] = pools.strings.intern(withoutArgumentValues(pools.text(key), pools.text(value)));
    }
    return cells;
  }

  private writeLists(out: VarintWriter): void {
    const { items, offsets } = this.pools.argumentLists;
    const { oldIds, length } = this.lists;
    const used = this.arguments;
    const coder = new ItemCoder();
    writeLengths(out, this.lists, offsets);
    for (let id = 1; id < length; id++) {
      for (let at = offsets[oldIds[id]], end = offsets[oldIds[id] + 1]; at < end; at++) {
        out.unsigned(coder.encode(used.of(items[at])));
      }
    }
  }

  private writeStrings(out: VarintWriter, redact: (text: string) => string): void {
    const { pools } = this;
    const { oldIds, length } = this.strings;
    for (let id = 1; id < length; id++) {
      if (!pools.strings.view(oldIds[id] as StringId).includes(SLASH)) continue;
      const text = pools.text(oldIds[id] as StringId);
      const redacted = redact(text);
      if (redacted !== text) oldIds[id] = pools.strings.intern(redacted);
    }
    writeLengths(out, this.strings, pools.strings.offsets);
    for (let id = 1; id < length; id++) out.raw(pools.strings.view(oldIds[id] as StringId));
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

/** Writes the used triples of `cells` a field at a time. `targets` has the pool that each field refers to, if any. */
function writeTuples(
  out: VarintWriter,
  { oldIds, length }: Renumbering<number>,
  cells: Int32Array,
  targets: (Renumbering<number> | null)[],
): void {
  out.unsigned(length);
  for (const field of FIELDS) {
    const target = targets[field];
    for (let id = 1, last = 0; id < length; id++) {
      const cell = cells[3 * oldIds[id] + field];
      const value = target === null ? cell : target.of(cell);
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
  const coder = new ItemCoder();
  const items = new Int32Array(listOffsets[listOffsets.length - 1]);
  for (let at = 0; at < items.length; at++) items[at] = coder.decode(input.unsigned());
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
