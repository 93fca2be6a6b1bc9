import type { ArgumentId, ArgumentListId, FileId, HotnessId, LocationId, StringId, TypeId } from './ids.ts';
import { grown, zeros } from './int-list.ts';
import type { Pools } from './pools.ts';

/** Translates ids from one set of pools into another, copying each value once. */
export class PoolCopier {
  // Each holds the new id by old id. Id 0 is the same everywhere, so 0 also means "not copied yet".
  private readonly strings: Int32Array;
  private readonly files: Int32Array;
  private readonly locations: Int32Array;
  private readonly arguments: Int32Array;
  private readonly argumentLists: Int32Array;
  private readonly types: Int32Array;
  private scratch: Int32Array = new Int32Array(64);

  constructor(
    private readonly from: Pools,
    private readonly to: Pools,
  ) {
    this.strings = zeros(from.strings.length);
    this.files = zeros(from.files.length);
    this.locations = zeros(from.locations.length);
    this.arguments = zeros(from.arguments.length);
    this.argumentLists = zeros(from.argumentLists.length);
    this.types = zeros(from.types.length);
  }

  string(id: StringId): StringId {
    if (id !== 0 && this.strings[id] === 0) {
      const { items, offsets } = this.from.strings;
      this.strings[id] = this.to.strings.internRange(items, offsets[id], offsets[id + 1]);
    }
    return this.strings[id] as StringId;
  }

  file(id: FileId): FileId {
    if (id !== 0 && this.files[id] === 0) {
      this.files[id] = this.to.internFile(this.string(this.from.recordedName(id)), this.string(this.from.pathOf(id)));
    }
    return this.files[id] as FileId;
  }

  location(id: LocationId): LocationId {
    if (id !== 0 && this.locations[id] === 0) {
      const from = this.from;
      this.locations[id] = this.to.internLocation(this.file(from.fileAt(id)), from.lineAt(id), from.columnAt(id));
    }
    return this.locations[id] as LocationId;
  }

  argument(id: ArgumentId): ArgumentId {
    if (id !== 0 && this.arguments[id] === 0) {
      const from = this.from;
      this.arguments[id] = this.to.internArgument(
        this.string(from.argumentKey(id)),
        this.string(from.argumentValue(id)),
        this.location(from.argumentLocation(id)),
      );
    }
    return this.arguments[id] as ArgumentId;
  }

  argumentList(id: ArgumentListId): ArgumentListId {
    if (id !== 0 && this.argumentLists[id] === 0) {
      const { items, offsets } = this.from.argumentLists;
      const start = offsets[id];
      const count = offsets[id + 1] - start;
      if (count > this.scratch.length) this.scratch = grown(this.scratch, count);
      for (let i = 0; i < count; i++) this.scratch[i] = this.argument(items[start + i] as ArgumentId);
      this.argumentLists[id] = this.to.internArgumentList(this.scratch, count);
    }
    return this.argumentLists[id] as ArgumentListId;
  }

  type(id: TypeId): TypeId {
    if (this.types[id] === 0) {
      const from = this.from;
      const [pass, name] = [this.string(from.passOf(id)), this.string(from.nameOf(id))];
      this.types[id] = this.to.internType(from.kindOf(id), pass, name, from.changeOf(id));
    }
    return this.types[id] as TypeId;
  }

  hotness(id: HotnessId): HotnessId {
    const from = this.from.hotness;
    return id === 0 ? id : this.to.hotness.intern(from.get(id, 0), from.get(id, 1), from.get(id, 2));
  }
}
