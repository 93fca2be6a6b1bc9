/** The first place in ascending `values` that holds `wanted` or more. It is found sooner the nearer it is to `hint`. */
export function firstAtOrAfter(values: ArrayLike<number>, wanted: number, hint = 0): number {
  let low = hint;
  let high = hint;
  for (let step = 1; low > 0 && values[low - 1] >= wanted; step *= 4) {
    high = low - 1;
    low = Math.max(0, high - step);
  }
  for (let step = 1; high < values.length && values[high] < wanted; step *= 4) {
    low = high + 1;
    high = Math.min(values.length, low + step);
  }
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle] < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** How many of the ascending integers are at most `limit`. */
export const countUpTo = (values: ArrayLike<number>, limit: number): number =>
  firstAtOrAfter(values, Math.floor(limit) + 1);
