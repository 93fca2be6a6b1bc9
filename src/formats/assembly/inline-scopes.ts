// Only clang 22 and later print inline chains in comments, but every compiler describes its inlined calls in DWARF.
import { Cursor, FORM, readAbbreviations } from './dwarf-cursor.ts';

export const DEBUG_SECTIONS = ['info', 'abbrev', 'str', 'str_offsets', 'addr', 'ranges', 'rnglists'] as const;
export type DebugSections = Record<(typeof DEBUG_SECTIONS)[number], Uint8Array>;

const TAG = { compileUnit: 0x11, inlinedSubroutine: 0x1d, subprogram: 0x2e };
const AT = {
  name: 0x03,
  lowPc: 0x11,
  highPc: 0x12,
  abstractOrigin: 0x31,
  specification: 0x47,
  ranges: 0x55,
  callColumn: 0x57,
  callFile: 0x58,
  callLine: 0x59,
  linkageName: 0x6e,
  strOffsetsBase: 0x72,
  addrBase: 0x73,
  rnglistsBase: 0x74,
};
const ATTRIBUTE_LIMIT = 0x75;
/** A definition refers to its abstract instance, and that to its declaration. */
const MAX_NAME_HOPS = 3;

/** One inlined call. */
export interface InlineScope {
  parent: InlineScope | null;
  /** The number of a `.file` directive. */
  file: number;
  line: number;
  column: number;
  /** The callee, for `InlineScopes.nameOf`. */
  origin: number;
}

/** The inlined calls of a file, and the innermost one around each instruction. */
export class InlineScopes {
  private readonly scopes: (InlineScope | null)[] = [null];
  private readonly byAddress: Int32Array;
  /** By the offset of a function's entry: its name, or the entry that has it. */
  private readonly names = new Map<number, Cursor | number>();
  // The attributes of the entry that is being read. Form 0 means that it has none of that name.
  private readonly values = new Int32Array(ATTRIBUTE_LIMIT);
  private readonly forms = new Uint8Array(ATTRIBUTE_LIMIT);
  private unit = { start: 0, version: 0, addressSize: 8, base: 0, strOffsets: 0, addresses: 0, rangeLists: 0 };

  constructor(
    private readonly sections: DebugSections,
    instructionCount: number,
  ) {
    this.byAddress = new Int32Array(instructionCount + 1);
    const cursor = new Cursor(sections.info);
    while (cursor.at < sections.info.length) this.readUnit(cursor);
  }

  around(instruction: number): InlineScope | null {
    return this.scopes[this.byAddress[instruction + 1]];
  }

  nameOf(origin: number): Uint8Array {
    let name = this.names.get(origin);
    for (let hops = 0; typeof name === 'number' && hops < MAX_NAME_HOPS; hops++) name = this.names.get(name);
    return name instanceof Cursor ? name.data.subarray(name.at, name.data.indexOf(0, name.at)) : new Uint8Array(0);
  }

  private readUnit(cursor: Cursor): void {
    const start = cursor.at;
    const end = Math.min(start + 4 + (cursor.fixed(4) >>> 0), cursor.data.length);
    const version = cursor.fixed(2);
    const isFullUnit = version < 5 || cursor.fixed(1) === 1;
    const [first, second] = version < 5 ? [cursor.fixed(4), cursor.fixed(1)] : [cursor.fixed(1), cursor.fixed(4)];
    const [abbreviationOffset, addressSize] = version < 5 ? [first, second] : [second, first];
    this.unit = { start, version, addressSize, base: 0, strOffsets: 0, addresses: 0, rangeLists: 0 };
    if (isFullUnit) this.readEntries(cursor, end, abbreviationOffset);
    cursor.at = end;
  }

