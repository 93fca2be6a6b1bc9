/** Byte offsets; `end` is just past the last byte. */
export interface Span {
  start: number;
  end: number;
}

export const holds = (span: Span, offset: number): boolean => span.start <= offset && offset < span.end;

/** How many of `count` ascending values are at most `limit`. */
function countAtMost(count: number, valueAt: (index: number) => number, limit: number): number {
  let low = 0;
  for (let high = count; low < high; ) {
    const middle = (low + high) >>> 1;
    if (valueAt(middle) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Of spans that are in order and do not overlap, the one that holds an offset. */
export function spanAt<T extends Span>(spans: readonly T[], offset: number): T | null {
  const span = spans[countAtMost(spans.length, (index) => spans[index].start, offset) - 1];
  return span && offset < span.end ? span : null;
}
