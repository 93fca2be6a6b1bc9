import { type Columns, Rows } from '../../model/columns.ts';
import { EMPTY_STRING, type StringId } from '../../model/ids.ts';
import { memo } from '../../model/memo.ts';
import { firstAtOrAfter } from '../../model/sorted.ts';
import type { StringTable } from '../../model/string-table.ts';
import { END_OF_SEQUENCE, LineTable } from './line-table.ts';
import type { CodeSpace } from './scopes.ts';
import type { Unit } from './units.ts';

/** Gathers the rows of a binary's line tables. */
export class Lines {
  isDamaged = false;
  private readonly rows: Rows<'address' | 'file' | 'line' | 'column'>;
  private readonly tableOf = memo((unit: Unit) => {
    const table = unit.lineTable === null ? null : new LineTable(unit, unit.lineTable);
    this.isDamaged ||= table?.isDamaged ?? false;
    return { table, paths: [] as StringId[] };
  });

  constructor(
    private readonly strings: StringTable,
    private readonly space: CodeSpace,
  ) {
    this.rows = new Rows(['address', 'file', 'line', 'column'], space.instructions);
  }

  readonly pathOf = (unit: Unit, file: number): StringId => {
    const { table, paths } = this.tableOf(unit.linked);
    paths[file] ??= table ? this.strings.intern(table.path(file)) : EMPTY_STRING;
    return paths[file];
  };

  /** All the files that a unit's lines and inlined calls can be in. */
  pathsOf(unit: Unit): StringId[] {
    return Array.from({ length: this.tableOf(unit).table?.fileCount ?? 0 }, (_, file) => this.pathOf(unit, file));
  }

  /** Reports each range of addresses whose line is in one of these files. */
  rangesIn(paths: ReadonlySet<number>, report: (start: number, end: number) => void): void {
    const { address, file } = this.rows.columns();
    for (let row = 0; row + 1 < file.length; row++) if (paths.has(file[row])) report(address[row], address[row + 1]);
  }

  read(unit: Unit): void {
    const { rows, space } = this;
    const { table, paths } = this.tableOf(unit);
    // The linker points the sequences of code that it dropped at an address without code, such as 0.
    let state: 'between' | 'kept' | 'dropped' = 'between';
    table?.run((address, file, line, column) => {
      if (state === 'between') state = space.holds(address) ? 'kept' : 'dropped';
      if (state === 'kept') {
        const path = file === END_OF_SEQUENCE ? file : (paths[file] ?? this.pathOf(unit, file));
        rows.add(address - space.base, path, line, column);
      }
      if (file === END_OF_SEQUENCE) state = 'between';
    });
  }

  /** The position at each of the ascending `addresses`. Of functions that were folded, the first counts. */
  at(addresses: Int32Array): Columns<'file' | 'line' | 'column'> {
    const rows = this.rows.columns();
    const [file, line, column] = [0, 1, 2].map(() => new Int32Array(addresses.length));
    for (let row = 0, at = 0; row + 1 < rows.address.length; row++) {
      if (rows.file[row] === END_OF_SEQUENCE) continue;
      const end = rows.address[row + 1];
      at = firstAtOrAfter(addresses, rows.address[row], at);
      for (; at < addresses.length && addresses[at] < end && file[at] === EMPTY_STRING; at++) {
        file[at] = rows.file[row];
        line[at] = rows.line[row];
        column[at] = rows.column[row];
      }
    }
    return { file, line, column };
  }
}
