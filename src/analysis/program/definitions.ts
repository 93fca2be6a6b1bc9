import type { Build } from '../../model/build.ts';
import { type LocationId, NO_LOCATION, type StringId } from '../../model/ids.ts';
import { memo } from '../../model/memo.ts';
import { countUpTo } from '../../model/sorted.ts';
import { type RustFunction, rustFunctions } from '../findings/rust-functions.ts';
import { sourceTexts } from '../findings/source-text.ts';
import type { Functions } from './functions.ts';

/** The functions that start on one line: a template's instantiations, or what a macro defines. */
export interface Definition {
  location: LocationId;
  line: number;
  symbols: StringId[];
  /** Whether all of them are closures; null until that is needed. */
  isLocal: boolean | null;
}

/** A file's functions in the order of their lines: those that remarks tell of, and those that its Rust text has. */
interface FileFunctions {
  isRust: boolean;
  /** C has no code outside its functions, and says where each starts. A header may be C++. */
  isC: boolean;
  lines: number[];
  definitions: Definition[];
  writtenLines: number[];
  written: RustFunction[];
  ofWritten: Definition[];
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
    this.byLocation.set(location, newDefinition(location, line, symbol));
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

  /**
   * The function whose text holds a location that turned up in `inFunction`: the nearest one before it. A closure
   * counts as part of the function around it, since where it ends is unknown.
   */
  holding(location: LocationId, inFunction: StringId): Definition | null {
    const { pools } = this.build.remarks;
    const line = pools.lineAt(location);
    const file = this.fileOf(pools.pathAt(location));
    for (let at = countUpTo(file.writtenLines, line) - 1; at >= 0; at--) {
      if (file.written[at].lastLine >= line) return this.definitionOf(file, at, location);
    }
    const place = countUpTo(file.lines, line);
    let isInClosure = false;
    for (let at = place - 1; at >= 0 && at >= place - MAX_STEPS_BACK; at--) {
      const definition = file.definitions[at];
      if (this.isLocal(definition)) isInClosure ||= this.defines(definition, inFunction);
      else if (isInClosure || file.isC || this.mayHold(definition, inFunction)) return definition;
      // Only Rust has functions within functions.
      else if (!file.isRust) break;
    }
    // A constructor is said to start at its body, which comes after its initializers.
    const next = file.definitions[place];
    return next && !file.isRust && this.isConstructor(next) && this.mayHold(next, inFunction) ? next : null;
  }

  private isLocal(definition: Definition): boolean {
    definition.isLocal ??= definition.symbols.every((symbol) => this.functions.paths.isLocal(symbol));
    return definition.isLocal;
  }

  private isConstructor({ symbols }: Definition): boolean {
    const path = this.functions.paths.of(symbols[0]);
    return path.length > 1 && path.at(-1) === 'C';
  }

  private mayHold(definition: Definition, inFunction: StringId): boolean {
    return this.defines(definition, inFunction) || this.reaching(definition, inFunction) !== undefined;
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

  private readonly fileOf = memo((path: StringId): FileFunctions => {
    const isRust = this.build.sources.get(path)?.language === 'rust';
    const written = isRust ? rustFunctions(sourceTexts(this.build)(path).whole()) : [];
    const { lines = [], definitions = [] } = this.byFile.get(path) ?? {};
    const isC = this.build.sources.get(path)?.name.endsWith('.c') === true;
    return { isRust, isC, lines, definitions, written, writtenLines: written.map(({ line }) => line), ofWritten: [] };
  });

  /** A function that only the source tells of goes by its plain name. */
  private definitionOf(file: FileFunctions, place: number, near: LocationId): Definition {
    if (file.ofWritten[place]) return file.ofWritten[place];
    const { pools } = this.build.remarks;
    const { line, name } = file.written[place];
    const known = file.definitions[countUpTo(file.lines, line) - 1];
    file.ofWritten[place] =
      known?.line === line && !this.isLocal(known)
        ? known
        : newDefinition(pools.internLocation(pools.fileAt(near), line, 0), line, pools.strings.intern(name));
    return file.ofWritten[place];
  }
}

function newDefinition(location: LocationId, line: number, symbol: StringId): Definition {
  return { location, line, symbols: [symbol], isLocal: null };
}
