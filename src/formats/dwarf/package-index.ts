import { Cursor } from './cursor.ts';
import type { DebugSections } from './units.ts';

/** By a column's number in the index. Before DWARF 5, number 8 stands for macros, which nothing reads. */
const COLUMNS = new Map<number, keyof DebugSections>([
  [1, 'info'],
  [3, 'abbrev'],
  [6, 'str_offsets'],
  [8, 'rnglists'],
]);
const HEADER_BYTES = 16;

/** Each split unit's share of the sections of a `.dwp` file, by the unit's id. `index` is `.debug_cu_index`. */
export function packagedUnits(index: Uint8Array, whole: DebugSections): Map<number, DebugSections> {
  const word = (table: number, i: number): number => new Cursor(index, table + 4 * i).fixed(4);
  const [columns, units, slots] = [word(0, 1), word(0, 2), word(0, 3)];
  const rows = HEADER_BYTES + 8 * slots;
  const offsets = rows + 4 * slots;
  const sizes = offsets + 4 * columns * units;
  const found = new Map<number, DebugSections>();
  if (columns > 16 || sizes > index.length) return found;
  for (let slot = 0; slot < slots; slot++) {
    const row = word(rows, slot);
    if (row === 0) continue;
    const share = { ...whole };
    for (let column = 0; column < columns; column++) {
      const name = COLUMNS.get(word(offsets, column));
      const start = word(offsets, row * columns + column);
      if (name) share[name] = whole[name].subarray(start, start + word(sizes, row * columns + column));
    }
    found.set(new Cursor(index, HEADER_BYTES + 8 * slot).fixed(8), share);
  }
  return found;
}
