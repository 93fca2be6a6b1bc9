/** `other` is an existing file outside the source roots that belongs to no toolchain or dependency. */
export type Owner = 'user' | 'dependency' | 'toolchain' | 'other';

export type Language = 'c' | 'c++' | 'rust' | 'other';

/** A file that remarks or assembly refer to. */
export interface SourceFile {
  /** Relative to its source root, with forward slashes; outside the roots, the whole path. Unique in a build. */
  name: string;
  owner: Owner;
  language: Language;
  /** Whether its text can be shown: `withheld` files exist, but are not source code or lie outside the roots. */
  text: 'available' | 'missing' | 'withheld';
}

/** A place in a `SourceFile`. */
export interface Position {
  file: string;
  line: number;
  /** Counts UTF-8 bytes from 1; 0 when unknown. */
  column: number;
}
