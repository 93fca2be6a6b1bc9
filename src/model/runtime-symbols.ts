// What the names of the C, C++ and Rust runtimes' functions say of them. The patterns take linkage names, in both of
// Rust's manglings, where each part of a path is led by its length: `4core9panicking5panic`.

const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join('|'));

const BOUNDS_FAILURE = anyOf(
  '4core.*(18panic_bounds_check|\\dslice_\\w+_fail|\\dlen_mismatch_fail|\\dstr_index_overflow_fail)',
  '^_ZN?K?St.*__throw_out_of_range',
);

/** A library's own assertion. In libstdc++ and libc++, most of them guard an index. */
const HARDENING_FAILURE = anyOf('__glibcxx_assert_fail', '__replacement_assert', '__libcpp_verbose_abort');

const PANIC = anyOf(
  '^_[ZR].*(4core|3std)9panicking(?!.*(11panic_count|3try|12catch_unwind|9panicking17h|9panicking$))',
  '^_[ZR].*4core.*\\d(unwrap_failed|expect_failed|panic_already_\\w+|\\w+_panic|panic_\\w+|do_panic)',
  '^_[ZR].*(4core|5alloc|3std).*\\d(assert_failed|panic_access_error)',
  '(^|\\d)rust_(begin_unwind|panic)$',
  '^_ZN?K?St.*(__throw_|9terminate)',
  '^(abort|__assert(_fail|_rtn|_perror_fail)?|__(chk|fortify)_fail|__cxa_(re)?throw|__cxa_(bad_\\w+|throw_\\w+))$',
  '^__ubsan_handle_\\w+_abort$',
);

const ALLOCATION_FAILURE = anyOf(
  '^_[ZR].*(5alloc|9hashbrown).*\\d(handle_(alloc_)?error|capacity_overflow)',
  '^_ZN?K?St.*__throw_(bad_alloc|bad_array_new_length|length_error)',
);

const ENDS_OTHERWISE = anyOf(
  '^(_?exit|_Exit|quick_exit|pthread_exit|_?(sig)?longjmp|__longjmp_chk|v?errx?|__stack_chk_fail(_local)?)$',
  '^(_Unwind_Resume|__clang_call_terminate|__cxa_call_(terminate|unexpected))$',
  '^_[ZR].*3std7process(4exit|5abort)',
  '^_[ZR].*3std5panic13resume_unwind',
  '^_ZSt17rethrow_exception',
);

export const isBoundsFailure = (symbol: string): boolean => BOUNDS_FAILURE.test(symbol);
export const isHardeningFailure = (symbol: string): boolean => HARDENING_FAILURE.test(symbol);
export const isAllocationFailure = (symbol: string): boolean =>
  ALLOCATION_FAILURE.test(symbol) && !symbol.includes('Fallibility');

/** A function that reports a failed check, and does not return: a panic, a failed assertion or a throw. */
export const isPanicHandler = (symbol: string): boolean =>
  PANIC.test(symbol) || isBoundsFailure(symbol) || isHardeningFailure(symbol) || isAllocationFailure(symbol);

export const neverReturns = (symbol: string): boolean => ENDS_OTHERWISE.test(symbol) || isPanicHandler(symbol);

/** The vector that a function of libmvec, SVML, SLEEF, ArmPL or AMD's libm works on; null for any other function. */
export function vectorVariantOf(
  symbol: string,
): { vectorBits: number; elementBits: number; isScalable: boolean } | null {
  const parts =
    /^_ZGV[a-z][NM](?<lanes>\d+|x)\w*?_(?<name>\w+)$/.exec(symbol) ??
    /^(?:__svml|Sleef)_(?<name>\w+?)(?<lanes>\d+|x)(_\w+)?$/.exec(symbol) ??
    /^armpl_(?<lanes>s?)v\w+_(?<name>f32|f64)(_x)?$/.exec(symbol) ??
    /^amd_vr[sd](?<lanes>\d+)_(?<name>\w+)$/.exec(symbol);
  if (!parts?.groups) return null;
  const { lanes, name } = parts.groups;
  const elementBits = /(?<!^er)f$|f32/.test(name) ? 32 : 64;
  return { vectorBits: Number(lanes) * elementBits || 128, elementBits, isScalable: lanes === 'x' || lanes === 's' };
}
