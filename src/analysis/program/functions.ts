import type { Build } from '../../model/build.ts';
import type { Ids, LocationId, Row, StringId } from '../../model/ids.ts';
import { type FrameId, type MachineCode, NO_FRAME } from '../../model/machine-code.ts';
import type { Unit } from '../../model/manifest.ts';
import { memo, memoById } from '../../model/memo.ts';
import { isBookkeepingCall, isPanicHandler, neverReturns } from '../../model/runtime-symbols.ts';
import type { Arguments } from '../remarks/arguments.ts';
import { type EventIndex, EventKind } from '../remarks/events.ts';
import type { RemarkReader } from '../remarks/remark-reader.ts';
import { plainName } from '../symbols/plain-name.ts';
import { SymbolPaths } from '../symbols/symbol-path.ts';
import { Definitions } from './definitions.ts';
import type { Syntax } from './syntax.ts';

const ITERATIONS_GUESSED = 5;
/** For a function whose code is not part of the build. */
const UNSEEN_WORK = 100;
const LTO_REACH = ['none', 'thin-local', 'thin', 'fat'];

/** What became of each function. */
export class Functions {
  /** Whether the remarks or the assembly tell which functions were compiled to machine code. */
  readonly knowsEmitted: boolean;
  readonly paths: SymbolPaths;
  readonly definitions: Definitions;
  /** By symbol: 0 if it has no machine code, otherwise its instructions or, if those are unknown, 1. */
  private readonly sizes: Int32Array;
  /** By callee, the last of a chain through `earlierInlining`; both count the inliner's successes from 1. */
  private readonly lastInlining: Int32Array;
  private readonly earlierInlining: Int32Array;
  private readonly inlinings: Ids<Row>;
  /** GCC leaves some out, and a build may have recorded none. */
  private readonly recordsAllInlining: boolean;
  private readonly shippedNames = new Set<string>();
  /** Stands in for the unit of a function that has no code. The one with most LTO allows the fewest claims. */
  private readonly defaultUnit: Unit | null;

  constructor(
    private readonly build: Build,
    reader: RemarkReader,
    syntax: Syntax,
  ) {
    const { events, args } = reader;
    const { remarks, code } = build;
    const { pools } = remarks;
    this.paths = new SymbolPaths(pools.strings);
    this.definitions = new Definitions(build, syntax, this);
    this.sizes = new Int32Array(pools.strings.length);
    const emitted = events.all(EventKind.StackSize, EventKind.Emitted);
    for (let i = 0; i < emitted.length; i++) {
      const symbol = remarks.function(emitted[i]);
      this.sizes[symbol] = args.number(emitted[i], args.NumInstructions) || 1;
      this.definitions.add(symbol, remarks.location(emitted[i]));
    }
    for (const { functions, aliases } of code?.files ?? []) {
      for (const { symbol, start, end } of functions) this.sizes[symbol] = end - start || 1;
      for (const alias of aliases.keys()) this.sizes[alias] ||= 1;
    }
    this.knowsEmitted = emitted.length > 0 || Boolean(code?.files.length);

    this.inlinings = events.all(EventKind.Inlined);
    this.lastInlining = new Int32Array(pools.strings.length);
    this.earlierInlining = new Int32Array(this.inlinings.length + 1);
    const calls = events.all(EventKind.Inlined, EventKind.NotInlined);
    for (let i = 0; i < calls.length; i++) {
      const isInlined = i < this.inlinings.length;
      const argument = args.callee(calls[i], isInlined);
      const callee = pools.argumentValue(argument);
      // GCC also says where a function without a body is declared.
      if (isInlined || !events.isFromGcc(calls[i])) this.definitions.add(callee, pools.argumentLocation(argument));
      if (!isInlined) continue;
      this.earlierInlining[i + 1] = this.lastInlining[callee];
      this.lastInlining[callee] = i + 1;
    }
    // Without the code generator's remarks, only the inliner's tell where a caller starts.
    if (emitted.length === 0) this.defineCallers(events, args);
    this.defineByLoops(events);
    if (code) this.defineByCode(reader, syntax, code);
    this.definitions.sort();
    this.recordsAllInlining = this.inlinings.length > 0 && !events.isFromGcc(this.inlinings[0]);

    const reach = ({ shipped }: Unit): number => LTO_REACH.indexOf(shipped.lto);
    const units = build.captures.flatMap(({ manifest }) => manifest.units);
    this.defaultUnit = units.sort((a, b) => reach(b) - reach(a))[0] ?? null;
  }

  private defineCallers(events: EventIndex, args: Arguments): void {
    const { remarks } = this.build;
    for (const row of events.all(EventKind.Inlined, EventKind.NoDefinition)) {
      const caller = args.caller(row, events.kindOf(row) === EventKind.Inlined);
      this.definitions.add(remarks.function(row), remarks.pools.argumentLocation(caller));
    }
  }

  /** GCC does not say where a function without calls starts, but it does so no later than its first loop. */
  private defineByLoops(events: EventIndex): void {
    const { remarks } = this.build;
    const { pools } = remarks;
    const firsts = new Map<StringId, LocationId>();
    for (const row of events.all(EventKind.GccLoop, EventKind.GccLoopGone)) {
      const [symbol, location] = [remarks.function(row), remarks.location(row)];
      if (remarks.inlining(row) !== 0 || pools.lineAt(location) === 0 || this.definitions.of(symbol) !== 0) continue;
      if (pools.lineAt(location) <= pools.lineAt(firsts.get(symbol) ?? location)) firsts.set(symbol, location);
    }
    for (const [symbol, location] of firsts) {
      const isClone = pools.text(symbol).includes('.');
      if (!isClone)
        this.definitions.add(symbol, pools.internLocation(pools.fileAt(location), pools.lineAt(location), 0));
    }
  }

