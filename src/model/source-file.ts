/** `other` is a file outside the source roots that is not known to be the user's, a toolchain's or a dependency's. */
export type Owner = 'user' | 'dependency' | 'toolchain' | 'other';

export type Language = 'c' | 'c++' | 'rust' | 'other';

/** A file that remarks or assembly refer to. */
export interface SourceFile {
  /** Relative to its source root, with forward slashes; far outside the roots, the whole path. Unique in a build. */
  name: string;
  owner: Owner;
  language: Language;
  /** Whether its text can be shown: `withheld` files exist, but are not source code or lie outside the roots. */
  text: 'available' | 'missing' | 'withheld';
  /** The user's code, but under no source root, so a report leaves its text out. */
  isOutsideRoots?: true;
}

/** A place in a `SourceFile`. */
export interface Position {
  file: string;
  line: number;
  /** Counts UTF-8 bytes from 1; 0 when unknown. */
  column: number;
}

const LANGUAGES: [Language, RegExp][] = [
  ['c', /^\.(c|i|m)$/],
  ['rust', /^\.rs$/],
  [
    'c++',
    /^\.(C|H|h|hh|hpp|hxx|h\+\+|cc|cp|cpp|cxx|c\+\+|cppm|ixx|ii|ccm|cxxm|inl|inc|icc|ipp|tcc|tpp|txx|def|mm|cu|cuh|hip)$/,
  ],
  ['other', /^\.(swift|f|f\d\d|F|F\d\d|cl|zig|d|ll|s|S|y|l|ispc|metal)$/],
];

/** Null for a file that is not source code, which is never shown whatever a remark says. */
export function languageOf(path: string): Language | null {
  const extension = /\.[^./\\]*$/.exec(path)?.[0] ?? '';
  if (extension === '' && /\/include\/c\+\+\//.test(path)) return 'c++';
  const find = (spelling: string): Language | undefined => LANGUAGES.find(([, known]) => known.test(spelling))?.[0];
  return find(extension) ?? find(extension.toLowerCase()) ?? null;
}
