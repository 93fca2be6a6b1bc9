import type { Recording } from '../../model/manifest.ts';
import { PASSES } from '../project.ts';
import { lastValue } from './command-line.ts';
import type { Compiler } from './compiler.ts';
import { parseArguments } from './invocation.ts';

/** Flags that would hide remarks, or their place in the source. */
const HIDING =
  /^(-g(?:split-dwarf.*|codeview|no-column-info|no-inline-line-tables|line-directives-only)$|-f(no-)?save-optimization-record|-foptimization-record-|-fdiagnostics-hotness-threshold|-f(debug-prefix-map|(debug|file)-compilation-dir)=)/;

/** Flags that mean nothing in a private build. It has its own debug information, and warnings must not stop it. */
const NEEDLESS = /^(-g(?!cc-|en-)|-Rpass|-Werror|-pedantic-errors$)/;

const LTO =
  /^-(flto|f(no-)?fat-lto-objects|fthinlto|fwhole-program-vtables|fvirtual-function-elimination|fsanitize=cfi[\w-]*$)/;

const without = (flags: readonly string[], pattern: RegExp): string[] =>
  parseArguments(flags).flatMap(({ words }) => (pattern.test(words[0]) ? [] : words));

/** The user's flags, less those that stand in the way of recording. None of these changes the code. */
export function recordableFlags(flags: readonly string[], isPrivate: boolean): string[] {
  const kept = without(isPrivate ? without(flags, NEEDLESS) : flags, HIDING);
  return kept.map((flag) => flag.replace(/^-ffile-prefix-map=/, '-fmacro-prefix-map='));
}

export const withoutLto = (flags: readonly string[]): string[] => [...without(flags, LTO), '-fno-lto'];

/** CMake names the header too, so a compile works without its precompiled form. */
export function withoutPrecompiledHeader(flags: readonly string[]): string[] {
  const at = flags.findIndex(
    (flag, i) => flag === '-Xclang' && flags[i + 1] === '-include-pch' && flags[i + 5] === '-include',
  );
  return at < 0 ? [...flags] : flags.toSpliced(at, 4);
}

/** Asks for line tables, unless `flags` ask for more, with each file named by the user's whole path to it. */
export function lineTableFlags(
  flags: readonly string[],
  { family }: Compiler,
  directory: string,
  copy: string | null,
): string[] {
  const hasDebugInformation = (lastValue(flags, /^-g(?:gdb|lldb|dwarf(?:-\d)?)?(\d?)$/) ?? '0') !== '0';
  // -fdebug-info-for-profiling would give inlined functions their symbols, but it changes the code.
  const level = hasDebugInformation ? [] : [family === 'gcc' ? '-g1' : '-gline-tables-only'];
  const outOfCopy = copy ? [`-fdebug-prefix-map=${copy}/=/`] : [];
  if (family === 'gcc') return [...level, ...outOfCopy];
  const home = copy && directory.startsWith(`${copy}/`) ? directory.slice(copy.length) : directory;
  return [
    ...level,
    '-fno-discard-value-names',
    // With any other compilation folder, clang cuts off the part of each path that it shares with that folder.
    '-fdebug-compilation-dir=/',
    `-fdebug-prefix-map==${home}/`,
    '-fdebug-prefix-map=/=/',
    ...outOfCopy,
  ];
}

export const passFilter = ({ allPasses }: Recording): string | null => (allPasses ? null : `^(${PASSES.join('|')})?$`);

export function remarkFlags(compiler: Compiler, recording: Recording, path: string): string[] {
  if (compiler.family === 'gcc') return ['-fsave-optimization-record'];
  const passes = passFilter(recording);
  return [
    `-fsave-optimization-record=${compiler.writesBitstream ? 'bitstream' : 'yaml'}`,
    `-foptimization-record-file=${path}`,
    // clang would warn that an ELF object cannot point at the file.
    ...(compiler.writesBitstream ? ['-mllvm', '-remarks-section=false'] : []),
    ...(passes ? [`-foptimization-record-passes=${passes}`] : []),
  ];
}
