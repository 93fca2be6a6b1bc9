import type { RemarkSet } from '../../model/build.ts';
import type { FileId, LocationId, Row, StringId } from '../../model/ids.ts';
import type { Pools } from '../../model/pools.ts';
import type { RemarkTable } from '../../model/remark-table.ts';
import type { Language } from '../../model/source-file.ts';
import { sourceAt } from '../describe.ts';
import { type Ownership, ownershipOf } from '../ownership.ts';

/** Source positions in a form that can be compared, and whether they are the user's. */
export class Positions {
  readonly remarks: RemarkTable;
  readonly pools: Pools;
  readonly ownership: Ownership;
  // By file.
  private readonly firstSpellings: Int32Array;
  private readonly userFiles: Uint8Array;

  constructor(private readonly set: RemarkSet) {
    const { pools } = set.remarks;
    this.remarks = set.remarks;
    this.pools = pools;
    this.ownership = ownershipOf(set);
    this.firstSpellings = new Int32Array(pools.files.length);
    this.userFiles = new Uint8Array(pools.files.length);
    const byPath = new Map<StringId, FileId>();
    for (let file = 1 as FileId; file < pools.files.length; file++) {
      const path = pools.pathOf(file);
      if (!byPath.has(path)) byPath.set(path, file);
      this.firstSpellings[file] = byPath.get(path) as FileId;
      this.userFiles[file] = Number(set.sources.get(path)?.owner === 'user');
    }
  }

  /** One id for a position, whether its file was spelled `a.c` or `../src/a.c`. */
  canonical(location: LocationId): LocationId {
    const { pools } = this;
    const file = pools.fileAt(location);
    const first = this.firstSpellings[file] as FileId;
    return first === file ? location : pools.internLocation(first, pools.lineAt(location), pools.columnAt(location));
  }

  locationOf(row: Row): LocationId {
    return this.canonical(this.remarks.location(row));
  }

  /** The remark's position in the user's code if its inline chain has one, else its own. */
  userLocationOf(row: Row): LocationId {
    const { remarks } = this;
    return this.canonical(remarks.inlining(row) === 0 ? remarks.location(row) : this.ownership.userLocation(row));
  }

  hasLine(location: LocationId): boolean {
    return this.pools.lineAt(location) !== 0;
  }

  isInUserFile(location: LocationId): boolean {
    return this.userFiles[this.pools.fileAt(location)] === 1;
  }

  isUserLine(location: LocationId): boolean {
    return this.isInUserFile(location) && this.hasLine(location);
  }

  /** Whether a remark at this position, made while compiling `inFunction`, concerns the user's code. */
  isUsers(location: LocationId, inFunction: StringId): boolean {
    return this.isInUserFile(location) || this.ownership.isUserFunction(inFunction);
  }

  /**
   * The function that tells remarks at one position apart, or 0 if they all belong together. `vector.h:90` inlined into
   * two of the user's functions stands for two pieces of their code, whereas `main.c:12` is one wherever it was inlined.
   */
  distinguishingFunction(location: LocationId, inFunction: StringId): number {
    if (!this.hasLine(location)) return inFunction;
    return !this.isInUserFile(location) && this.ownership.isUserFunction(inFunction) ? inFunction : 0;
  }

  /** A location without its column. */
  lineOf(location: LocationId): LocationId {
    return this.pools.internLocation(this.pools.fileAt(location), this.pools.lineAt(location), 0);
  }

  isSameLine(a: LocationId, b: LocationId): boolean {
    return this.pools.lineAt(a) === this.pools.lineAt(b) && this.pools.pathAt(a) === this.pools.pathAt(b);
  }

  languageAt(location: LocationId): Language {
    return sourceAt(this.set, location)?.language ?? 'other';
  }
}
