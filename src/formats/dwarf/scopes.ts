import { type Columns, Rows } from '../../model/columns.ts';
import { EMPTY_STRING, type StringId } from '../../model/ids.ts';
import { memo } from '../../model/memo.ts';
import { firstAtOrAfter } from '../../model/sorted.ts';
import type { StringTable } from '../../model/string-table.ts';
import { Cursor, VARIABLE_SIZE } from './cursor.ts';
import { AT, Entry, TAG } from './entries.ts';
import type { DebugInfo, Unit } from './units.ts';

/** A definition refers to its abstract instance, and that to its declaration. LTO adds a step. */
const MAX_ORIGIN_HOPS = 5;
/** The scope of entries that are passed over, as when the linker dropped their code. */
const DISCARDED = -1;
const HAS_CODE = (1 << AT.ranges) | (1 << AT.highPc);

/** Row 0 of each table stands for none. Names and files are ids of strings. */
export interface ScopeTables {
  /** A function of the source, with its linkage name if recorded, and where it is declared. */
  subprograms: Columns<'name' | 'file' | 'line' | 'sourceName'>;
  /** A machine function, whose parent is 0, or a call that was inlined at this place in its parent. */
  scopes: Columns<'parent' | 'subprogram' | 'file' | 'line' | 'column'>;
}

/** Where the code is. Addresses are kept as offsets from `base`. */
export interface CodeSpace {
  base: number;
  /** About how many instructions there are, to size tables by. */
  instructions: number;
  holds(address: number): boolean;
}

/** Gathers the functions and inlined calls that DWARF describes, with the addresses that each covers. */
export class Scopes {
  isDamaged = false;
  private readonly subprograms = new Rows(['name', 'file', 'line', 'sourceName']);
  private readonly scopes: Rows<keyof ScopeTables['scopes']>;
  private readonly ranges: Rows<'start' | 'end' | 'scope'>;
  private readonly byOffset = memo((_: DebugInfo) => new Map<number, number>());
  private readonly entry = new Entry();
  private readonly origin = new Entry();
  /** Whether the last subprogram has the file of its declaration. */
  private isLastDeclared = false;

  constructor(
    private readonly strings: StringTable,
    private readonly space: CodeSpace,
    private readonly pathOf: (unit: Unit, file: number) => StringId,
  ) {
    this.scopes = new Rows(['parent', 'subprogram', 'file', 'line', 'column'], space.instructions / 2);
    this.ranges = new Rows(['start', 'end', 'scope'], space.instructions);
    this.subprograms.add(0, 0, 0);
    this.scopes.add(0, 0, 0, 0, 0);
  }

  /** Without `withCalls`, inlined calls are kept only where nothing else tells which file a function is from. */
  read(unit: Unit, withCalls = true): void {
    const { entry } = this;
    const { abbreviations, end } = unit;
    const cursor = new Cursor(unit.info.sections.info, unit.root);
    const outer: number[] = [];
    let around = DISCARDED;
    while (cursor.at < end) {
      const offset = cursor.at;
      const code = cursor.leb();
      if (code === 0) {
        around = outer.pop() ?? DISCARDED;
        continue;
      }
      const abbreviation = abbreviations[code];
      if (!abbreviation) {
        this.isDamaged = true;
        return;
      }
      let scope = around;
      const { tag, size, places } = abbreviation;
      const isFunction = tag === TAG.subprogram && (places & HAS_CODE) !== 0;
      const isCall = tag === TAG.inlinedSubroutine && around !== DISCARDED;
      if (isFunction || isCall || size === VARIABLE_SIZE) entry.read(cursor, abbreviation, unit);
      else cursor.at += size;
      if (isCall) scope = this.addScope(unit, offset, around);
      else if (tag === TAG.subprogram) {
        scope = isFunction ? this.addScope(unit, offset, 0) : DISCARDED;
        if (!withCalls && scope !== DISCARDED && this.isLastDeclared) scope = DISCARDED;
      }
      if (abbreviation.hasChildren) {
        outer.push(around);
        around = scope;
      }
    }
  }

  tables(): ScopeTables {
    return { subprograms: this.subprograms.columns(), scopes: this.scopes.columns() };
  }

