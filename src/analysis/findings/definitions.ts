import type { Build } from '../../model/build.ts';
import { type LocationId, NO_LOCATION, type StringId } from '../../model/ids.ts';
import { memo } from '../../model/memo.ts';
import { sourceAt } from '../describe.ts';
import { countUpTo, type Functions } from './functions.ts';
import { type RustFunction, rustFunctions } from './rust-functions.ts';
import { sourceTexts } from './source-text.ts';

/** The functions that start on one line: a template's instantiations, or what a macro defines. */
export interface Definition {
  location: LocationId;
  line: number;
  symbols: StringId[];
  /** Whether all of them are closures; null until that is needed. */
  isLocal: boolean | null;
  /** The one before it in its file. */
  previous: Definition | null;
}

/** How many closures and unrelated functions may lie between a line and the start of its function. */
const MAX_STEPS_BACK = 100;

/** Which function each line of source is written in. Static functions of several files can share a symbol. */
export class Definitions {
  private readonly byLocation = new Map<LocationId, Definition>();
  private readonly byFile = new Map<StringId, { lines: number[]; definitions: Definition[] }>();
  private readonly byWritten = new Map<RustFunction, Definition>();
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
    this.byLocation.set(location, newDefinition(location, line, symbol));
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
    const [path, line] = [pools.pathAt(location), pools.lineAt(location)];
    const written = this.writtenIn(path);
    for (let at = countUpTo(written.lines, line) - 1; at >= 0; at--) {
      if (written.functions[at].lastLine >= line) return this.definitionOf(written.functions[at], location);
    }
    const file = this.byFile.get(path);
    let definition: Definition | null = file?.definitions[countUpTo(file.lines, line) - 1] ?? null;
    let isInClosure = false;
    for (let steps = 0; definition && steps < MAX_STEPS_BACK; steps++, definition = definition.previous) {
      const isOwn = this.defines(definition, inFunction);
      definition.isLocal ??= definition.symbols.every((symbol) => paths.isLocal(symbol));
      if (definition.isLocal) isInClosure ||= isOwn;
      else if (isOwn || isInClosure || this.reaching(definition, inFunction) !== undefined) return definition;
      // Only Rust has functions within functions. Elsewhere this is code outside any, such as a global's initializer.
      else if (sourceAt(this.build, location)?.language !== 'rust') break;
    }
    return null;
  }

  /** Which of a definition's functions to name for a location that turned up in `inFunction`. */
  symbolOf(definition: Definition, inFunction: StringId): StringId {
    const { paths } = this.functions;
    const { symbols } = definition;
    if (symbols.length === 1) return symbols[0];
    if (this.defines(definition, inFunction) && !paths.isLocal(inFunction)) return inFunction;
    return this.reaching(definition, inFunction) ?? symbols.find((symbol) => !paths.isLocal(symbol)) ?? symbols[0];
  }

  private defines({ location, symbols }: Definition, symbol: StringId): boolean {
    return this.lastAdded[symbol] === location || symbols.includes(symbol);
  }

  /** One of a definition's functions whose code may have got into `caller`. */
  private reaching({ symbols }: Definition, caller: StringId): StringId | undefined {
    const { functions } = this;
    return symbols.find((symbol) => !functions.paths.isLocal(symbol) && functions.mayHaveReached(symbol, caller));
  }

  private readonly writtenIn = memo((path: StringId) => {
    const isRust = this.build.sources.get(path)?.language === 'rust';
    const functions = isRust ? rustFunctions(sourceTexts(this.build)(path).whole()) : [];
    return { functions, lines: functions.map(({ line }) => line) };
  });

  /** A function that only the source tells of goes by its plain name. */
  private definitionOf(written: RustFunction, near: LocationId): Definition {
    const { pools } = this.build.remarks;
    const { line, name } = written;
    let definition = this.byWritten.get(written);
    if (definition) return definition;
    const file = this.byFile.get(pools.pathAt(near));
    definition = file?.definitions[countUpTo(file.lines, line) - 1];
    if (definition?.line !== line || definition.symbols.every((symbol) => this.functions.paths.isLocal(symbol))) {
      definition = newDefinition(pools.internLocation(pools.fileAt(near), line, 0), line, pools.strings.intern(name));
    }
    this.byWritten.set(written, definition);
    return definition;
  }
}

function newDefinition(location: LocationId, line: number, symbol: StringId): Definition {
  return { location, line, symbols: [symbol], isLocal: null, previous: null };
}
