import { LOCAL } from './local.ts';
import { MALFORMED, RustScanner } from './rust-scanner.ts';

class PathReader extends RustScanner<void> {
  readonly path: string[] = [];

  private addName(isClosure: boolean): void {
    const length = this.skipIdentifier();
    this.path.push(isClosure ? LOCAL : this.text.slice(this.at - length, this.at));
  }

  private addLastName(): void {
    const before = this.path.length;
    this.read();
    this.path.splice(before, Math.max(0, this.path.length - before - 1));
  }

  protected readAfter(tag: string): void {
    if (tag === 'N') {
      const isClosure = this.text[this.at++] === 'C';
      this.read();
      this.addName(isClosure);
    } else if (tag === 'C') this.addName(false);
    else if (tag === 'M' || tag === 'X') {
      this.skipOptionalNumber('s');
      this.read();
      this.addLastName();
      if (tag === 'X') this.addLastName();
    } else if (tag === 'I') {
      const isOutermost = this.at === '_RI'.length;
      this.read();
      // Nothing that follows the outermost arguments is of use.
      if (!isOutermost) this.skipList();
    } else if (tag === 'Y') {
      this.skip();
      this.read();
    } else {
      // A type without a name, such as a slice.
      this.at--;
      this.skip();
    }
  }
}

/** The path of a symbol in Rust's v0 mangling, as far as it can be read. */
export function rustPath(symbol: string): string[] {
  const reader = new PathReader(symbol);
  try {
    reader.read();
  } catch (error) {
    if (error !== MALFORMED) throw error;
  }
  return reader.path;
}
