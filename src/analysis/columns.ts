/**
 * Where in `line` a compiler's column lies, as a string index. Columns count UTF-8 bytes from 1.
 * A replacement character stands for one byte that was not UTF-8.
 */
export function indexOfColumn(line: string, column: number): number {
  let index = 0;
  for (let byte = 1; byte < column && index < line.length; index++) {
    const unit = line.charCodeAt(index);
    const isSurrogate = unit >= 0xd800 && unit < 0xe000;
    byte += unit < 0x80 || unit === 0xfffd ? 1 : unit < 0x800 || isSurrogate ? 2 : 3;
  }
  return index;
}
