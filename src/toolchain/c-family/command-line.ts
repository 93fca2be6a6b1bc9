import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ShippedBuild } from '../../model/manifest.ts';
import { UserError } from '../../model/user-error.ts';

const MAX_RESPONSE_DEPTH = 16;

/** Splits at spaces, with quotes and backslashes as in a shell. Nothing is expanded: `$`, `*` and `(` are text. */
export function splitCommand(command: string): string[] {
  const words = command.match(/(?:[^\s"'\\]+|\\.|"(?:[^"\\]|\\.)*"|'[^']*'|["'\\])+/gs) ?? [];
  return words.map((word) =>
    word.replace(
      /\\(.)|"((?:[^"\\]|\\.)*)"|'([^']*)'/gs,
      (_, escaped?: string, double?: string, single?: string) =>
        escaped ?? single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? '',
    ),
  );
}

/** Replaces each `@file` by the arguments in it. */
export function expandResponseFiles(words: readonly string[], directory: string, depth = 0): string[] {
  return words.flatMap((word) => {
    if (!/^@(?!rpath|loader_path|executable_path)/.test(word)) return word;
    if (depth === MAX_RESPONSE_DEPTH) throw new UserError(`${word} includes itself. Fix that response file.`);
    const text = new TextDecoder().decode(readFileSync(resolve(directory, word.slice(1))));
    return expandResponseFiles(splitCommand(text), directory, depth + 1);
  });
}

/** Flags that write into the user's build tree, with the word after them. */
const OUTPUT_WITH_VALUE =
  /^(-o|-MF|-MT|-MQ|-MJ|--?serialize-diagnostics|-dumpdir|-dumpbase|-dumpbase-ext|-aux-info|--output)$/;
const OUTPUT =
  /^(-[cSE]$|-o(?!bj|pen)|--output=|-MM?D?$|-M[PG]$|-M[FTQJ]|-Wp,-M|--?save-(temps|stats)|-ftime-trace|-fdump-|-fopt-info|-fdeps-|-fmodule-output|-emit-llvm$|-fsyntax-only$|-fprofile-note=|-fproc-stat-report)/;

/** Flags that would hide remarks, or their place in the source. */
const REPLACED =
  /^(-g(?!cc-|en-)|-flto|-f(no-)?fat-lto-objects|-fthinlto|-fwhole-program-vtables|-fvirtual-function-elimination|-fsanitize=cfi[\w-]*$|-f(no-)?save-optimization-record|-foptimization-record-|-Rpass|-fdiagnostics-hotness-threshold|-f(debug|file)-(prefix-map|compilation-dir)=)/;

/** The flags of a compile command, without its source file and its outputs. */
export function userFlags(args: readonly string[], isSource: (word: string) => boolean): string[] {
  const flags: string[] = [];
  for (let i = 0; i < args.length; i++) {
    const word = args[i];
    // CMake names the header too, so the compile works without its precompiled form, built or not.
    if (word === '-Xclang' && args[i + 1] === '-include-pch' && args[i + 5] === '-include') i += 3;
    else if (/^(-X\w+|-mllvm|-include)$/.test(word)) flags.push(word, args[++i]);
    else if (OUTPUT_WITH_VALUE.test(word)) i++;
    else if (!OUTPUT.test(word) && word !== '--' && !isSource(word)) flags.push(word);
  }
  return flags;
}

export const recordableFlags = (flags: readonly string[]): string[] =>
  flags.filter((flag, i) => !REPLACED.test(flag) || /^(-X\w+|-mllvm)$/.test(flags[i - 1]));

/** The first group of `pattern` in the last flag that it matches. */
export const lastValue = (flags: readonly string[], pattern: RegExp): string | undefined =>
  flags.map((flag) => pattern.exec(flag)?.[1]).findLast((value) => value !== undefined);

export const isOptimized = (flags: readonly string[]): boolean => !/^[0g]$/.test(lastValue(flags, /^-O(\w*)$/) ?? '0');

export function shippedBuild(flags: readonly string[]): ShippedBuild {
  const lto = lastValue(flags, /^-f(no-lto|lto|lto=.*)$/) ?? 'no-lto';
  return { lto: lto === 'no-lto' ? 'none' : lto === 'lto=thin' ? 'thin' : 'fat', codegenUnits: 1 };
}

export function targetOf(flags: readonly string[]): string | undefined {
  const joined = flags.map((flag, i) => (flags[i - 1] === '-target' ? `--target=${flag}` : flag));
  return lastValue(joined, /^--target=(.*)/);
}

/** Only on x86 does -march name a processor. */
export const cpuOf = (flags: readonly string[], target: string): string | null =>
  lastValue(flags, /^(x86_64|i\d86|amd64)/.test(target) ? /^-march=(.*)/ : /^-mcpu=([^+]*)/) ?? null;
