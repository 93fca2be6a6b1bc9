import { countUpTo } from '../../model/sorted.ts';
import { Cursor, type Encoding, FORM } from './cursor.ts';
import { type Abbreviation, AT, Entry, readAbbreviations } from './entries.ts';

export const DEBUG_SECTIONS = [
  'info',
  'abbrev',
  'str',
  'str_offsets',
  'addr',
  'ranges',
  'rnglists',
  'line',
  'line_str',
] as const;
export type DebugSections = Record<(typeof DEBUG_SECTIONS)[number], Uint8Array>;

const NOTHING = new Uint8Array(0);
const UNIT_TYPE = { type: 2, skeleton: 4, splitCompile: 5, splitType: 6 };

/** A Buffer is slower to search and to cut. */
const plain = ({ buffer, byteOffset, length }: Uint8Array): Uint8Array => new Uint8Array(buffer, byteOffset, length);

export const debugSections = (find: (name: string) => Uint8Array | null | undefined): DebugSections =>
  Object.fromEntries(DEBUG_SECTIONS.map((name) => [name, plain(find(name) ?? NOTHING)])) as DebugSections;

const decoder = new TextDecoder();

/** The units of one file, or of one split unit's share of a package. */
export class DebugInfo {
  readonly units: Unit[] = [];
  isDamaged = false;
  private readonly starts: number[] = [];
  private readonly tables = new Map<string, Abbreviation[]>();

  /** `supplement` holds what dwz took out of several files; `skeleton` is the part of a split unit in the binary. */
  constructor(
    readonly sections: DebugSections,
    readonly supplement: DebugInfo | null = null,
    skeleton: Unit | null = null,
  ) {
    const cursor = new Cursor(sections.info);
    while (cursor.at < sections.info.length && !this.isDamaged) {
      const start = cursor.at;
      const { end, offsetSize } = cursor.extent();
      // A linker can pad between units.
      if (end === cursor.at) continue;
      const unit = new Unit(this, start, Math.min(end, sections.info.length), offsetSize, cursor, skeleton);
      this.isDamaged = end > sections.info.length || unit.version < 2 || unit.version > 5;
      if (!unit.holdsType) {
        this.units.push(unit);
        this.starts.push(start);
      }
      cursor.at = end;
    }
  }

  unitAround(offset: number): Unit | undefined {
    return this.units[countUpTo(this.starts, offset) - 1];
  }

  abbreviationsAt(offset: number, encoding: Encoding): Abbreviation[] {
    const key = `${offset} ${encoding.addressSize} ${encoding.offsetSize}`;
    const table = this.tables.get(key) ?? readAbbreviations(new Cursor(this.sections.abbrev, offset), encoding);
    this.tables.set(key, table);
    return table;
  }
}

/** A compilation unit, which knows how its entries' attributes are to be understood. */
export class Unit implements Encoding {
  readonly version: number;
  readonly addressSize: number;
  readonly holdsType: boolean;
  readonly abbreviations: Abbreviation[];
  /** Where its first entry starts. */
  readonly root: number;
  readonly directory: string;
  readonly lineTable: number | null;
  /** The `.dwo` file that holds its entries, or "". */
  readonly splitName: string;
  /** The number that a skeleton and its split unit share, rounded to 53 bits. */
  readonly splitId: number;
  /** The unit whose line table numbers its files. */
  readonly linked: Unit;
  private readonly baseAddress: number;
  private readonly stringsBase: number;
  private readonly addressesBase: number;
  private readonly rangeListsBase: number;
  private readonly rangesBase: number;

  constructor(
    readonly info: DebugInfo,
    readonly start: number,
    readonly end: number,
    readonly offsetSize: number,
    cursor: Cursor,
    skeleton: Unit | null,
  ) {
    this.version = cursor.fixed(2);
    const type = this.version < 5 ? 0 : cursor.byte();
    const earlySize = this.version < 5 ? 0 : cursor.byte();
    const abbreviations = cursor.fixed(offsetSize);
    this.addressSize = this.version < 5 ? cursor.byte() : earlySize;
    const headerId = type === UNIT_TYPE.skeleton || type === UNIT_TYPE.splitCompile ? cursor.fixed(8) : null;
    this.holdsType = type === UNIT_TYPE.type || type === UNIT_TYPE.splitType;
    this.abbreviations = this.holdsType ? [] : info.abbreviationsAt(abbreviations, this);
    this.root = cursor.at;
    this.linked = skeleton ?? this;

    const entry = new Entry();
    this.readEntry(this.root, entry);
    // A split unit's tables start right after their headers.
    const isSplit = skeleton !== null && this.version >= 5;
    this.stringsBase = isSplit ? 2 * offsetSize : entry.get(AT.stringsBase);
    this.rangeListsBase = isSplit ? 2 * offsetSize + 4 : entry.get(AT.rangeListsBase);
    this.addressesBase = skeleton?.addressesBase ?? entry.get(AT.addressesBase);
    this.rangesBase = skeleton?.rangesBase ?? entry.get(AT.rangesBase);
    this.baseAddress = skeleton?.baseAddress ?? (entry.has(AT.lowPc) ? this.address(entry, AT.lowPc) : 0);
    this.lineTable = entry.has(AT.lineTable) ? entry.get(AT.lineTable) : null;
    const text = (place: number): string => (entry.has(place) ? decoder.decode(this.stringOf(entry, place)) : '');
    this.directory = text(AT.directory);
    this.splitName = text(AT.splitName);
    this.splitId = headerId ?? entry.get(AT.splitId);
  }

