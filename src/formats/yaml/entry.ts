import { EMPTY_STRING, type LocationId, NO_LOCATION, type StringId } from '../../model/ids.ts';
import { KINDS } from '../../model/remark.ts';
import type { RemarkSink } from '../sink.ts';
import { MAX_POSITION, parseHotness } from './numbers.ts';
import { BLOCK_INDENT, readBlock, readScalar } from './scalar.ts';
import { KIND_OF_TAG } from './tags.ts';

/**
 * An entry is a line with the lines after it that are indented by four or more spaces: a field, or an argument
 * with its location. Its role is its place in a record.
 */
export const Role = {
  Tag: 0,
  Pass: 1,
  Name: 2,
  Function: 3,
  Location: 4,
  Hotness: 5,
  Added: 6,
  Arguments: 7,
  Argument: 8,
  End: 9,
  Blank: 10,
  /** Not in LLVM's layout: damaged, or from another YAML writer. */
  Foreign: 11,
} as const;

const NEWLINE = 0x0a;
const RETURN = 0x0d;
const SPACE = 0x20;
const COLON = 0x3a;

const ascii = (text: string): Uint8Array => Buffer.from(text);
const ARGUMENT = ascii('  - ');
const LOCATION = ascii('DebugLoc:');
const FILE = ascii('{ File: ');
const LINE = ascii('Line: ');
const COLUMN = ascii('Column: ');
const STRING_FIELDS = [
  { key: ascii('Function:'), role: Role.Function },
  { key: ascii('Name:'), role: Role.Name },
  { key: ascii('Pass:'), role: Role.Pass },
];

/** Decodes one entry of LLVM's YAML. The results are fields, since an object per entry would cost too much. */
export class EntryDecoder {
  /** What the entry stands for: an id, or the index of a kind or a change. */
  value = 0;
  /** An argument's key. */
  key: StringId = EMPTY_STRING;
  /** Whether `value` depends on which file a recorded name stands for. */
  hasLocation = false;
  /** Advances when recorded names start to mean other files, which outdates the entries with locations. */
  epoch = 0;
  readonly plainTextKey: StringId;
  private resolveFile: RemarkSink['resolveFile'];
  private bytes: Buffer = Buffer.alloc(0);
  /** Where `numberBefore` stopped. */
  private cursor = 0;

  /** With `stringTable`, values are indexes into it, as in yaml-strtab. */
  constructor(
    readonly sink: RemarkSink,
    private readonly stringTable?: readonly StringId[],
  ) {
    this.plainTextKey = sink.pools.strings.intern('String');
    this.resolveFile = sink.resolveFile;
  }

  currentEpoch(): number {
    if (this.resolveFile !== this.sink.resolveFile) this.epoch++;
    this.resolveFile = this.sink.resolveFile;
    return this.epoch;
  }

  /** Returns the entry's role. `end` is just past its last newline. */
  decode(bytes: Buffer, start: number, end: number): number {
    this.bytes = bytes;
    this.hasLocation = false;
    const textEnd = this.beforeLineEnd(end - 1);
    if (this.matches(start, ARGUMENT)) return this.argument(start + ARGUMENT.length, end);
    if (this.matches(start, LOCATION)) return this.result(Role.Location, this.location(start, textEnd));
    for (let i = 0; i < STRING_FIELDS.length; i++) {
      const { key, role } = STRING_FIELDS[i];
      if (this.matches(start, key))
        return this.result(role, this.scalar(this.afterSpaces(start + key.length), textEnd));
    }
    return this.rareEntry(bytes.toString('utf8', start, textEnd).trimEnd());
  }

