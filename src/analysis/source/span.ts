/** Byte offsets; `end` is just past the last byte. */
export interface Span {
  start: number;
  end: number;
}

export const holds = (span: Span, offset: number): boolean => span.start <= offset && offset < span.end;

/** Of spans that are in order and do not overlap, the one that holds an offset. */
export function spanAt<T extends Span>(spans: readonly T[], offset: number): T | null {
  for (let low = 0, high = spans.length; low < high; ) {
    const middle = (low + high) >>> 1;
    const span = spans[middle];
    if (offset < span.start) high = middle;
    else if (offset >= span.end) low = middle + 1;
    else return span;
  }
  return null;
}
