import { readFileSync } from 'node:fs';
import type { ShippedBuild } from '../../model/manifest.ts';

const TAKES_VALUE =
  /^(-[CZLlAWDFo]|--(codegen|crate-name|crate-type|edition|emit|out-dir|target|extern|cfg|check-cfg|cap-lints|error-format|json|color|diagnostic-width|remap-path-prefix|remap-path-scope|sysroot|warn|allow|deny|forbid|force-warn|print))$/;

const IS_OFF = /^(off|no?|false)$/;

/** One argument with its value, however they were spelled: `-C lto=thin` is named `-Clto`. */
interface Argument {
  name: string;
  value: string;
  words: string[];
}

function parse(words: string[]): Argument {
  const joined = words[0].startsWith('--') ? words.join('=') : words.join('');
  const text = joined.replace(/^--codegen=/, '-C');
  const [name, ...value] = /^-[LlAWDFo]/.test(text) ? [text.slice(0, 2), text.slice(2)] : text.split('=');
  return {
    name: name.startsWith('-') ? name.replaceAll('_', '-') : '',
    value: name.startsWith('-') ? value.join('=') : text,
    words,
  };
}

/** What only tells rustc where things go and how to talk to cargo. */
const PLUMBING =
  /^(|-L|-Cmetadata|-Cextra-filename|--(crate-name|emit|out-dir|extern|check-cfg|error-format|json|color|diagnostic-width))$/;

/** Where the results go, and how errors are printed. */
export const OUTPUT_FLAGS = ['--emit', '--out-dir', '-o', '--json', '--error-format'];

/** An `@file` holds an argument on each line. */
const linesOf = (file: string): string[] => readFileSync(file, 'utf8').split(/\r?\n/).filter(Boolean);

export class RustcArguments {
  private readonly list: Argument[] = [];

  /** The `@file`s that arguments were read from. */
  readonly files: string[];

  constructor(given: readonly string[], files: readonly string[] = []) {
    const isFile = (word: string): boolean => word.startsWith('@');
    const words = given.flatMap((word) => (isFile(word) ? linesOf(word.slice(1)) : word));
    this.files = [...files, ...given.filter(isFile).map((word) => word.slice(1))];
    for (let i = 0; i < words.length; i++) {
      this.list.push(parse(TAKES_VALUE.test(words[i]) ? words.slice(i, ++i + 1) : [words[i]]));
    }
  }

  /** The values of a flag; of '', the arguments that are no flag. */
  all(name: string): string[] {
    return this.list.filter((argument) => argument.name === name).map(({ value }) => value);
  }

  last(name: string): string | undefined {
    return this.all(name).at(-1);
  }

  without(names: readonly string[]): string[] {
    return this.list.filter(({ name }) => !names.includes(name)).flatMap(({ words }) => words);
  }

  only(names: readonly string[]): string[] {
    return this.list.filter(({ name }) => names.includes(name)).flatMap(({ words }) => words);
  }

  with(more: readonly string[]): RustcArguments {
    return new RustcArguments([...this.without([]), ...more], this.files);
  }

  /** With new values for these flags. One whose value becomes empty is left out. */
  mapped(names: readonly string[], change: (value: string) => string): RustcArguments {
    const words = this.list.flatMap(({ name, value, words }) =>
      names.includes(name) ? [change(value)].filter(Boolean).map((changed) => `${name}=${changed}`) : words,
    );
    return new RustcArguments(words, this.files);
  }

  get crateTypes(): string[] {
    const types = this.all('--crate-type').flatMap((list) => list.split(','));
    return types.length === 0 || this.last('--test') !== undefined ? ['bin'] : types;
  }

  /** Whether rustc runs a linker. */
  get links(): boolean {
    return this.crateTypes.some((type) => !/^(r?lib|staticlib)$/.test(type));
  }

  /** Whether the result holds no machine code, since LTO is to make it later. */
  get isBitcodeOnly(): boolean {
    return !this.links && !IS_OFF.test(this.last('-Clinker-plugin-lto') ?? 'no');
  }

  /** The paths of the crates that it uses. */
  get externs(): string[] {
    return this.all('--extern').flatMap((value) => /=(.*)/.exec(value)?.[1] ?? []);
  }

  get debugInfo(): string {
    const level = this.list.findLast(({ name }) => name === '-g' || name === '-Cdebuginfo');
    return level ? level.value || '2' : '0';
  }

  /** The flags that bear on the code, with `-C key=value` as one word. */
  get userFlags(): string[] {
    return this.list
      .filter(({ name }) => !PLUMBING.test(name))
      .flatMap(({ name, value, words }) => (/^-[CZ]/.test(name) ? [value ? `${name}=${value}` : name] : words));
  }

  get isOptimized(): boolean {
    const level = this.list.findLast(({ name }) => name === '-O' || name === '-Copt-level');
    return level !== undefined && level.value !== '0';
  }

  /** What these arguments alone show. A library's do not say which LTO it will be linked with. */
  get shipped(): ShippedBuild {
    const codegenUnits = Number(this.last('-Ccodegen-units') ?? (this.last('-Cincremental') ? 256 : 16));
    const lto = this.last('-Clto');
    if (lto === undefined) return { lto: this.isOptimized && codegenUnits > 1 ? 'thin-local' : 'none', codegenUnits };
    return { lto: IS_OFF.test(lto) ? 'none' : lto === 'thin' ? 'thin' : 'fat', codegenUnits };
  }
}
