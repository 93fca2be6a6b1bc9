import type { Build } from '../../model/build.ts';
import { type FileId, type LocationId, NO_HOTNESS, type Row, type StringId } from '../../model/ids.ts';
import { memoById } from '../../model/memo.ts';
import type { Pools } from '../../model/pools.ts';
import type { RemarkTable } from '../../model/remark-table.ts';
import type { Language } from '../../model/source-file.ts';
import { messageOf, sourceAt } from '../describe.ts';
import { type Ownership, ownershipOf } from '../ownership.ts';
import { Functions } from './functions.ts';
import type { FindingRecord } from './record.ts';
import { Roles } from './roles.ts';
import { SourceLoops } from './source-loops.ts';

/** What all kinds of finding need to know about a build. */
export class Context {
  readonly remarks: RemarkTable;
  readonly pools: Pools;
  readonly roles: Roles;
  readonly ownership: Ownership;
  readonly functions: Functions;
  readonly sourceLoops: SourceLoops;
  private readonly firstSpelling: (file: FileId) => number;

  constructor(readonly build: Build) {
    const { remarks } = build;
    this.remarks = remarks;
    this.pools = remarks.pools;
    this.roles = new Roles(remarks);
    this.ownership = ownershipOf(build);
    this.functions = new Functions(build, this.roles);
    this.sourceLoops = new SourceLoops(build);
    const byPath = new Map<StringId, FileId>();
    for (let file = (remarks.pools.files.length - 1) as FileId; file > 0; file--) {
      byPath.set(remarks.pools.pathOf(file), file);
    }
    this.firstSpelling = memoById((file: FileId) => byPath.get(remarks.pools.pathOf(file)) ?? file);
  }

  /** One id for a position, however its file was spelled. */
  site(location: LocationId): LocationId {
    const { pools } = this;
    const file = pools.fileAt(location);
    const first = this.firstSpelling(file) as FileId;
    return first === file ? location : pools.internLocation(first, pools.lineAt(location), pools.columnAt(location));
  }

  siteOf(row: Row): LocationId {
    return this.site(this.remarks.location(row));
  }

  /** The remark's position in the user's code if it has one, else its own. */
  userSiteOf(row: Row): LocationId {
    return this.site(this.ownership.userLocation(row));
  }

  /** A position that can stand for a finding in every function that it was inlined into. */
  isUserLine(location: LocationId): boolean {
    return this.pools.lineAt(location) !== 0 && this.ownership.isUserLocation(location);
  }

  /**
   * What tells findings at one position apart. A line of the user's is one finding for all its copies, and so is a
   * library's line in the library. But in each of the user's functions, it stands for another piece of their code.
   */
  scopeOf(site: LocationId, inFunction: StringId): number {
    if (this.pools.lineAt(site) === 0) return inFunction;
    return !this.ownership.isUserLocation(site) && this.ownership.isUserFunction(inFunction) ? inFunction : 0;
  }

  /** Fills in what follows from a record's location and from the function that one of its copies is in. */
  settle(record: FindingRecord, inFunction: StringId): FindingRecord {
    const { ownership, functions } = this;
    const isScoped = this.scopeOf(record.location, inFunction) !== 0;
    record.symbol = isScoped ? inFunction : functions.holding(record.location, inFunction);
    record.definition = ownership.definitionOf(record.symbol);
    record.isUser = ownership.isUserLocation(record.location) || ownership.isUserFunction(inFunction);
    record.unit = functions.unitOf(inFunction);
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

  textOf(row: Row): string {
    return messageOf(this.pools, this.remarks.arguments(row));
  }

  languageAt(location: LocationId): Language {
    return sourceAt(this.build, location)?.language ?? 'other';
  }

  nameOf(row: Row): string {
    return this.pools.text(this.pools.nameOf(this.remarks.type(row)));
  }
}