  private readEntries(cursor: Cursor, end: number, abbreviationOffset: number): void {
    const { values, forms, unit } = this;
    const abbreviations = readAbbreviations(new Cursor(this.sections.abbrev, abbreviationOffset));
    const open: (InlineScope | null)[] = [];
    while (cursor.at < end) {
      const offset = cursor.at;
      const entry = abbreviations.get(cursor.leb());
      if (!entry) {
        open.pop();
        continue;
      }
      for (const { name, form, constant } of entry.attributes) {
        values[name] = form === FORM.implicitConst ? constant : cursor.attribute(form, unit.addressSize);
        forms[name] = form;
      }
      let scope = open.at(-1) ?? null;
      if (entry.tag === TAG.inlinedSubroutine) scope = this.addScope(scope);
      else if (entry.tag === TAG.subprogram) {
        scope = null;
        this.names.set(offset, this.name());
      } else if (entry.tag === TAG.compileUnit) {
        unit.strOffsets = values[AT.strOffsetsBase];
        unit.addresses = values[AT.addrBase];
        unit.rangeLists = values[AT.rnglistsBase];
        unit.base = forms[AT.lowPc] ? this.address(AT.lowPc) : 0;
      }
      if (entry.hasChildren) open.push(scope);
      for (const { name } of entry.attributes) values[name] = forms[name] = 0;
    }
  }

  private name(): Cursor | number {
    const { values, forms, sections } = this;
    const attribute = forms[AT.linkageName] ? AT.linkageName : AT.name;
    const form = forms[attribute];
    if (form === 0) return this.reference(forms[AT.specification] ? AT.specification : AT.abstractOrigin);
    if (form === FORM.string) return new Cursor(sections.info, values[attribute]);
    if (form === FORM.strp) return new Cursor(sections.str, values[attribute]);
    return new Cursor(
      sections.str,
      new Cursor(sections.str_offsets, this.unit.strOffsets + 4 * values[attribute]).fixed(4),
    );
  }

  private reference(attribute: number): number {
    return this.values[attribute] + (this.forms[attribute] === FORM.refAddr ? 0 : this.unit.start);
  }

  private address(attribute: number): number {
    return this.forms[attribute] === FORM.addr ? this.values[attribute] : this.indexedAddress(this.values[attribute]);
  }

  private indexedAddress(index: number): number {
    const { addresses, addressSize } = this.unit;
    return new Cursor(this.sections.addr, addresses + index * addressSize).fixed(addressSize);
  }

  /** A call comes after the calls around it, so it overwrites them. */
  private addScope(parent: InlineScope | null): InlineScope {
    const { values, forms } = this;
    const [file, line, column] = [values[AT.callFile], values[AT.callLine], values[AT.callColumn]];
    const scope = { parent, file, line, column, origin: this.reference(AT.abstractOrigin) };
    this.scopes.push(scope);
    if (forms[AT.ranges] && this.unit.version < 5) this.coverRangePairs(values[AT.ranges]);
    else if (forms[AT.ranges]) this.coverRangeList(values[AT.ranges]);
    else if (forms[AT.highPc]) {
      const low = this.address(AT.lowPc);
      this.cover(low, values[AT.highPc] + (forms[AT.highPc] === FORM.addr ? 0 : low));
    }
    return scope;
  }

  private cover(start: number, end: number): void {
    if (start > 0 && end > start) this.byAddress.fill(this.scopes.length - 1, start, end);
  }

  private coverRangePairs(offset: number): void {
    const cursor = new Cursor(this.sections.ranges, offset);
    for (let { base, addressSize } = this.unit; ; ) {
      const [start, end] = [cursor.fixed(addressSize), cursor.fixed(addressSize)];
      if (start === 0 && end === 0) return;
      if (start === -1) base = end;
      else this.cover(base + start, base + end);
    }
  }

  private coverRangeList(value: number): void {
    const { rangeLists, addressSize } = this.unit;
    const cursor = new Cursor(this.sections.rnglists, value);
    if (this.forms[AT.ranges] === FORM.rnglistx) {
      cursor.at = rangeLists + new Cursor(cursor.data, rangeLists + 4 * value).fixed(4);
    }
    // Kinds 1 to 3 (base, start and end, start and length) index their addresses, and 5 to 7 spell them out.
    const address = (kind: number): number =>
      kind < 4 ? this.indexedAddress(cursor.leb()) : cursor.fixed(addressSize);
    for (let { base } = this.unit, kind = cursor.fixed(1); kind !== 0; kind = cursor.fixed(1)) {
      if (kind === 4) this.cover(base + cursor.leb(), base + cursor.leb());
      else if (kind % 4 === 1) base = address(kind);
      else {
        const start = address(kind);
        this.cover(start, kind % 4 === 2 ? address(kind) : start + cursor.leb());
      }
    }
  }
}
