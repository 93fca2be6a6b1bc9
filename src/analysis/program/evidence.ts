import type { Build } from '../../model/build.ts';
import { type FileId, type LocationId, NO_HOTNESS, type Row, type StringId } from '../../model/ids.ts';
import type { Pools } from '../../model/pools.ts';
import type { RemarkTable } from '../../model/remark-table.ts';
import type { Language } from '../../model/source-file.ts';
import { messageOf, sourceAt } from '../describe.ts';
import type { FindingRecord } from '../findings/record.ts';
import { SourceLoops } from '../findings/source-loops.ts';
import { type Ownership, ownershipOf } from '../ownership.ts';
import { type Arguments, argumentsOf } from '../remarks/arguments.ts';
import { EventIndex } from '../remarks/events.ts';
import { Functions } from './functions.ts';

/** What all kinds of finding need to know about a build. */
export class Evidence {
  readonly remarks: RemarkTable;
  readonly pools: Pools;
  readonly args: Arguments;
  readonly events: EventIndex;
  readonly ownership: Ownership;
  readonly functions: Functions;
  readonly sourceLoops: SourceLoops;
  // By file.
  private readonly firstSpellings: Int32Array;
  private readonly userFiles: Uint8Array;

  /** Findings outside the user's code are only counted, unless `external` asks for them. */
  constructor(
    readonly build: Build,
    readonly external: boolean,
  ) {
    const { remarks } = build;
    const { pools } = remarks;
    this.remarks = remarks;
    this.pools = pools;
    this.args = argumentsOf(remarks);
    this.events = new EventIndex(remarks);
    this.ownership = ownershipOf(build);
    this.functions = new Functions(build, this.events, this.args);
    this.sourceLoops = new SourceLoops(build);
    this.firstSpellings = new Int32Array(pools.files.length);
    this.userFiles = new Uint8Array(pools.files.length);
    const byPath = new Map<StringId, FileId>();
    for (let file = 1 as FileId; file < pools.files.length; file++) {
      const path = pools.pathOf(file);
      if (!byPath.has(path)) byPath.set(path, file);
      this.firstSpellings[file] = byPath.get(path) as FileId;
      this.userFiles[file] = Number(build.sources.get(path)?.owner === 'user');
    }
  }

  /** One id for a position, however its file was spelled. */
  site(location: LocationId): LocationId {
    const { pools } = this;
    const file = pools.fileAt(location);
    const first = this.firstSpellings[file] as FileId;
    return first === file ? location : pools.internLocation(first, pools.lineAt(location), pools.columnAt(location));
  }

  siteOf(row: Row): LocationId {
    return this.site(this.remarks.location(row));
  }

  /** The remark's position in the user's code if it has one, else its own. */
  userSiteOf(row: Row): LocationId {
    return this.site(this.remarks.inlining(row) === 0 ? this.remarks.location(row) : this.ownership.userLocation(row));
  }

  isInUserFile(location: LocationId): boolean {
    return this.userFiles[this.pools.fileAt(location)] === 1;
  }

  /** A position that can stand for a finding in every function that it was inlined into. */
  isUserLine(location: LocationId): boolean {
    return this.isInUserFile(location) && this.pools.lineAt(location) !== 0;
  }

  /**
   * What tells findings at one position apart. A line of the user's is one finding for all its copies, and so is a
   * library's line in the library. But in each of the user's functions, it stands for another piece of their code.
   */
  scopeOf(site: LocationId, inFunction: StringId): number {
    if (this.pools.lineAt(site) === 0) return inFunction;
    return !this.isInUserFile(site) && this.ownership.isUserFunction(inFunction) ? inFunction : 0;
  }

  isUsers(location: LocationId, inFunction: StringId): boolean {
    return this.isInUserFile(location) || this.ownership.isUserFunction(inFunction);
  }

  /** Fills in what follows from a record's location and from the function that one of its copies is in. */
  settle(record: FindingRecord, inFunction: StringId): FindingRecord {
    const { definitions } = this.functions;
    const { location } = record;
    record.isUser = this.isUsers(location, inFunction);
    record.unit = this.functions.unitOf(inFunction);
    if (!record.isUser && !this.external) return record;
    const holder = this.scopeOf(location, inFunction) === 0 ? definitions.holding(location, inFunction) : null;
    record.symbol = holder ? definitions.symbolOf(holder, inFunction) : inFunction;
    record.definition = holder ? holder.location : definitions.of(inFunction);
    return record;
  }

  /** A finding is as hot as its hottest remark. */
  warm(record: FindingRecord, row: Row): void {
    const hotness = this.remarks.hotness(row);
    if (hotness === NO_HOTNESS) return;
    if (this.pools.roughHotness(hotness) > this.pools.roughHotness(record.hotness)) record.hotness = hotness;
  }

  /** A location without its column. */
  lineOf(site: LocationId): LocationId {
    return this.pools.internLocation(this.pools.fileAt(site), this.pools.lineAt(site), 0);
  }

  isSameLine(a: LocationId, b: LocationId): boolean {
    return this.pools.lineAt(a) === this.pools.lineAt(b) && this.pools.pathAt(a) === this.pools.pathAt(b);
  }

  languageAt(location: LocationId): Language {
    return sourceAt(this.build, location)?.language ?? 'other';
  }

  nameOf(row: Row): string {
    return this.pools.text(this.pools.nameOf(this.remarks.type(row)));
  }

  textOf(row: Row): string {
    return messageOf(this.pools, this.remarks.arguments(row));
  }
}