  /** The address ranges of the machine functions. */
  functions(): { start: number; end: number; name: StringId }[] {
    const { start, end, scope } = this.ranges.columns();
    const { scopes, subprograms } = this.tables();
    const found = [];
    for (let i = 0; i < scope.length; i++) {
      if (scopes.parent[scope[i]] !== 0) continue;
      found.push({ start: start[i], end: end[i], name: subprograms.name[scopes.subprogram[scope[i]]] as StringId });
    }
    return found;
  }

  /** Reports each range of addresses that was inlined at a call in one of these files. */
  rangesIn(paths: ReadonlySet<number>, report: (start: number, end: number) => void): void {
    const { start, end, scope } = this.ranges.columns();
    const { file } = this.scopes.columns();
    for (let i = 0; i < scope.length; i++) if (paths.has(file[scope[i]])) report(start[i], end[i]);
  }

  /** The innermost scope at each of the ascending `addresses`. Of functions that were folded, the first counts. */
  at(addresses: Int32Array): Int32Array {
    const innermost = new Int32Array(addresses.length);
    const { start, end, scope } = this.ranges.columns();
    const { parent } = this.scopes.columns();
    const root = new Int32Array(parent.length);
    for (let id = 1; id < root.length; id++) root[id] = parent[id] === 0 ? id : root[parent[id]];
    // A function's ranges come before those of the calls in it, and each call before those inside it.
    for (let i = 0, at = 0; i < scope.length; i++) {
      at = firstAtOrAfter(addresses, start[i], at);
      if (innermost[at] !== 0 && root[innermost[at]] !== root[scope[i]]) continue;
      const [last, id] = [end[i], scope[i]];
      for (; at < addresses.length && addresses[at] < last; at++) innermost[at] = id;
    }
    return innermost;
  }

  private readonly cover = (start: number, end: number): void => {
    const { space } = this;
    if (end > start && space.holds(start)) this.ranges.add(start - space.base, end - space.base, this.scopes.length);
  };

  private addScope(unit: Unit, offset: number, parent: number): number {
    const { entry } = this;
    const rangesBefore = this.ranges.length;
    unit.ranges(entry, this.cover);
    if (parent === 0) {
      if (this.ranges.length === rangesBefore) return DISCARDED;
      return this.scopes.add(0, this.addSubprogram(unit.info, offset, true), 0, 0, 0);
    }
    const callee = entry.has(AT.origin) ? this.subprogramAt(unit.originInfo(entry), unit.originOffset(entry)) : 0;
    const file = entry.has(AT.file) ? this.pathOf(unit, entry.values[AT.file]) : EMPTY_STRING;
    return this.scopes.add(parent, callee, file, entry.get(AT.line), entry.get(AT.column));
  }

  private subprogramAt(info: DebugInfo | null, offset: number): number {
    if (!info) return 0;
    const known = this.byOffset(info);
    let subprogram = known.get(offset);
    if (subprogram === undefined) {
      subprogram = this.addSubprogram(info, offset, false);
      known.set(offset, subprogram);
    }
    return subprogram;
  }

  /** Each attribute comes from the first entry along the origins that has it. */
  private addSubprogram(first: DebugInfo, firstOffset: number, keepsSourceName: boolean): number {
    const { origin: entry } = this;
    let linkageName: Uint8Array | undefined;
    let plainName: Uint8Array | undefined;
    let file = EMPTY_STRING;
    let line = 0;
    let info: DebugInfo | null = first;
    for (let hops = 0, offset = firstOffset; info && hops < MAX_ORIGIN_HOPS; hops++) {
      const unit: Unit | undefined = info.unitAround(offset);
      if (!unit?.readEntry(offset, entry)) break;
      if (entry.has(AT.linkageName)) linkageName ??= unit.stringOf(entry, AT.linkageName);
      if (entry.has(AT.name) && (keepsSourceName || !linkageName)) plainName ??= unit.stringOf(entry, AT.name);
      if (entry.has(AT.file)) file ||= this.pathOf(unit, entry.values[AT.file]);
      line ||= entry.get(AT.line);
      info = entry.has(AT.origin) ? unit.originInfo(entry) : null;
      offset = unit.originOffset(entry);
    }
    this.isLastDeclared = file !== EMPTY_STRING;
    const intern = (name?: Uint8Array): StringId =>
      name ? this.strings.internRange(name, 0, name.length) : EMPTY_STRING;
    return this.subprograms.add(
      intern(linkageName ?? plainName),
      file,
      line,
      keepsSourceName ? intern(plainName) : EMPTY_STRING,
    );
  }
}
