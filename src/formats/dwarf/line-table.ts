import { posix, win32 } from 'node:path';
import { Cursor, type Encoding } from './cursor.ts';
import type { Unit } from './units.ts';

const CONTENT = { path: 1, directory: 2 };
const OP = { extended: 0, copy: 1, advancePc: 2, advanceLine: 3, file: 4, column: 5, constAddPc: 8, fixedAdvancePc: 9 };
const EXTENDED_OP = { endSequence: 1, setAddress: 2 };
/** The file of the row that ends a sequence. */
export const END_OF_SEQUENCE = -1;

const decoder = new TextDecoder();

/** A path from the steps that lead to it. A directory of `/` only says that the names were left as they were. */
export function joinedPath(parts: readonly string[]): string {
  const steps = parts.filter((part) => part !== '/' && part !== '');
  return steps.slice(Math.max(0, steps.findLastIndex(win32.isAbsolute))).join(posix.sep);
}

interface Named {
  name: Uint8Array;
  directory: number;
}

/** A unit's table of files, and its program that gives each address a line. */
export class LineTable implements Encoding {
  readonly version: number;
  readonly addressSize: number;
  readonly offsetSize: number;
  readonly isDamaged: boolean;
  private readonly cursor: Cursor;
  private readonly program: number;
  private readonly end: number;
  private readonly instructionSize: number;
  private readonly lineBase: number;
  private readonly lineRange: number;
  private readonly firstSpecial: number;
  private readonly operandCounts: Uint8Array;
  private readonly directories: Named[];
  private readonly files: Named[];

  constructor(
    private readonly unit: Unit,
    offset: number,
  ) {
    const cursor = new Cursor(unit.info.sections.line, offset);
    const { end, offsetSize } = cursor.extent();
    this.cursor = cursor;
    this.end = end;
    this.offsetSize = offsetSize;
    this.addressSize = unit.addressSize;
    this.version = cursor.fixed(2);
    if (this.version >= 5) cursor.at += 2;
    this.program = cursor.fixed(offsetSize) + cursor.at;
    this.instructionSize = cursor.byte();
    cursor.at += this.version >= 4 ? 2 : 1;
    this.lineBase = (cursor.byte() << 24) >> 24;
    this.lineRange = cursor.byte();
    this.firstSpecial = cursor.byte();
    this.operandCounts = cursor.data.subarray(cursor.at - 1, cursor.at - 1 + this.firstSpecial);
    cursor.at += this.firstSpecial - 1;
    this.isDamaged =
      end > cursor.data.length || this.program > end || this.lineRange === 0 || this.version < 2 || this.version > 5;
    this.directories = this.isDamaged ? [] : this.version < 5 ? this.plainList(false) : this.describedList();
    this.files = this.isDamaged ? [] : this.version < 5 ? this.plainList(true) : this.describedList();
  }

  get fileCount(): number {
    return this.files.length;
  }

  /** "" for a number that names no file. */
  path(number: number): string {
    const file = this.files[number];
    if (!file?.name.length) return '';
    const directoryAt = (index: number): string => decoder.decode(this.directories[index]?.name);
    const home = directoryAt(0) || this.unit.directory;
    return joinedPath([home, file.directory === 0 ? '' : directoryAt(file.directory), decoder.decode(file.name)]);
  }

  /** Reports each row, which holds up to the next one's address. */
  run(addRow: (address: number, file: number, line: number, column: number) => void): void {
    if (this.isDamaged) return;
    const { cursor, end, instructionSize, lineBase, lineRange, firstSpecial } = this;
    let [address, file, line, column] = [0, 1, 1, 0];
    for (cursor.at = this.program; cursor.at < end; ) {
      const op = cursor.byte();
      if (op >= firstSpecial) {
        address += instructionSize * (((op - firstSpecial) / lineRange) | 0);
        line += lineBase + ((op - firstSpecial) % lineRange);
        addRow(address, file, line, column);
      } else if (op === OP.column) column = cursor.leb();
      else if (op === OP.advanceLine) line += cursor.signedLeb();
      else if (op === OP.file) file = cursor.leb();
      else if (op === OP.copy) addRow(address, file, line, column);
      else if (op === OP.advancePc) address += instructionSize * cursor.leb();
      else if (op === OP.constAddPc) address += instructionSize * (((255 - firstSpecial) / lineRange) | 0);
      else if (op === OP.fixedAdvancePc) address += cursor.fixed(2);
      else if (op !== OP.extended) for (let left = this.operandCounts[op]; left > 0; left--) cursor.leb();
      else {
        const next = cursor.leb() + cursor.at;
        const extended = cursor.byte();
        if (extended === EXTENDED_OP.setAddress) address = cursor.fixed(next - cursor.at);
        else if (extended === EXTENDED_OP.endSequence) {
          addRow(address, END_OF_SEQUENCE, 0, 0);
          [address, file, line, column] = [0, 1, 1, 0];
        }
        cursor.at = next;
      }
    }
  }

  /** Before DWARF 5, lists count from 1 and end with an empty name. */
  private plainList(isOfFiles: boolean): Named[] {
    const { cursor } = this;
    const list: Named[] = [{ name: new Uint8Array(0), directory: 0 }];
    for (let name = cursor.string(); name.length > 0 && cursor.at < this.program; name = cursor.string()) {
      const [directory] = isOfFiles ? [cursor.leb(), cursor.leb(), cursor.leb()] : [0];
      list.push({ name, directory });
    }
    return list;
  }

  private describedList(): Named[] {
    const { cursor } = this;
    const fields = Array.from({ length: cursor.byte() }, () => ({ content: cursor.leb(), form: cursor.leb() }));
    const count = Math.min(cursor.leb(), this.program - cursor.at);
    return Array.from({ length: count }, () => {
      const entry: Named = { name: new Uint8Array(0), directory: 0 };
      for (const { content, form } of fields) {
        const value = cursor.attribute(form, this);
        if (content === CONTENT.path) entry.name = this.unit.string(form, value, cursor.data);
        else if (content === CONTENT.directory) entry.directory = value;
      }
      return entry;
    });
  }
}
