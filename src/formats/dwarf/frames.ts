import type { Columns } from '../../model/columns.ts';
import {
  asIds,
  EMPTY_STRING,
  type FileId,
  type Ids,
  type LocationId,
  NO_LOCATION,
  type StringId,
} from '../../model/ids.ts';
import { type FrameId, type FrameTable, type InstructionRange, NO_FRAME } from '../../model/machine-code.ts';
import { memoById } from '../../model/memo.ts';
import type { Pools } from '../../model/pools.ts';
import type { StringTable } from '../../model/string-table.ts';
import type { ScopeTables } from './scopes.ts';

/** Where the ids of a code image go. */
export interface ImageTarget {
  pools: Pools;
  frames: FrameTable;
  resolveFile(recorded: StringId): FileId;
}

/** By instruction. One without a file has no position. */
export type InstructionPositions = Columns<'scope' | 'file' | 'line' | 'column'>;

/** Makes a build's frames from one image's scopes, whose ids are those of its own `strings`. */
export class FrameMaker {
  readonly pooled = memoById((id: number) => {
    const { items, offsets } = this.strings;
    return this.target.pools.strings.internRange(items, offsets[id], offsets[id + 1]);
  }) as (id: number) => StringId;
  private readonly fileOf = memoById((path: number) => this.target.resolveFile(this.pooled(path)));
  private readonly declarationOf = memoById((subprogram: number) => {
    const { file, line } = this.tables.subprograms;
    return this.location(file[subprogram], line[subprogram], 0);
  });
  /** By scope, the frame of the call that it stands for. */
  private readonly calls: Ids<FrameId>;

  constructor(
    private readonly strings: StringTable,
    private readonly tables: ScopeTables,
    private readonly target: ImageTarget,
  ) {
    this.calls = asIds(new Int32Array(tables.scopes.parent.length));
  }

  /** The frame of each instruction. */
  frames(
    { scope, file, line, column }: InstructionPositions,
    functions: readonly (InstructionRange & { symbol: StringId })[],
  ): Ids<FrameId> {
    const frames = new Int32Array(file.length);
    for (const { start, end, symbol } of functions) {
      for (let at = start; at < end; at++) {
        if (file[at] === EMPTY_STRING) continue;
        const last = at - 1;
        const isSame =
          at > start &&
          line[at] === line[last] &&
          column[at] === column[last] &&
          scope[at] === scope[last] &&
          file[at] === file[last];
        frames[at] = isSame
          ? frames[last]
          : this.frame(this.location(file[at], line[at], column[at]), scope[at], symbol);
      }
    }
    return asIds(frames);
  }

  location(path: number, line: number, column: number): LocationId {
    if (path === EMPTY_STRING) return NO_LOCATION;
    return this.target.pools.internLocation(this.fileOf(path) as FileId, line, column);
  }

  /** `symbol` is the machine function's. */
  frame(location: LocationId, scope: number, symbol: StringId): FrameId {
    const { scopes, subprograms } = this.tables;
    const isInlined = scopes.parent[scope] !== 0;
    if (isInlined && this.calls[scope] === NO_FRAME) this.addCalls(scope, symbol);
    const subprogram = scopes.subprogram[scope];
    const name = isInlined ? this.pooled(subprograms.name[subprogram]) : symbol;
    const declaration = this.declarationOf(subprogram) as LocationId;
    return this.target.frames.internFrame(location, name, this.calls[scope], declaration);
  }

  /** Outermost first, so that no depth of inlining overflows the stack. */
  private addCalls(innermost: number, symbol: StringId): void {
    const { parent, file, line, column } = this.tables.scopes;
    const unseen: number[] = [];
    for (let at = innermost; parent[at] !== 0 && this.calls[at] === NO_FRAME; at = parent[at]) unseen.push(at);
    for (let i = unseen.length - 1; i >= 0; i--) {
      const scope = unseen[i];
      this.calls[scope] = this.frame(this.location(file[scope], line[scope], column[scope]), parent[scope], symbol);
    }
  }
}
