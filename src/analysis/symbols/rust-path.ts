import { LOCAL } from './local.ts';
import { MALFORMED, RustScanner } from './rust-scanner.ts';

/** The path of a symbol in Rust's v0 mangling, as far as it can be read. */
export function rustPath(symbol: string): string[] {
  const scanner = new RustScanner(symbol);
  const path: string[] = [];
  const addPath = (): void => scanner.read(addPathAfter);

  function addName(isClosure: boolean): void {
    const length = scanner.skipIdentifier();
    path.push(isClosure ? LOCAL : symbol.slice(scanner.at - length, scanner.at));
  }

  function addLastName(): void {
    const before = path.length;
    addPath();
    path.splice(before, Math.max(0, path.length - before - 1));
  }

  function addPathAfter(tag: string): void {
    if (tag === 'N') {
      const isClosure = symbol[scanner.at++] === 'C';
      addPath();
      addName(isClosure);
    } else if (tag === 'C') addName(false);
    else if (tag === 'M' || tag === 'X') {
      scanner.skipOptionalNumber('s');
      addPath();
      addLastName();
      if (tag === 'X') addLastName();
    } else if (tag === 'I') {
      const isOutermost = scanner.at === '_RI'.length;
      addPath();
      // Nothing that follows the outermost arguments is of use.
      if (!isOutermost) scanner.skipList();
    } else if (tag === 'Y') {
      scanner.skip();
      addPath();
    } else {
      // A type without a name, such as a slice.
      scanner.at--;
      scanner.skip();
    }
  }

  try {
    addPath();
  } catch (error) {
    if (error !== MALFORMED) throw error;
  }
  return path;
}
