/** The lowest set bit marks the first newline among a word's four bytes. */
export function newlinesIn(word: number): number {
  const zeroed = word ^ 0x0a0a0a0a;
  return ((zeroed - 0x01010101) | 0) & ~zeroed & (0x80808080 | 0);
}
