import type { Build } from '../../model/build.ts';
import { type LocationId, NO_LOCATION, type Row, type StringId } from '../../model/ids.ts';
import type { Unit } from '../../model/manifest.ts';
import { memo } from '../../model/memo.ts';
import { ownershipOf } from '../ownership.ts';
import { numberArgument } from './arguments.ts';
import { Role, type Roles } from './roles.ts';
import { LOCAL, symbolPath } from './symbol-path.ts';

const LTO_REACH = ['none', 'thin-local', 'thin', 'fat'];
/** How far back a line's function is looked for, past closures and the other instantiations of templates. */
const MAX_DEFINITIONS_BACK = 400;

/** What became of each function, and which one a line belongs to. */
export class Functions {
  /** Whether the remarks or the assembly tell which functions were compiled to machine code. */
  readonly knowsEmitted: boolean;
  readonly pathOf: (symbol: StringId) => string[];
  private readonly emitted = new Set<StringId>();
  private readonly sizeRemarks = new Map<StringId, Row>();
  private readonly inlinedInto = new Map<StringId, StringId[]>();
  private readonly definedIn = new Map<StringId, { lines: number[]; symbols: StringId[] }>();
  private readonly definitionOf: (symbol: StringId) => LocationId;
  /** Stands in for the unit of a function that has no code. The one with most LTO allows the fewest claims. */
  private readonly defaultUnit: Unit | null;

  constructor(
    private readonly build: Build,
    roles: Roles,
  ) {
    const { remarks } = build;
    const { pools } = remarks;
    this.definitionOf = ownershipOf(build).definitionOf;
    this.pathOf = memo((symbol: StringId) => symbolPath(pools.text(symbol)));
    for (const row of roles.all(Role.StackSize, Role.Emitted)) this.emitted.add(remarks.function(row));
    for (const row of roles.all(Role.Emitted)) this.sizeRemarks.set(remarks.function(row), row);
    for (const { functions, aliases } of build.code?.files ?? []) {
      for (const { symbol } of functions) this.emitted.add(symbol);
      for (const alias of aliases.keys()) this.emitted.add(alias);
    }
    this.knowsEmitted = this.emitted.size > 0;

    const calleeKey = pools.strings.intern('Callee');
    const inlined = roles.all(Role.Inlined);
    for (let i = 0; i < inlined.length; i++) {
      const argument = pools.findArgument(remarks.arguments(inlined[i]), calleeKey);
      if (argument === null) continue;
      const [callee, caller] = [pools.argumentValue(argument), remarks.function(inlined[i])];
      if (!this.inlinedInto.get(callee)?.push(caller)) this.inlinedInto.set(callee, [caller]);
    }
    this.indexDefinitions(new Set([...this.emitted, ...this.inlinedInto.keys()]));

    const reach = ({ shipped }: Unit): number => LTO_REACH.indexOf(shipped.lto);
    const units = build.captures.flatMap(({ manifest }) => manifest.units);
    this.defaultUnit = units.sort((a, b) => reach(b) - reach(a))[0] ?? null;
  }

  private indexDefinitions(symbols: Set<StringId>): void {
    const { pools } = this.build.remarks;
    const lineOf = (symbol: StringId): number => pools.lineAt(this.definitionOf(symbol));
    for (const symbol of [...symbols].filter(lineOf).sort((a, b) => lineOf(a) - lineOf(b) || a - b)) {
      const path = pools.pathAt(this.definitionOf(symbol));
      const file = this.definedIn.get(path) ?? { lines: [], symbols: [] };
      file.lines.push(lineOf(symbol));
      file.symbols.push(symbol);
      this.definedIn.set(path, file);
    }
  }

  isEmitted(symbol: StringId): boolean {
    return this.emitted.has(symbol);
  }

  /** Whether its body was compiled anywhere in this build. */
  isDefined(symbol: StringId): boolean {
    return this.emitted.has(symbol) || this.build.remarks.pools.lineAt(this.definitionOf(symbol)) !== 0;
  }

  /** Its machine instructions; 0 if unknown. */
  sizeOf(symbol: StringId): number {
    const row = this.sizeRemarks.get(symbol);
    return row === undefined ? 0 : numberArgument(this.build.remarks, row, 'NumInstructions') || 0;
  }

  /** A caller for each time that it was inlined. */
  callersThatInlined(symbol: StringId): readonly StringId[] {
    return this.inlinedInto.get(symbol) ?? [];
  }

  unitOf(symbol: StringId): Unit | null {
    return this.build.code?.functionsNamed(symbol)[0]?.file.unit ?? this.defaultUnit;
  }

  /**
   * The function whose text holds a location that turned up in `inFunction`: the nearest one before it that is, or was
   * inlined into, `inFunction`. A closure counts as part of the function around it, since where it ends is unknown.
   */
  holding(location: LocationId, inFunction: StringId): StringId {
    const { pools } = this.build.remarks;
    const file = location === NO_LOCATION ? undefined : this.definedIn.get(pools.pathAt(location));
    if (!file) return inFunction;
    const last = countUpTo(file.lines, pools.lineAt(location)) - 1;
    let isInClosure = false;
    for (let i = last; i >= 0 && i > last - MAX_DEFINITIONS_BACK; i--) {
      const symbol = file.symbols[i];
      if (this.pathOf(symbol).includes(LOCAL)) isInClosure ||= symbol === inFunction;
      else if (symbol === inFunction || isInClosure || this.reaches(symbol, inFunction)) return symbol;
    }
    return inFunction;
  }

  /** Whether a function was inlined into another, directly or by way of others. */
  reaches(callee: StringId, caller: StringId): boolean {
    return this.inlinedInto.get(callee)?.includes(caller) ? true : this.allThatInlined(callee).has(caller);
  }

  private readonly allThatInlined = memo((callee: StringId): Set<StringId> => {
    const found = new Set(this.callersThatInlined(callee));
    for (const symbol of found) for (const caller of this.callersThatInlined(symbol)) found.add(caller);
    return found;
  });
}

/** How many of the ascending `values` are at most `limit`. */
export function countUpTo(values: readonly number[], limit: number): number {
  let low = 0;
  for (let high = values.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (values[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
