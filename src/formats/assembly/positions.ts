import { posix, win32 } from 'node:path';
import { asIds, type FileId, type Ids, type LocationId, NO_FILE, NO_LOCATION, type StringId } from '../../model/ids.ts';
import { type FrameId, type FrameTable, type MachineFunction, NO_FRAME } from '../../model/machine-code.ts';
import { memo } from '../../model/memo.ts';
import type { Pools } from '../../model/pools.ts';
import { DEBUG_SECTIONS, type DebugSections, type InlineScope, InlineScopes } from './inline-scopes.ts';
import type { Listing } from './listing.ts';
import { unquoted } from './tokens.ts';

/** Where the ids of an assembly file go. */
export interface AssemblyTarget {
  pools: Pools;
  frames: FrameTable;
  resolveFile(recorded: StringId): FileId;
}

/** Joins `.loc` directives with DWARF's inlined calls. */
export class Positions {
  private readonly scopes: InlineScopes;
  private readonly calls = new Map<InlineScope, FrameId>();
  private readonly fileOf = memo((number: number): FileId => {
    const { pools, resolveFile } = this.target;
    const path = this.pathOf(number);
    return path ? resolveFile(pools.strings.intern(Buffer.from(path, 'latin1').toString())) : NO_FILE;
  });
  private readonly nameOf = memo((origin: number): StringId => {
    const name = this.scopes.nameOf(origin);
    return this.target.pools.strings.internRange(name, 0, name.length);
  });

  constructor(
    private readonly listing: Listing,
    private readonly target: AssemblyTarget,
  ) {
    const sections = DEBUG_SECTIONS.map((name) => [name, listing.sections.get(name)?.finish() ?? new Uint8Array(0)]);
    this.scopes = new InlineScopes(Object.fromEntries(sections) as DebugSections, listing.offsets.length);
  }

  /** The frame of each instruction. */
  frames(functions: MachineFunction[]): Ids<FrameId> {
    const { positionOf } = this.listing;
    const frames = new Int32Array(positionOf.length);
    for (const { start, end, symbol } of functions) {
      // A function without debug information must not inherit the last position of the one before it.
      const inherited = start > 0 ? positionOf.at(start - 1) : 0;
      for (let at = start; at < end; at++) {
        const position = positionOf.at(at);
        if (position === inherited) continue;
        const scope = this.scopes.around(at);
        const isSame = at > start && position === positionOf.at(at - 1) && scope === this.scopes.around(at - 1);
        frames[at] = isSame ? frames[at - 1] : this.frame(position, scope, symbol);
      }
    }
    return asIds(frames);
  }

  frame(position: number, scope: InlineScope | null, symbol: StringId): FrameId {
    const { positions } = this.listing;
    const location = this.location(positions.at(position), positions.at(position + 1), positions.at(position + 2));
    if (position === 0 || location === NO_LOCATION) return NO_FRAME;
    return this.target.frames.internFrame(location, this.functionOf(scope, symbol), this.callOf(scope, symbol));
  }

  private functionOf(scope: InlineScope | null, symbol: StringId): StringId {
    return scope ? this.nameOf(scope.origin) : symbol;
  }

  private callOf(innermost: InlineScope | null, symbol: StringId): FrameId {
    const unseen: InlineScope[] = [];
    let known = innermost;
    for (; known && !this.calls.has(known); known = known.parent) unseen.push(known);
    let frame = (known && this.calls.get(known)) ?? NO_FRAME;
    for (const scope of unseen.reverse()) {
      const location = this.location(scope.file, scope.line, scope.column);
      frame = this.target.frames.internFrame(location, this.functionOf(scope.parent, symbol), frame);
      this.calls.set(scope, frame);
    }
    return frame;
  }

  private location(fileNumber: number, line: number, column: number): LocationId {
    const file = this.fileOf(fileNumber);
    return file === NO_FILE ? NO_LOCATION : this.target.pools.internLocation(file, line, column);
  }

  /** File 0 gives the compile directory. A directory of `/` only says that the names were left as they were. */
  private pathOf(number: number): string {
    const { files } = this.listing;
    const home = files.get(0)?.slice(0, -1) ?? [];
    const parts = [...(number === 0 ? [] : home), ...(files.get(number) ?? [])].map(unquoted);
    if (!files.has(number)) return '';
    const steps = parts.filter((part) => part !== '/' && part !== '');
    return steps.slice(Math.max(0, steps.findLastIndex(win32.isAbsolute))).join(posix.sep);
  }
}