  /** False if no entry starts there. */
  readEntry(offset: number, entry: Entry): boolean {
    const cursor = new Cursor(this.info.sections.info, offset);
    const abbreviation = this.abbreviations[cursor.leb()];
    if (abbreviation) entry.read(cursor, abbreviation, this);
    return abbreviation !== undefined;
  }

  stringOf(entry: Entry, place: number): Uint8Array {
    return this.string(entry.forms[place], entry.values[place], this.info.sections.info);
  }

  /** `holder` is the section that the attribute was read from. */
  string(form: number, value: number, holder: Uint8Array): Uint8Array {
    const { sections, supplement } = this.info;
    if (form === FORM.string) return new Cursor(holder, value).string();
    if (form === FORM.strp) return new Cursor(sections.str, value).string();
    if (form === FORM.lineStrp) return new Cursor(sections.line_str, value).string();
    if (form === FORM.strpSup || form === FORM.gnuStrpAlt)
      return new Cursor(supplement?.sections.str ?? NOTHING, value).string();
    const offset = new Cursor(sections.str_offsets, this.stringsBase + this.offsetSize * value).fixed(this.offsetSize);
    return new Cursor(sections.str, offset).string();
  }

  /** The file in which `originOffset` counts. */
  originInfo(entry: Entry): DebugInfo | null {
    const form = entry.forms[AT.origin];
    return form === FORM.refSup || form === FORM.gnuRefAlt ? this.info.supplement : this.info;
  }

  originOffset(entry: Entry): number {
    const isLocal = entry.forms[AT.origin] !== FORM.refAddr && this.originInfo(entry) === this.info;
    return entry.values[AT.origin] + (isLocal ? this.start : 0);
  }

  /** Reports each range of addresses of its code. */
  ownRanges(cover: (start: number, end: number) => void): void {
    const entry = new Entry();
    if (this.readEntry(this.root, entry)) this.ranges(entry, cover);
  }

  /** Reports each range of addresses that the entry covers. */
  ranges(entry: Entry, cover: (start: number, end: number) => void): void {
    if (entry.has(AT.ranges)) {
      if (this.version < 5) this.rangePairs(entry.values[AT.ranges], cover);
      else this.rangeList(entry.forms[AT.ranges], entry.values[AT.ranges], cover);
    } else if (entry.has(AT.highPc)) {
      const low = this.address(entry, AT.lowPc);
      cover(low, entry.values[AT.highPc] + (entry.forms[AT.highPc] === FORM.addr ? 0 : low));
    }
  }

  private address(entry: Entry, place: number): number {
    return entry.forms[place] === FORM.addr ? entry.values[place] : this.indexedAddress(entry.values[place]);
  }

  private indexedAddress(index: number): number {
    const { addressesBase, addressSize } = this;
    return new Cursor(this.linked.info.sections.addr, addressesBase + index * addressSize).fixed(addressSize);
  }

  private rangePairs(offset: number, cover: (start: number, end: number) => void): void {
    const { addressSize, linked } = this;
    const cursor = new Cursor(linked.info.sections.ranges, offset + (linked === this ? 0 : this.rangesBase));
    const selectsBase = 2 ** (8 * addressSize) - 1;
    for (let base = this.baseAddress; ; ) {
      const start = cursor.fixed(addressSize);
      const end = cursor.fixed(addressSize);
      if (start === 0 && end === 0) return;
      if (start === selectsBase) base = end;
      else cover(base + start, base + end);
    }
  }

  private rangeList(form: number, value: number, cover: (start: number, end: number) => void): void {
    const { rangeListsBase, addressSize, offsetSize } = this;
    const cursor = new Cursor(this.info.sections.rnglists, value);
    if (form === FORM.rnglistx) {
      cursor.at = rangeListsBase + new Cursor(cursor.data, rangeListsBase + offsetSize * value).fixed(offsetSize);
    }
    // Kinds 1 to 3 (base, start and end, start and length) index their addresses, and 5 to 7 spell them out.
    const address = (kind: number): number =>
      kind < 4 ? this.indexedAddress(cursor.leb()) : cursor.fixed(addressSize);
    for (let base = this.baseAddress, kind = cursor.byte(); kind !== 0 && kind < 8; kind = cursor.byte()) {
      if (kind === 4) cover(base + cursor.leb(), base + cursor.leb());
      else if (kind % 4 === 1) base = address(kind);
      else {
        const start = address(kind);
        cover(start, kind % 4 === 2 ? address(kind) : start + cursor.leb());
      }
    }
  }
}
