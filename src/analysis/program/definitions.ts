import type { Build } from '../../model/build.ts';
import { EMPTY_STRING, type LocationId, NO_LOCATION, type StringId } from '../../model/ids.ts';
import { countUpTo } from '../../model/sorted.ts';
import type { SourceFunction } from '../../model/source-index.ts';
import type { SymbolPaths } from '../symbols/symbol-path.ts';
import type { Syntax } from './syntax.ts';

/** The functions that start on one line: a template's instantiations, or what a macro defines. */
export interface Definition {
  location: LocationId;
  line: number;
  symbols: StringId[];
}

/** What tells which of several functions a position belongs to. */
export interface Inlining {
  paths: SymbolPaths;
  plainName(symbol: StringId): string;
  /** Whether a function's code may be in `caller`. */
  mayHaveReached(symbol: StringId, caller: StringId): boolean;
}

interface FileDefinitions {
  lines: number[];
  definitions: Definition[];
}

const NO_DEFINITIONS: FileDefinitions = { lines: [], definitions: [] };
/** How many closures and unrelated functions may lie between a line and the start of its function. */
const MAX_STEPS_BACK = 100;

/** Which function each line of source is written in. Static functions of several files can share a symbol. */
export class Definitions {
  private readonly byLocation = new Map<LocationId, Definition>();
  private readonly byFile = new Map<StringId, FileDefinitions>();
  private readonly ofWritten = new Map<SourceFunction, Definition>();
  private readonly lastAdded: Int32Array;
  /** The function of GCC's records on a whole unit, such as those on identical functions. */
  private readonly unnamed: StringId;

  constructor(
    private readonly build: Build,
    private readonly syntax: Syntax,
    private readonly inlining: Inlining,
  ) {
    this.unnamed = build.remarks.pools.strings.intern('<unknown>');
    this.lastAdded = new Int32Array(build.remarks.pools.strings.length);
  }

  add(symbol: StringId, location: LocationId): void {
    if (this.lastAdded[symbol] === location || symbol === this.unnamed) return;
    this.lastAdded[symbol] = location;
    const line = this.build.remarks.pools.lineAt(location);
    if (line === 0 || this.byLocation.get(location)?.symbols.push(symbol)) return;
    this.byLocation.set(location, { location, line, symbols: [symbol] });
  }

  /** Call once, after the last `add`. */
  sort(): void {
    const { pools } = this.build.remarks;
    for (const definition of [...this.byLocation.values()].sort((a, b) => a.line - b.line)) {
      const path = pools.pathAt(definition.location);
      const file = this.byFile.get(path) ?? { lines: [], definitions: [] };
      this.byFile.set(path, file);
      const previous = file.definitions.at(-1);
      if (previous?.line === definition.line) previous.symbols = previous.symbols.concat(definition.symbols);
      else {
        file.lines.push(definition.line);
        file.definitions.push(definition);
      }
    }
  }

  /** One of the places where a function is defined. */
  of(symbol: StringId): LocationId {
    return (this.lastAdded[symbol] ?? NO_LOCATION) as LocationId;
  }

  /** The function whose text holds a location that turned up in `inFunction`. A closure is part of the one around it. */
  holding(location: LocationId, inFunction: StringId): Definition | null {
    const { pools } = this.build.remarks;
    const file = this.byFile.get(pools.pathAt(location)) ?? NO_DEFINITIONS;
    const before = countUpTo(file.lines, pools.lineAt(location));
    const written = this.syntax.functionAt(location);
    if (!written) return this.nearestBefore(file, before, inFunction);
    // The syntax does not tell apart a function within a function, nor those that one macro defines.
    const nearest = file.definitions[before - 1];
    const isInner = nearest && nearest.line > written.body.line && this.defines(nearest, inFunction);
    const definition = isInner && !this.isClosure(nearest) ? nearest : this.definitionOf(written, file, location);
    // The arm of a Rust macro has no name.
    return definition.symbols[0] === EMPTY_STRING ? null : definition;
  }

  /** A function that only the source tells of, such as one that rustc inlined itself, goes by its plain name. */
  private definitionOf(written: SourceFunction, file: FileDefinitions, near: LocationId): Definition {
    let definition = this.ofWritten.get(written);
    if (definition) return definition;
    const { pools } = this.build.remarks;
    const { range, body } = written;
    const inHead = file.definitions.slice(countUpTo(file.lines, range.line - 1), countUpTo(file.lines, body.line));
    const known = inHead.find((one) => !this.isClosure(one));
    // Several functions can start on one line.
    const isOwn = (symbol: StringId): boolean => this.inlining.plainName(symbol) === written.name.split('::').at(-1);
    const hasOtherName = (symbol: StringId, _: number, [first]: StringId[]): boolean =>
      symbol !== first && this.inlining.plainName(symbol) !== this.inlining.plainName(first);
    const named = known?.symbols.some(hasOtherName) ? known.symbols.filter(isOwn) : null;
    if (known) definition = named?.length ? { ...known, symbols: named } : known;
    else {
      const location = pools.internLocation(pools.fileAt(near), range.line, 0);
      definition = { location, line: range.line, symbols: [pools.strings.intern(written.name)] };
    }
    this.ofWritten.set(written, definition);
    return definition;
  }

  /** Without the source, the nearest function before a line whose code can have got to `inFunction`. */
  private nearestBefore({ definitions }: FileDefinitions, count: number, inFunction: StringId): Definition | null {
    let isInClosure = false;
    for (let at = count - 1; at >= 0 && at >= count - MAX_STEPS_BACK; at--) {
      const definition = definitions[at];
      if (this.isClosure(definition)) isInClosure ||= this.defines(definition, inFunction);
      else if (isInClosure || this.mayHold(definition, inFunction)) return definition;
      else break;
    }
    // A constructor is said to start at its body, which comes after its initializers.
    const next = definitions[count];
    return next && this.inlining.paths.of(next.symbols[0]).at(-1) === 'C' && this.mayHold(next, inFunction)
      ? next
      : null;
  }

  private isClosure({ symbols }: Definition): boolean {
    return symbols.every((symbol) => this.inlining.paths.isLocal(symbol));
  }

  private mayHold(definition: Definition, inFunction: StringId): boolean {
    return this.defines(definition, inFunction) || this.reaching(definition, inFunction) !== undefined;
  }

  /** Which of a definition's functions to name for a location that turned up in `inFunction`. */
  symbolOf(definition: Definition, inFunction: StringId): StringId {
    const { paths } = this.inlining;
    const { symbols } = definition;
    if (symbols.length === 1) return symbols[0];
    if (symbols.includes(inFunction) && !paths.isLocal(inFunction)) return inFunction;
    return this.reaching(definition, inFunction) ?? symbols.find((symbol) => !paths.isLocal(symbol)) ?? symbols[0];
  }

  private defines({ location, symbols }: Definition, symbol: StringId): boolean {
    return this.lastAdded[symbol] === location || symbols.includes(symbol);
  }

  /** One of a definition's functions whose code may have got into `caller`. */
  private reaching({ symbols }: Definition, caller: StringId): StringId | undefined {
    const { inlining } = this;
    return symbols.find((symbol) => !inlining.paths.isLocal(symbol) && inlining.mayHaveReached(symbol, caller));
  }
}
