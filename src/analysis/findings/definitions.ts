import type { Build } from '../../model/build.ts';
import { type LocationId, NO_LOCATION, type StringId } from '../../model/ids.ts';
import { sourceAt } from '../describe.ts';
import { countUpTo, type Functions } from './functions.ts';

/** The functions that start on one line: a template's instantiations, or what a macro defines. */
export interface Definition {
  location: LocationId;
  line: number;
  symbols: StringId[];
  /** The one before it in its file. */
  previous: Definition | null;
}

/** How many closures and unrelated functions may lie between a line and the start of its function. */
const MAX_STEPS_BACK = 100;

/** Which function each line of source is written in. Static functions of several files can share a symbol. */
export class Definitions {
  private readonly byLocation = new Map<LocationId, Definition>();
  private readonly byFile = new Map<StringId, { lines: number[]; definitions: Definition[] }>();
  private readonly lastAdded: Int32Array;

  constructor(
    private readonly build: Build,
    private readonly functions: Functions,
  ) {
    this.lastAdded = new Int32Array(build.remarks.pools.strings.length);
  }

  add(symbol: StringId, location: LocationId): void {
    if (this.lastAdded[symbol] === location) return;
    this.lastAdded[symbol] = location;
    const line = this.build.remarks.pools.lineAt(location);
    if (line === 0 || this.byLocation.get(location)?.symbols.push(symbol)) return;
    this.byLocation.set(location, { location, line, symbols: [symbol], previous: null });
  }

  /** Call once, after the last `add`. */
  sort(): void {
    const { pools } = this.build.remarks;
    for (const definition of [...this.byLocation.values()].sort((a, b) => a.line - b.line)) {
      const path = pools.pathAt(definition.location);
      const file = this.byFile.get(path) ?? { lines: [], definitions: [] };
      this.byFile.set(path, file);
      const previous = file.definitions.at(-1) ?? null;
      if (previous?.line === definition.line) previous.symbols = previous.symbols.concat(definition.symbols);
      else {
        definition.previous = previous;
        file.lines.push(definition.line);
        file.definitions.push(definition);
      }
    }
  }

  /** One of the places where a function is defined. */
  of(symbol: StringId): LocationId {
    return (this.lastAdded[symbol] ?? NO_LOCATION) as LocationId;
  }

  /**
   * The function whose text holds a location that turned up in `inFunction`: the nearest one before it. A closure
   * counts as part of the function around it, since where it ends is unknown.
   */
  holding(location: LocationId, inFunction: StringId): Definition | null {
    const { pools } = this.build.remarks;
    const { paths } = this.functions;
    const file = this.byFile.get(pools.pathAt(location));
    let definition: Definition | null = file?.definitions[countUpTo(file.lines, pools.lineAt(location)) - 1] ?? null;
    let isInClosure = false;
    for (let steps = 0; definition && steps < MAX_STEPS_BACK; steps++, definition = definition.previous) {
      const isOwn = this.defines(definition, inFunction);
      if (definition.symbols.every((symbol) => paths.isLocal(symbol))) isInClosure ||= isOwn;
      else if (isOwn || isInClosure || this.mayHaveReached(definition, inFunction)) return definition;
    }
    return null;
  }

  /** Which of a definition's functions to name for a location that turned up in `inFunction`. */
  symbolOf(definition: Definition, inFunction: StringId): StringId {
    const { paths } = this.functions;
    if (this.defines(definition, inFunction) && !paths.isLocal(inFunction)) return inFunction;
    return definition.symbols.find((symbol) => !paths.isLocal(symbol)) as StringId;
  }

  private defines({ location, symbols }: Definition, symbol: StringId): boolean {
    return this.lastAdded[symbol] === location || symbols.includes(symbol);
  }

  /** No remark tells where the functions start that rustc inlined itself, so the nearest one may be unrelated. */
  private mayHaveReached({ location, symbols }: Definition, caller: StringId): boolean {
    if (sourceAt(this.build, location)?.language !== 'rust') return true;
    return symbols.some((symbol) => this.functions.allThatInlined(symbol).has(caller));
  }
}
