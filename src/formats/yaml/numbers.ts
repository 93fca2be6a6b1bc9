export const MAX_POSITION = 2 ** 32 - 1;

/** Hotness is an unsigned 64-bit decimal; null for anything else. */
export function parseHotness(text: string): bigint | null {
  return /^\d{1,20}$/.test(text) && BigInt(text) < 2n ** 64n ? BigInt(text) : null;
}
