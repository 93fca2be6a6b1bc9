/** What a loop can contain, from the most to the least telling. */
export const CONTENT_KINDS = [
  'bounds-check',
  'panic',
  'allocation',
  'division',
  'call',
  'indirect-call',
  'library-call',
  'atomic',
  'gather',
  'spill',
] as const;

export type ContentKind = (typeof CONTENT_KINDS)[number];
