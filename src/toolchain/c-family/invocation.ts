import { basename, extname, resolve } from 'node:path';
import { binaryKindOf } from '../../formats/binary/kinds.ts';
import { UserError } from '../../model/user-error.ts';
import { withFile } from '../../system/open-file.ts';
import { realFile } from '../../system/paths.ts';
import { expandResponseFiles } from './command-line.ts';

export type CLanguage = 'c' | 'c++';

/** How a build starts a compiler. */
export interface Command {
  program: string;
  /** What `env` sets for it. */
  env: Record<string, string>;
  directory: string;
}

/** How the user's build compiles one source file. */
export interface CompileCommand extends Command {
  flags: string[];
  /** As the command spells it, which is how a PGO profile knows its static functions. */
  file: string;
  language: CLanguage;
  /** The object file. */
  output: string;
  /** Flags that write other files, such as a dependency list. */
  sideFlags: string[];
  responseFiles: string[];
  /** Nothing links its object, so it must hold machine code whatever the flags say. */
  withoutLto?: true;
}

export interface LinkCommand extends Command {
  /** Objects, libraries and flags, in their order. */
  args: string[];
  output: string;
  responseFiles: string[];
}

/** One argument with its value, if it takes one. */
export interface Argument {
  role: 'flag' | 'source' | 'link-input' | 'output' | 'side' | 'stage' | 'language';
  words: string[];
  /** Of a source: its `-x`. */
  forcedLanguage?: string;
}

/** Programs that run a compiler elsewhere or not at all, and so bring back no remarks. */
export const LAUNCHER = /^(s?ccache|buildcache|distcc|icecc|gomacc)$/;
export const COMPILER =
  /^(?!.*-(ar|nm|ranlib)\b)(?:[\w.]+-)*(cc|c\+\+|gcc|g\+\+|clang|clang\+\+|c89|c99)(-[\d.]+)?(-posix|-win32)?$/;

const TAKES_VALUE =
  /^(-[IDULlBFTuzeAox]|-X\w+|-mllvm|-M[FTQJ]|-i(nclude(-pch)?|macros|system(-after)?|quote|dirafter|sysroot|prefix|withprefix(before)?|withsysroot|framework|vfsoverlay|nstall_name|ndex-store-path|ndex-unit-output-path)|--?(target|sysroot|param|config|output|include|language|serialize-diagnostics|specs)|-arch|-(weak_)?framework|-rpath|-dump(dir|base|base-ext)|-aux-info|-gen-cdb-fragment-path|-dependency-(file|dot)|-module-dependency-dir|-resource-dir)$/;

/** Flags that make the driver write a file other than its output. */
const SIDE =
  /^(-MM?D$|-M[PGV]$|-M[FTQJ]|--write-(user-)?dependencies|--?save-(temps|stats)|--?serialize-diagnostics|-dump(dir|base)|-aux-info|-gen-cdb-fragment-path|-dependency-(file|dot)|-module-dependency-dir|-index-(store|unit-output)-path|-time=|-ftime-trace|-fdump-|-fopt-info|-fdeps-|-fmodule-output|-fmodules-cache-path|-fprofile-note=|-fproc-stat-report|-fcrash-diagnostics|-fthin-link-bitcode|-fdiagnostics-(format=.*-file|(add|set)-output)|-Wa,(-a[a-z]*=|--MD))/;

/** The same for the compiler proper, as reached through -Wp, -Xpreprocessor or -Xclang: with a value, and without. */
const INNER_SIDE_WITH_VALUE =
  /^-(MM?D|M[FTQ]|dependency-(file|dot)|header-include-file|module-dependency-dir|serialize-diagnostic-file|diagnostic-log-file|coverage-notes-file|opt-record-file|split-dwarf-output|stack-usage-file)$/;
const INNER_SIDE =
  /^-(MM?$|M[PGV]$|M[FTQ].|sys-header-deps$|stats-file=|ftime-trace|coverage-notes-file=|fmodule-output)/;

