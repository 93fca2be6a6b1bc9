import type { Unit } from '../../../model/manifest.ts';
import { memoPerObject } from '../../../model/memo.ts';

/** What advice needs to know of a compile. */
export type CompileSettings = Pick<Unit, 'compiler' | 'flags' | 'cpu' | 'target' | 'shipped' | 'optimized'>;

/** What a compile's flags mean for the optimizer. Without a capture, these are the compilers' defaults. */
export interface BuildSettings {
  /** False without a capture. */
  isKnown: boolean;
  /** 2 or 3, where the flags ask for speed; otherwise 0. */
  speedLevel: 0 | 2 | 3;
  /** The level is one at which no compiler vectorizes, or says why. */
  isVectorizerOff: boolean;
  hasLto: boolean;
  /** The x86-64 level that the code may use: 1 is the baseline, 3 has AVX2. Null for other architectures. */
  x86Level: 1 | 2 | 3 | null;
  hasGlibc: boolean;
  /** Math functions must set `errno`. */
  mathErrno: boolean;
  /** Floating-point sums may be reordered. */
  reassociates: boolean;
  assumesFiniteMath: boolean;
  /** GCC's default: an operation that could raise a floating-point exception must not be run speculatively. */
  trappingMath: boolean;
  /** clang keeps every floating-point operation as written. */
  strictFloat: boolean;
  hasVectorMath: boolean;
  /** `assert` is compiled in. */
  assertions: boolean;
  overflowChecks: boolean;
  /** An exported function may be replaced when the program is loaded. */
  semanticInterposition: boolean;
  /** GCC vectorizes loops that need checks or leave a remainder, as it does at `-O3`. */
  fullVectorizer: boolean;
}

const OLD_X86 = /^(x86-64|generic|k8|nocona|core2)$/;
const SSE4_X86 = /^(x86-64-v2|nehalem|westmere|corei7|silvermont|goldmont|btver2)$/;

function read(
  { flags: given, target, shipped, cpu }: Omit<CompileSettings, 'compiler' | 'optimized'>,
  isKnown: boolean,
): BuildSettings {
  // rustc takes `-C` and its option as one word or as two.
  const flags = given.map((flag, i) => (given[i - 1] === '-C' ? `-C${flag}` : flag));
  const last = (pattern: RegExp): string | undefined =>
    flags.map((flag) => pattern.exec(flag)?.[1]).findLast((value) => value !== undefined);
  const has = (pattern: RegExp): boolean => flags.some((flag) => pattern.test(flag));
  const level = last(/^(?:-O|-C ?opt-level=)(.*)/);
  const fastMath = level === 'fast' || has(/^-ffast-math$|^-ffp-model=(fast|aggressive)$/);
  const named = last(/^(?:-march=|-C ?target-cpu=)(.*)/) ?? cpu ?? 'generic';
  const hasAvx = has(/^-mavx|target-feature=.*\+avx/) || !(OLD_X86.test(named) || SSE4_X86.test(named));
  const hasSse4 = SSE4_X86.test(named) || has(/^-msse4|target-feature=.*\+sse4/);
  const isRust = has(/^-C/) || has(/^--crate-/);
  const speedLevel = level === '3' || level === 'fast' || (level === '' && isRust) ? 3 : level === '2' ? 2 : 0;
  return {
    isKnown,
    speedLevel,
    isVectorizerOff:
      /^[1gsz]$/.test(level ?? '') ||
      (level === '' && !isRust) ||
      has(/^-fno-tree-(loop-)?vectorize$|no-vectorize-loops/),
    hasLto: shipped.lto === 'thin' || shipped.lto === 'fat',
    x86Level: !target.startsWith('x86_64') ? null : hasAvx ? 3 : hasSse4 ? 2 : 1,
    hasGlibc: !/apple|windows|musl|bsd/.test(target),
    mathErrno: !fastMath && !has(/^-fno-math-errno$/) && !/apple|bsd/.test(target),
    reassociates: fastMath || has(/^-f(associative-math|unsafe-math-optimizations)$/),
    assumesFiniteMath: fastMath || has(/^-ffinite-math-only$/),
    trappingMath: !fastMath && !has(/^-f(no-trapping-math|unsafe-math-optimizations)$/),
    strictFloat: has(/^-f(rounding|trapping)-math$|^-ffp-(model|exception-behavior)=strict$/),
    hasVectorMath: has(/^-fveclib/),
    assertions: !has(/^(-D ?)?NDEBUG\b/),
    overflowChecks: has(/overflow-checks(=(on|yes|y|true))?$/),
    semanticInterposition: !has(/^-fno-semantic-interposition$/),
    fullVectorizer: speedLevel === 3 || has(/^-ftree-(loop-)?vectorize$|^-fvect-cost-model/),
  };
}

const DEFAULTS = read({ flags: [], target: 'x86_64', cpu: null, shipped: { lto: 'none', codegenUnits: 1 } }, false);
const ofUnit = memoPerObject((unit: CompileSettings) => read(unit, true));

export const settingsOf = (unit: CompileSettings | null): BuildSettings => (unit ? ofUnit(unit) : DEFAULTS);
