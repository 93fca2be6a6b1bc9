import {
  type ArgumentId,
  type ArgumentListId,
  asIds,
  type FileId,
  type HotnessId,
  type Ids,
  type LocationId,
  NO_HOTNESS,
  type StringId,
  type TypeId,
} from './ids.ts';
import { type ListData, ListTable } from './list-table.ts';
import { CHANGES, type Change, KINDS, type Kind } from './remark.ts';
import { StringTable } from './string-table.ts';
import { TupleTable } from './tuple-table.ts';

/** Pools as typed arrays alone, to hand to another thread or to the report. */
export interface PoolData {
  strings: ListData<Uint8Array>;
  files: Int32Array;
  locations: Int32Array;
  arguments: Int32Array;
  argumentLists: ListData<Int32Array>;
  types: Int32Array;
  hotness: Int32Array;
}

/** The parts that remarks are made of, each distinct one stored once. Equal ids mean equal values. */
export class Pools {
  readonly strings: StringTable;
  readonly files: TupleTable<FileId>;
  readonly locations: TupleTable<LocationId>;
  readonly arguments: TupleTable<ArgumentId>;
  readonly argumentLists: ListTable<ArgumentListId, Int32Array>;
  readonly types: TupleTable<TypeId>;
  readonly hotness: TupleTable<HotnessId>;

  constructor(data?: PoolData) {
    this.strings = new StringTable(data?.strings);
    this.files = new TupleTable(data?.files);
    this.locations = new TupleTable(data?.locations);
    this.arguments = new TupleTable(data?.arguments);
    this.argumentLists = new ListTable(data?.argumentLists ?? { items: new Int32Array(0), offsets: new Int32Array(2) });
    this.types = new TupleTable(data?.types);
    this.hotness = new TupleTable(data?.hotness);
  }

  data(): PoolData {
    return {
      strings: this.strings.data(),
      files: this.files.data(),
      locations: this.locations.data(),
      arguments: this.arguments.data(),
      argumentLists: this.argumentLists.data(),
      types: this.types.data(),
      hotness: this.hotness.data(),
    };
  }

  text(id: StringId): string {
    return this.strings.text(id);
  }

  /** `recorded` is the compiler's spelling. `path` identifies the file: one file can have many spellings. */
  internFile(recorded: StringId, path: StringId): FileId {
    return this.files.intern(recorded, path, 1);
  }
  recordedName(file: FileId): StringId {
    return this.files.get(file, 0) as StringId;
  }
  pathOf(file: FileId): StringId {
    return this.files.get(file, 1) as StringId;
  }

  internLocation(file: FileId, line: number, column: number): LocationId {
    return this.locations.intern(file, line | 0, column | 0);
  }
  fileAt(location: LocationId): FileId {
    return this.locations.get(location, 0) as FileId;
  }
  /** The key into `Build.sources`; EMPTY_STRING for no location. */
  pathAt(location: LocationId): StringId {
    return this.pathOf(this.fileAt(location));
  }
  lineAt(location: LocationId): number {
    return this.locations.get(location, 1) >>> 0;
  }
  columnAt(location: LocationId): number {
    return this.locations.get(location, 2) >>> 0;
  }

  internArgument(key: StringId, value: StringId, location: LocationId): ArgumentId {
    return this.arguments.intern(key, value, location);
  }
  argumentKey(argument: ArgumentId): StringId {
    return this.arguments.get(argument, 0) as StringId;
  }
  argumentValue(argument: ArgumentId): StringId {
    return this.arguments.get(argument, 1) as StringId;
  }
  argumentLocation(argument: ArgumentId): LocationId {
    return this.arguments.get(argument, 2) as LocationId;
  }

  /** Interns the first `count` argument ids of `ids`. */
  internArgumentList(ids: Int32Array, count: number): ArgumentListId {
    return this.argumentLists.internRange(ids, 0, count);
  }
  argumentsIn(list: ArgumentListId): Ids<ArgumentId> {
    return asIds(this.argumentLists.view(list));
  }
  /** The first argument of `list` with this key, without allocating. */
  findArgument(list: ArgumentListId, key: StringId): ArgumentId | null {
    const { items, offsets } = this.argumentLists;
    for (let at = offsets[list]; at < offsets[list + 1]; at++) {
      if (this.argumentKey(items[at] as ArgumentId) === key) return items[at] as ArgumentId;
    }
    return null;
  }

  /** A type is a remark's kind, pass and name together. A build has a few hundred, so test each once. */
  internType(kind: Kind, pass: StringId, name: StringId, change: Change = null): TypeId {
    return this.internNumberedType(KINDS.indexOf(kind) + 1, pass, name, CHANGES.indexOf(change));
  }
  /** The same for a reader's inner loop, with the kind's place in KINDS from 1, and the change's in CHANGES from 0. */
  internNumberedType(kind: number, pass: StringId, name: StringId, change: number): TypeId {
    return this.types.intern(kind + (change << 3), pass, name);
  }
  kindOf(type: TypeId): Kind {
    return KINDS[(this.types.get(type, 0) & 7) - 1];
  }
  changeOf(type: TypeId): Change {
    return CHANGES[this.types.get(type, 0) >> 3];
  }
  passOf(type: TypeId): StringId {
    return this.types.get(type, 1) as StringId;
  }
  nameOf(type: TypeId): StringId {
    return this.types.get(type, 2) as StringId;
  }

  internHotness(value: bigint): HotnessId {
    return this.hotness.intern(Number(BigInt.asIntN(32, value)), Number(BigInt.asIntN(32, value >> 32n)), 1);
  }
  exactHotness(id: HotnessId): bigint | null {
    if (id === NO_HOTNESS) return null;
    return (BigInt(this.hotness.get(id, 1) >>> 0) << 32n) | BigInt(this.hotness.get(id, 0) >>> 0);
  }
  /** Whether the compiler had a profile. Even without one, GCC gives code that cannot be reached a hotness of 0. */
  hasHotness(): boolean {
    return this.hotness.length > 2 || (this.hotness.length === 2 && this.roughHotness(1 as HotnessId) > 0);
  }
  /** Rounded above 2^53, for ranking and drawing; -1 when absent. */
  roughHotness(id: HotnessId): number {
    return id === NO_HOTNESS ? -1 : (this.hotness.get(id, 1) >>> 0) * 2 ** 32 + (this.hotness.get(id, 0) >>> 0);
  }
}
