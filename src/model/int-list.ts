import { asIds, type Ids } from './ids.ts';

type NumberArray = Uint8Array | Int32Array | Float64Array;

/** A copy of `array` with room for at least `length` elements. */
export function grown<T extends NumberArray>(array: T, length: number): T {
  // Memory that is never touched costs nothing, while each copy touches fresh pages. So grow in few, large steps.
  const factor = array.byteLength < 1 << 25 ? 16 : 2;
  const larger = new (array.constructor as new (length: number) => T)(Math.max(length, array.length * factor));
  larger.set(array);
  return larger;
}

/**
 * For a table whose cells are read before they are written. A fresh page that is read first faults twice, and then
 * costs three times as much.
 */
export const zeros = (length: number): Int32Array<ArrayBuffer> => new Int32Array(length).fill(0);

/** A growing list of 32-bit integers. */
export class IntList<T extends number = number> {
  values: Int32Array = new Int32Array(16);
  length = 0;

  push(value: T): void {
    if (this.length === this.values.length) this.values = grown(this.values, 16);
    this.values[this.length++] = value;
  }

  at(index: number): T {
    return this.values[index] as T;
  }

  view(): Ids<T> {
    return asIds(this.values.subarray(0, this.length));
  }
}
