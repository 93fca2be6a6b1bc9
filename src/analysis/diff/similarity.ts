/** Words and signs, without the braces and semicolons that come and go when a body gains a statement. */
const TOKEN = /[\w\u0080-\uffff]+|[^\s{};]/g;

/** Code in a form that is the same however it is laid out. */
export const normalizeCode = (code: string): string => code.match(TOKEN)?.join(' ') ?? '';

/** The pairs of neighbouring tokens in normalized code. */
export function shingles(code: string): Set<string> {
  return new Set(code.split(' ').map((token, i, tokens) => `${tokens[i - 1] ?? ''} ${token}`));
}

/** From 0 to 1. Mostly how much of the smaller piece the larger holds, since an edit tends to add or to remove. */
export function similarity(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const shingle of a) if (b.has(shingle)) shared++;
  return (0.7 * shared) / Math.min(a.size, b.size) + (0.3 * shared) / Math.max(a.size, b.size);
}