  /** Line tables name the function of each position, which settles where those start that no remark speaks of. */
  private defineByCode(reader: RemarkReader, syntax: Syntax, { frames }: MachineCode): void {
    const { pools } = reader;
    for (let frame = 1 as FrameId; frame < frames.length; frame++) {
      const [symbol, location] = [frames.function(frame), frames.location(frame)];
      if (reader.isInUserFile(location)) this.shippedNames.add(this.plainName(symbol));
      // Of a library's inlined functions, nobody asks where they start.
      else if (frames.caller(frame) !== NO_FRAME) continue;
      if (!reader.hasLine(location) || reader.hasLine(this.definitions.of(symbol))) continue;
      // A plain name can stand for many functions.
      if (frames.caller(frame) !== NO_FRAME && !/^_+[RZ]/.test(pools.text(symbol))) continue;
      const declared = frames.declaration(frame);
      const start =
        declared || !reader.isInUserFile(location) || this.paths.isLocal(symbol) ? null : syntax.functionAt(location);
      this.definitions.add(
        symbol,
        declared || pools.internLocation(pools.fileAt(location), start?.range.line ?? pools.lineAt(location), 0),
      );
    }
  }

  /** The last part of a function's name, without type arguments: `push` for `Vec<u8>::push`. */
  readonly plainName = memo((symbol: StringId): string =>
    plainName(this.build.remarks.pools.text(symbol), this.paths.of(symbol)),
  );

  /** LTO adds a suffix to the symbol of a local function that another module uses. */
  isSame(a: StringId, b: StringId): boolean {
    return a === b || (this.paths.hash(a) === this.paths.hash(b) && this.withoutSuffix(a) === this.withoutSuffix(b));
  }

  private readonly withoutSuffix = memo((symbol: StringId): string =>
    this.build.remarks.pools.text(symbol).replace(/\.(llvm|lto_priv)\.\d+/g, ''),
  );

  /** Whether calls to it stand for no call in the source: they report a failed check, unwind, or keep the runtime's books. */
  readonly isScaffolding = memoById((symbol: StringId) => {
    const name = this.build.remarks.pools.text(symbol);
    return (
      isPanicHandler(name) ||
      isBookkeepingCall(name) ||
      (name.startsWith('_') && neverReturns(name) && !/^_(Z|R|[Ee]xit)/.test(name))
    );
  });

  hasCode(symbol: StringId): boolean {
    return (this.build.code?.functionsNamed(symbol).length ?? 0) > 0;
  }

  /** Whether the machine code has a function, on its own or inlined. */
  readonly mayBeShipped = memo(
    (symbol: StringId): boolean =>
      this.hasCode(symbol) ||
      this.shippedNames.has(this.plainName(symbol)) ||
      [...this.allThatInlined(symbol)].some((caller) => this.hasCode(caller)),
  );

  isEmitted(symbol: StringId): boolean {
    return this.sizes[symbol] > 0;
  }

  /** Its machine instructions: 0 if it has none, and 1 if their number is unknown. */
  sizeOf(symbol: StringId): number {
    return this.sizes[symbol] ?? 0;
  }

  /** A guess at the instructions that one call runs. */
  workOf(symbol: StringId): number {
    const hasLoop = (this.build.code?.functionsNamed(symbol)[0]?.loops.length ?? 0) > 0;
    return this.sizes[symbol] > 1 ? this.sizes[symbol] * (hasLoop ? ITERATIONS_GUESSED : 1) : UNSEEN_WORK;
  }

  /** Whether its body was compiled anywhere in this build. */
  isDefined(symbol: StringId): boolean {
    return this.isEmitted(symbol) || this.build.remarks.pools.lineAt(this.definitions.of(symbol)) !== 0;
  }

  wasInlined(symbol: StringId): boolean {
    return this.lastInlining[symbol] > 0;
  }

  timesInlined(symbol: StringId, caller: StringId): number {
    let times = 0;
    for (let at = this.lastInlining[symbol]; at > 0; at = this.earlierInlining[at]) {
      if (this.build.remarks.function(this.inlinings[at - 1]) === caller) times++;
    }
    return times;
  }

  /** Whether a function's code may be in `caller`: inlined, or because that is a clone or a piece of it. */
  mayHaveReached(symbol: StringId, caller: StringId): boolean {
    const isInlined = this.recordsAllInlining ? this.allThatInlined(symbol).has(caller) : this.wasInlined(symbol);
    return isInlined || this.paths.hash(symbol) === this.paths.hash(caller);
  }

  /** A function, and those that took it in, directly or by way of others. */
  readonly allThatInlined = memo((callee: StringId): Set<StringId> => {
    const { remarks } = this.build;
    const found = new Set([callee]);
    for (const symbol of found) {
      for (let at = this.lastInlining[symbol]; at > 0; at = this.earlierInlining[at]) {
        found.add(remarks.function(this.inlinings[at - 1]));
      }
    }
    return found;
  });

  /** The function in whose text a location lies, given one that it turned up in. */
  holding(location: LocationId, inFunction: StringId): StringId {
    const definition = this.definitions.holding(location, inFunction);
    return definition ? this.definitions.symbolOf(definition, inFunction) : inFunction;
  }

  unitOf(symbol: StringId): Unit | null {
    const { code } = this.build;
    if (!code) return this.defaultUnit;
    const own = code.functionsNamed(symbol)[0];
    // A function that was inlined everywhere was compiled along with its callers.
    const at = this.lastInlining[symbol];
    const machine =
      own ?? (at > 0 ? code.functionsNamed(this.build.remarks.function(this.inlinings[at - 1]))[0] : null);
    return machine?.file.unit ?? this.defaultUnit;
  }
}
