import type { Build } from '../../model/build.ts';
import type { LocationId, StringId } from '../../model/ids.ts';
import { memo } from '../../model/memo.ts';
import type { Pools } from '../../model/pools.ts';
import type { SourceFunction, SourceIndex, SourceLoop, SourceRange } from '../../model/source-index.ts';

const NO_LOOPS: readonly SourceLoop[] = [];

/** Looks positions up in the syntax of the user's files. Other files, and those that are not at hand, have none. */
export class Syntax {
  private readonly pools: Pools;

  constructor(private readonly build: Build) {
    this.pools = build.remarks.pools;
  }

  private readonly indexOf = memo((path: StringId): SourceIndex | null => {
    const source = this.build.sources.get(path);
    return source?.owner === 'user' ? this.build.sourceIndex(source) : null;
  });

  indexAt(location: LocationId): SourceIndex | null {
    return this.pools.lineAt(location) === 0 ? null : this.indexOf(this.pools.pathAt(location));
  }

  functionAt(location: LocationId): SourceFunction | null {
    return this.indexAt(location)?.functionAt(this.pools.lineAt(location), this.pools.columnAt(location)) ?? null;
  }

  /** Within its function or closure, innermost first. A `#pragma omp simd` counts as part of the loop below it. */
  readonly loopsAround = memo((location: LocationId): readonly SourceLoop[] => {
    const index = this.indexAt(location);
    if (!index) return NO_LOOPS;
    const line = this.pools.lineAt(location);
    const below = index.isDirective(line) ? index.loopAfter(line) : null;
    return below ? index.loopsAt(below.line, below.column) : index.loopsAt(line, this.pools.columnAt(location));
  });

  loopAround(location: LocationId): SourceLoop | null {
    return this.loopsAround(location)[0] ?? null;
  }

  /** The position of a loop's keyword, given any position in the same file. */
  keywordOf({ line, column }: SourceLoop, inFile: LocationId): LocationId {
    return this.pools.internLocation(this.pools.fileAt(inFile), line, column);
  }

  /** Whether a position, which must be in the same file, lies in a range. */
  holds(range: SourceRange, location: LocationId): boolean {
    const [line, column] = [this.pools.lineAt(location), this.pools.columnAt(location)];
    if (line < range.line || line > range.endLine) return false;
    if (column === 0) return true;
    return (line > range.line || column >= range.column) && (line < range.endLine || column < range.endColumn);
  }

  /** For a position in the closure of `v.iter().map(|x| …).collect()`, that of `collect`. Outside a closure, itself. */
  callTakingClosure(location: LocationId): LocationId {
    const closure = this.indexAt(location)?.closureAt(this.pools.lineAt(location), this.pools.columnAt(location));
    const calls = closure ? (this.functionAt(location)?.calls ?? []) : [];
    const around = calls.filter(({ range }) => closure && range.start <= closure.start && closure.end <= range.end);
    const start = Math.max(...around.map(({ range }) => range.start));
    const last = around.filter(({ range }) => range.start === start).sort((a, b) => b.range.end - a.range.end)[0];
    if (!last) return location;
    const { line, column } = last.kind === 'method' ? last : last.range;
    return this.pools.internLocation(this.pools.fileAt(location), line, column);
  }

  /** Parses nothing. */
  isLoopKeyword(location: LocationId): boolean {
    return /^(for|while|do)\b/.test(this.lineAt(location).slice(this.pools.columnAt(location) - 1));
  }

  /** Whether a position's line starts with what looks like a call, as `FOR_EACH(x, list) {…}` does. Parses nothing. */
  isMacroStatement(location: LocationId): boolean {
    return /^\s*(?!(if|while|for|switch|return)\b)\w+\s*\(/.test(this.lineAt(location));
  }

  /** The code on a position's line, without comments and the insides of literals. */
  lineAt(location: LocationId): string {
    const index = this.indexAt(location);
    return index ? index.code(index.lineRange(this.pools.lineAt(location))) : '';
  }

  /** The same for the whole loop that starts at a position; failing one, for its line. */
  loopCodeAt(location: LocationId): string {
    const loop = this.loopAround(location);
    const isKeyword = loop?.line === this.pools.lineAt(location);
    return isKeyword ? (this.indexAt(location) as SourceIndex).code(loop.range) : this.lineAt(location);
  }
}