  private rareEntry(text: string): number {
    if (text === '...') return Role.End;
    if (text === 'Args:') return Role.Arguments;
    if (/^\uFEFF?(#.*|%YAML .*)?$/.test(text)) return Role.Blank;
    const [, field, value] = /^\uFEFF?(--- !|Hotness: |Added: ) *(\w+)$/.exec(text) ?? [];
    if (field === 'Added: ') return this.result(Role.Added, ['true', 'false'].indexOf(value) + 1 || null);
    if (field === 'Hotness: ') {
      const hotness = parseHotness(value);
      return this.result(Role.Hotness, hotness === null ? null : this.sink.pools.internHotness(hotness));
    }
    const kind = KIND_OF_TAG.get(value);
    return this.result(Role.Tag, kind ? KINDS.indexOf(kind) : null);
  }

  private result(role: number, value: number | null): number {
    if (value === null) return Role.Foreign;
    this.value = value;
    return role;
  }

  private argument(start: number, end: number): number {
    const { bytes } = this;
    const { pools } = this.sink;
    let newline = bytes.indexOf(NEWLINE, start);
    const lineEnd = this.beforeLineEnd(newline);
    const colon = this.endOfKey(start, lineEnd);
    if (colon === lineEnd) return Role.Foreign;
    // LLVM 14 quotes no key, whatever it holds.
    const key = readScalar(pools.strings, bytes, start, colon) ?? pools.strings.internRange(bytes, start, colon);

    const valueStart = this.afterSpaces(colon + 1);
    let value: StringId | null;
    if (bytes[valueStart] === 0x7c && valueStart + 1 === lineEnd) {
      const blockStart = newline + 1;
      const lineBreak = lineEnd === newline ? '\n' : '\r\n';
      while (newline + 1 < end && this.afterSpaces(newline + 1) > newline + BLOCK_INDENT.length) {
        newline = bytes.indexOf(NEWLINE, newline + 1);
      }
      value = readBlock(pools.strings, bytes.subarray(blockStart, newline + 1 - lineBreak.length), lineBreak);
    } else {
      value = this.scalar(valueStart, lineEnd);
    }

    const rest = newline + 1;
    const location = rest === end ? NO_LOCATION : this.location(this.afterSpaces(rest), this.beforeLineEnd(end - 1));
    if (value === null || location === null) return Role.Foreign;
    this.key = key;
    return this.result(Role.Argument, pools.internArgument(key, value, location));
  }

  /** The colon after a key, or `end`. */
  private endOfKey(start: number, end: number): number {
    const { bytes } = this;
    const quote = bytes[start];
    let at = start;
    if (quote === 0x7b || quote === 0x5b) return end;
    if (quote === 0x27 || quote === 0x22) {
      // A quote that is doubled, or follows a backslash between double quotes, does not close the key.
      for (at++; at < end && (bytes[at] !== quote || bytes[at + 1] === quote); at++) {
        if (bytes[at] === quote || (quote === 0x22 && bytes[at] === 0x5c)) at++;
      }
    }
    for (; at < end && bytes[at] >= 0x09; at++) if (bytes[at] === COLON && bytes[at + 1] === SPACE) return at;
    return end;
  }

  /** Reads `DebugLoc: { File: f, Line: 1, Column: 2 }` from the right, because a plain `f` can hold commas. */
  private location(start: number, end: number): LocationId | null {
    if (!this.matches(start, LOCATION)) return null;
    const brace = this.afterSpaces(start + LOCATION.length);
    if (!this.matches(brace, FILE) || this.bytes[end - 1] !== 0x7d) return null;
    const column = this.numberBefore(end - 2, COLUMN);
    const line = column < 0 ? -1 : this.numberBefore(this.cursor, LINE);
    const file = line < 0 ? null : this.scalar(brace + FILE.length, this.cursor);
    if (file === null) return null;
    this.hasLocation = true;
    return this.sink.pools.internLocation(this.sink.resolveFile(file), line, column);
  }

  /** Reads `, LABEL digits` backwards from `end` and leaves the cursor on the comma; -1 if that is not there. */
  private numberBefore(end: number, label: Uint8Array): number {
    const { bytes } = this;
    let number = 0;
    let at = end - 1;
    for (let scale = 1; bytes[at] >= 0x30 && bytes[at] <= 0x39; at--, scale *= 10) number += (bytes[at] - 0x30) * scale;
    if (at === end - 1 || bytes[end] > 0x2c || !(number <= MAX_POSITION)) return -1;
    at -= label.length;
    if (!this.matches(at + 1, label)) return -1;
    while (bytes[at] === SPACE || bytes[at] === NEWLINE || bytes[at] === RETURN) at--;
    this.cursor = at;
    return bytes[at] === 0x2c ? number : -1;
  }

  private scalar(start: number, end: number): StringId | null {
    const { strings } = this.sink.pools;
    const scalar = readScalar(strings, this.bytes, start, end);
    if (scalar === null || !this.stringTable) return scalar;
    return this.stringTable[Number(strings.text(scalar))] ?? null;
  }

  private matches(start: number, expected: Uint8Array): boolean {
    for (let i = 0; i < expected.length; i++) if (this.bytes[start + i] !== expected[i]) return false;
    return true;
  }

  private afterSpaces(start: number): number {
    let at = start;
    while (this.bytes[at] === SPACE) at++;
    return at;
  }

  private beforeLineEnd(newline: number): number {
    return newline > 0 && this.bytes[newline - 1] === RETURN ? newline - 1 : newline;
  }
}
