import type { ShippedBuild } from '../../model/manifest.ts';

const TAKES_VALUE =
  /^(-[CZLlAWDFo]|--(codegen|crate-name|crate-type|edition|emit|out-dir|target|extern|cfg|check-cfg|cap-lints|error-format|json|color|diagnostic-width|remap-path-prefix|sysroot|warn|allow|deny|forbid|force-warn|print))$/;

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

export class RustcArguments {
  private readonly list: Argument[] = [];

  constructor(words: readonly string[]) {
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
    return { lto: /^(off|no?|false)$/.test(lto) ? 'none' : lto === 'thin' ? 'thin' : 'fat', codegenUnits };
  }
}
