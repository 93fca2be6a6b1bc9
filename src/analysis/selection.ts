import picomatch from 'picomatch/posix.js';
import type { Kind } from '../model/remark.ts';
import { UserError } from '../model/user-error.ts';

/** What to keep. Texts are regular expressions, except `file`, which is a glob. */
export interface Selection {
  kinds?: readonly Kind[];
  pass?: string;
  name?: string;
  excludeName?: string;
  /** Remark names or passes to leave out, matched exactly, as cargo-remark's `--filter`. */
  omit?: readonly string[];
  /** Tried on the demangled and on the mangled name. */
  function?: string;
  /** Without a slash, tried on the file's base name. A folder selects all that is in it. */
  file?: string;
  minHotness?: bigint;
}

/** A selection's tests, each null if it lets everything through. */
export interface Matchers {
  type: ((kind: Kind, pass: string, name: string) => boolean) | null;
  function: ((symbol: string) => boolean) | null;
  file: ((name: string) => boolean) | null;
  hotness: ((hotness: bigint | null) => boolean) | null;
}

export function parseRegex(flag: string, pattern: string): RegExp {
  try {
    return new RegExp(pattern);
  } catch (error) {
    throw new UserError(`${flag}: ${(error as Error).message}. Put a backslash before characters such as ( [ * +`);
  }
}

function fileMatcher(glob: string): (name: string) => boolean {
  const pattern = glob.replace(/^\.\//, '');
  const matches = picomatch(pattern, { dot: true, basename: !pattern.includes('/') });
  // Real names can hold characters that mean something in a glob.
  const folder = pattern.replace(/\/?$/, '/');
  return (name) => name === pattern || name.startsWith(folder) || matches(name.replaceAll('\\', '/'));
}

export function matchersOf(selection: Selection, demangle: (symbol: string) => string): Matchers {
  const { kinds, omit, file, minHotness } = selection;
  const regex = (flag: string, pattern?: string): RegExp | null => (pattern ? parseRegex(flag, pattern) : null);
  const pass = regex('--pass', selection.pass);
  const name = regex('--name', selection.name);
  const excludedName = regex('--exclude-name', selection.excludeName);
  const symbol = regex('--function', selection.function);
  const type: Matchers['type'] = (kind, passText, nameText) =>
    (!kinds || kinds.includes(kind)) &&
    (!pass || pass.test(passText)) &&
    (!name || name.test(nameText)) &&
    !excludedName?.test(nameText) &&
    !omit?.some((omitted) => omitted === nameText || omitted === passText);
  return {
    type: kinds || pass || name || excludedName || omit?.length ? type : null,
    function: symbol && ((text) => symbol.test(text) || symbol.test(demangle(text))),
    file: file ? fileMatcher(file) : null,
    hotness: minHotness ? (hotness) => hotness !== null && hotness >= minHotness : null,
  };
}
