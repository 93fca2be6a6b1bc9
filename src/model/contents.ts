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

/**
 * `always` is on each iteration. `remainder` is only in the loop that does what a vector body leaves over.
 * `cold` is where a container grows, or on the way to a panic. `hoisted` is once, before the loop.
 */
export const FREQUENCIES = ['always', 'conditional', 'remainder', 'cold', 'hoisted'] as const;

export type Frequency = (typeof FREQUENCIES)[number];

/** Something that is left in a loop's machine code, on the expression that it comes from. */
export interface Contained {
  kind: ContentKind;
  file: string | null;
  line: number | null;
  column: number | null;
  /** The demangled function that is called, for a check when it fails. */
  callee: string | null;
  /** For a division, a gather or an atomic operation that is no call, its instruction, such as `divq`. */
  mnemonic: string | null;
  when: Frequency;
}

/** What an expectation can forbid in a loop or a function. */
export const GUARDS = ['no-bounds-check', 'no-panic', 'no-alloc', 'no-division', 'no-call'] as const;

export type Guard = (typeof GUARDS)[number];

/** The contents whose coming and going `diff` and baselines follow. `call` stands for every kind of call. */
export const TRACKED_KINDS = ['bounds-check', 'panic', 'allocation', 'division', 'call'] as const;

export type TrackedKind = (typeof TRACKED_KINDS)[number];