const STAGE = /^(-[cSE]|-MM?|-fsyntax-only|-emit-(llvm|ast)|--precompile|--analyze|--compile|-###|-cc1(as)?)$/;
const LINK_INPUT = /\.(o|obj|lo|a|so(\.\d+)*|dylib|tbd|lib|s|S|sx|[fF](\d\d)?|cu)$/;

export function languageOfUnit(file: string): CLanguage | null {
  const extension = extname(file);
  if (/^\.[cim]$/.test(extension)) return 'c';
  return /^\.(C|cc|cp|cpp|CPP|cxx|c\+\+|ii|mm|cppm|ccm|cxxm|c\+\+m)$/.test(extension) ? 'c++' : null;
}

function languageNamed(name: string): CLanguage | null {
  if (/^(objective-)?c\+\+/.test(name)) return 'c++';
  return /^((objective-)?c(-|$)|cpp-output)/.test(name) ? 'c' : null;
}

/** The compiler's own words, and the variables that `env` or `cmake -E env` would set for it. */
export function withoutLaunchers(words: readonly string[]): { words: string[]; env: Record<string, string> } {
  const env: Record<string, string> = {};
  let rest = [...words];
  for (;;) {
    const [first = '', second = '', third] = rest;
    const name = basename(first);
    const assignment = /^(\w+)=(.*)/s.exec(first);
    if (assignment) env[assignment[1]] = assignment[2];
    if (name === 'cmake' && third === '__run_co_compile') rest = rest.slice(rest.indexOf('--') + 1);
    else if (name === 'cmake' && third === 'env') rest = rest.slice(3);
    else if (rest.length < words.length && first === '-u') rest = rest.slice(2);
    else if (rest.length < words.length && /^--(unset=.*)?$/.test(first)) rest.shift();
    else if (assignment || name === 'env' || (LAUNCHER.test(name) && !second.startsWith('-'))) rest.shift();
    else if (second.startsWith('/') && COMPILER.test(basename(second))) rest.shift();
    else return { words: rest, env };
  }
}

/** Parts the words that are passed on to the compiler proper into those that write files and the rest. */
function sideWords(words: readonly string[]): boolean[] {
  return words.map(
    (word, i) => INNER_SIDE_WITH_VALUE.test(word) || INNER_SIDE.test(word) || INNER_SIDE_WITH_VALUE.test(words[i - 1]),
  );
}

/** Says of each argument of GCC's or clang's driver what it is. */
export function parseArguments(words: readonly string[]): Argument[] {
  const parsed: Argument[] = [];
  let forcedLanguage: string | undefined;
  for (let i = 0; i < words.length; i++) {
    const word = words[i];
    const group = TAKES_VALUE.test(word) && i + 1 < words.length ? [word, words[++i]] : [word];
    const add = (role: Argument['role']): number => parsed.push({ role, words: group });
    if (word === '--') continue;
    if (!word.startsWith('-')) {
      const isSource = forcedLanguage ? languageNamed(forcedLanguage) : languageOfUnit(word);
      if (isSource) parsed.push({ role: 'source', words: group, forcedLanguage });
      else add(forcedLanguage || LINK_INPUT.test(word) ? 'link-input' : 'flag');
    } else if (/^(-x|--language)/.test(word)) {
      const name = group[1] ?? word.replace(/^(-x|--language=)/, '');
      forcedLanguage = name === 'none' ? undefined : name;
      add('language');
    } else if (word.startsWith('-Wp,')) {
      const parts = word.split(',').slice(1);
      const isSide = sideWords(parts);
      for (const role of ['side', 'flag'] as const) {
        const own = parts.filter((_, at) => isSide[at] === (role === 'side'));
        if (own.length > 0) parsed.push({ role, words: [`-Wp,${own.join(',')}`] });
      }
    } else if (/^-X(clang|preprocessor)$/.test(word)) {
      const before = words[i - 3] === word ? words[i - 2] : '';
      add(sideWords([before, group[1]])[1] ? 'side' : 'flag');
    } else if (/^(-o(?!bj|pen)|--output(=|$))/.test(word)) add('output');
    else add(STAGE.test(word) ? 'stage' : SIDE.test(word) ? 'side' : 'flag');
  }
  return parsed;
}

export const wordsOf = (args: readonly Argument[], ...roles: Argument['role'][]): string[] =>
  args.flatMap(({ role, words }) => (roles.includes(role) ? words : []));

/** The flags among `words` that write nothing. */
export const userFlags = (words: readonly string[]): string[] => wordsOf(parseArguments(words), 'flag');

const isCompiledCode = (path: string): boolean =>
  realFile(path) !== null && withFile(path, (readAt) => binaryKindOf(readAt(0, 8)) !== null);

/** A run of GCC's or clang's driver, which may compile several files and link them. */
export class Invocation {
  readonly command: Command;
  readonly args: Argument[];
  readonly responseFiles: string[] = [];

  constructor(line: readonly string[], directory: string) {
    const { words, env } = withoutLaunchers(line);
    const [program = '', ...rest] = words;
    if (
      /^(clang-cl|cl)(-\d+)?(\.exe)?$/i.test(program.split(/[/\\]/).at(-1) ?? '') ||
      rest.includes('--driver-mode=cl')
    ) {
      throw new UserError(
        `${program} takes MSVC's flags, which optlens cannot build with. Add /clang:-fsave-optimization-record to your own build, and run \`optlens report\` on its folder.`,
      );
    }
    this.command = { program: program.includes('/') ? resolve(directory, program) : program, env, directory };
    this.args = parseArguments(expandResponseFiles(rest, directory, this.responseFiles));
    // Builds give objects names of their own, such as `.os` in SCons.
    for (const argument of this.stage === 'link' ? this.args : []) {
      const [word] = argument.words;
      if (argument.role === 'flag' && !word.startsWith('-') && isCompiledCode(resolve(directory, word)))
        argument.role = 'link-input';
    }
  }

  /** `other` is any stage that makes no machine code, such as preprocessing. */
  get stage(): 'compile' | 'link' | 'other' {
    const stages = wordsOf(this.args, 'stage');
    if (stages.length === 0) return 'link';
    return stages.every((word) => word === '-c' || word === '--compile') ? 'compile' : 'other';
  }

  get output(): string | null {
    const [flag, value] = this.args.findLast(({ role }) => role === 'output')?.words ?? [];
    return value ?? flag?.replace(/^(-o|--output=)/, '') ?? null;
  }

  get sources(): Argument[] {
    return this.args.filter(({ role }) => role === 'source');
  }

  /** The command that compiles one of its sources alone. */
  compileOf({ words: [file], forcedLanguage }: Argument): CompileCommand {
    const written = forcedLanguage ? languageNamed(forcedLanguage) : languageOfUnit(file);
    const isCxxDriver = !forcedLanguage && basename(this.command.program).includes('++');
    return {
      ...this.command,
      flags: [...wordsOf(this.args, 'flag'), ...(forcedLanguage ? ['-x', forcedLanguage] : [])],
      file,
      language: isCxxDriver ? 'c++' : (written ?? 'c'),
      output: (this.stage === 'compile' && this.output) || `${basename(file, extname(file))}.o`,
      sideFlags: wordsOf(this.args, 'side'),
      responseFiles: this.responseFiles,
    };
  }

  /** The command that links, with an object in the place of each source. */
  linkOf(objectOf: (source: Argument) => string): LinkCommand {
    const args = this.args.flatMap((argument) =>
      argument.role === 'source' ? objectOf(argument) : wordsOf([argument], 'flag', 'link-input'),
    );
    return { ...this.command, args, output: this.output ?? 'a.out', responseFiles: this.responseFiles };
  }
}

/** Whether a command precompiles a header, which makes no machine code. */
export const isHeaderCompile = ({ flags }: CompileCommand): boolean =>
  flags.includes('-emit-pch') || (flags.at(-2) === '-x' && /-header$/.test(flags.at(-1) ?? ''));

/** Where flags that write files have the compiler put its list of headers, if they ask for one. */
export function dependencyFileOf({ sideFlags, output }: CompileCommand): string | null {
  const words = sideFlags.flatMap((flag) =>
    flag.startsWith('-Wp,') ? flag.replace(/,-MM?D,/, ',-MF,').split(',') : flag,
  );
  const own = words.filter((word) => !/^-X(clang|preprocessor)$/.test(word));
  const named = own.map((word, i) => (/^-(MF|dependency-file)$/.test(own[i - 1]) ? word : /^-MF(.+)/.exec(word)?.[1]));
  const isAsked = own.some((word) => /^(-MM?D|--write-.*)$/.test(word));
  return named.findLast(Boolean) ?? (isAsked ? `${output.slice(0, output.length - extname(output).length)}.d` : null);
}
