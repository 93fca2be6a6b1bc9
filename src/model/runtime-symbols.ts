// What the names of the C, C++ and Rust runtimes' functions say of them. The patterns take linkage names, in both of
// Rust's manglings, where each part of a path is led by its length: `4core9panicking5panic`.

const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join('|'));

/** The start of a Rust function's own path. The same names further on belong to its type arguments. */
const RUST = '^(?:_ZN|_RI?(?:N[a-zA-Z]|[MX](?:s[\\da-zA-Z]*_)?)+C(?:s[\\da-zA-Z]*_)?)';
/** libc++ puts its names in `std::__1`. */
const STD = '^_ZN?K?S[ts]';

const BOUNDS_FAILURE = anyOf(
  `${RUST}4core9panicking18panic_bounds_check`,
  `${RUST}4core(5slice|3str).*\\d(slice_\\w+_fail|len_mismatch_fail|str_index_overflow_fail)`,
  `${STD}.*\\d__throw_out_of_range`,
);

/** A library's own assertion. In libstdc++ and libc++, most of them guard an index. */
const HARDENING_FAILURE = anyOf(`${STD}.*\\d(__glibcxx_assert_fail|__replacement_assert|__libcpp_verbose_abort)`);

const PANIC = anyOf(
  `${RUST}4core9panicking`,
  `${RUST}4core(6option|6result)13(unwrap|expect)_failed`,
  `${RUST}4core4cell\\d+panic_already`,
  `${RUST}4core(3num|4char|3f32|3f64).*\\d([a-z_]+_panic|panic_[a-z_]+|do_panic)(17h|7runtime|$)`,
  `${RUST}5alloc.*13assert_failed(17h|$)`,
  `${RUST}3std(9panicking\\d+(begin_panic|rust_panic|panic_with_hook)|6thread5local18panic_access_error)`,
  '(^|\\d)rust_(begin_unwind|panic)$',
  `${STD}(3__1)?(\\d+__throw_|9terminate)`,
  `${STD}3__1.*\\d__throw_`,
  '^(abort|__assert(_fail|_rtn|_perror_fail)?|__(chk|fortify)_fail|__cxa_(re)?throw|__cxa_(bad_\\w+|throw_\\w+))$',
  '^__ubsan_handle_\\w+_abort$',
);

const ALLOCATION_FAILURE = anyOf(
  `${RUST}5alloc(5alloc18handle_alloc_error|7raw_vec(12handle_error|17capacity_overflow))`,
);

/** These leave a function for good, though no check failed. */
const OTHER_ENDING = anyOf(
  '^(_?exit|_Exit|quick_exit|pthread_exit|_?(sig)?longjmp|__longjmp_chk|v?errx?|__stack_chk_fail(_local)?)$',
  '^(_Unwind_Resume|__clang_call_terminate|__cxa_call_(terminate|unexpected))$',
  `${RUST}3std(7process(4exit|5abort)|5panic13resume_unwind)`,
  '^_ZSt17rethrow_exception',
);

/** Functions that allocate only when a container is full. */
const GROWTH = anyOf(
  `${RUST}(5alloc|9hashbrown).*\\d(grow_one|grow_amortized|finish_grow|do_reserve_and_handle|reserve_for_push|reserve_rehash|grow)(?![a-z_])`,
  `${STD}.*\\d(_M_realloc_(insert|append)|_M_(default_append|fill_insert|mutate|rehash|reallocate_map|push_(back|front)_aux)|__(push|emplace)_back_slow_path|__grow_by)`,
);

const ALLOCATOR = anyOf(
  '^((m|c|re|v)alloc|reallocarray|aligned_alloc|(posix_)?memalign|strn?dup|v?asprintf|mmap(64)?|__cxa_allocate_exception)$',
  '^_Zn[wa][mj]',
  '(^|\\d_)__r(ust|dl)_(alloc|alloc_zeroed|realloc)$',
  `${RUST}5alloc(3fmt6format|5alloc15exchange_malloc|6string.*5Clone5clone)`,
  '^_ZN\\d+_\\$LT\\$alloc\\.\\.string\\.\\.String\\$u20\\$as\\$u20\\$core\\.\\.clone\\.\\.Clone\\$GT\\$',
  `${STD}7__cxx1112basic_string.*(9_M_create|9_M_append|9_M_assign|10_M_replace|14_M_replace_aux|12_M_construct|7reserve)`,
  `${STD}3__112basic_string.*(6append|6assign|6insert|7reserve|9push_back|6__init)`,
);

const DEALLOCATOR = anyOf('^free$', '^_Zd[la]Pv', '(^|\\d_)__r(ust|dl)_dealloc$');

const DIVISION = anyOf('^__u?(div|mod|divmod)[dt][if][34]$', '^__div[sdx]c3$', '^(sqrt|fmod|remainder)[fl]?$');
const ATOMIC = anyOf('^__aarch64_(cas|swp|ld(add|clr|eor|set))\\d', '^__(atomic|sync)_');

const LIBRARY = anyOf(
  '^(__)?(w?mem(cpy|move|set|cmp|r?chr|pcpy|mem)|bcmp|bzero|memset_pattern\\d+|st[rp]n?(len|cmp|casecmp|cpy|cat|r?chr|str|c?spn))(_chk)?$',
  '^(__)?(a?(sin|cos|tan)h?|sincos|atan2|exp(2|10|m1)?|log(2|10|1p|b)?|pow|cbrt|hypot|erfc?|[lt]gamma)[fl]?(_finite|_stret)?$',
  '^(floor|ceil|trunc|l{0,2}round|roundeven|l{0,2}rint|nearbyint|fma|fm(in|ax)(imum(_num)?)?|fabs|fdim|ldexp|frexp|modf|scalbn|copysign|nextafter)[fl]?$',
  '^__(pow[a-z]{3}2|mul[a-z]{2,3}[34]|(add|sub)tf3|popcount[sd]i2|(extend|trunc)[a-z]{4}2|(fix|float)[a-z]{4,7})$',
);

/** The compiler adds these calls for its own ends. */
const BOOKKEEPING = anyOf(
  '__rust_no_alloc_shim_is_unstable',
  '^(__rust_probestack|_*chkstk(_darwin)?|__stack_chk_fail(_local)?)$',
);

export const isBoundsFailure = (symbol: string): boolean => BOUNDS_FAILURE.test(symbol);
export const isBookkeepingCall = (symbol: string): boolean => BOOKKEEPING.test(symbol);
export const isHardeningFailure = (symbol: string): boolean => HARDENING_FAILURE.test(symbol);

/** A function that reports a failed check, and does not return: a panic, a failed assertion or a throw. */
export const isPanicHandler = (symbol: string): boolean =>
  PANIC.test(symbol) || isBoundsFailure(symbol) || isHardeningFailure(symbol) || ALLOCATION_FAILURE.test(symbol);

export const endsWithoutFailure = (symbol: string): boolean => OTHER_ENDING.test(symbol);
export const neverReturns = (symbol: string): boolean => endsWithoutFailure(symbol) || isPanicHandler(symbol);

export type RuntimeJob = 'growth' | 'allocation' | 'deallocation' | 'division' | 'atomic' | 'library' | 'bookkeeping';

const JOBS: [RuntimeJob, RegExp][] = [
  ['growth', GROWTH],
  ['allocation', ALLOCATOR],
  ['deallocation', DEALLOCATOR],
  ['division', DIVISION],
  ['atomic', ATOMIC],
  ['library', LIBRARY],
  ['bookkeeping', BOOKKEEPING],
];

/** What a function of a runtime that returns is for; null for any other function. */
export const runtimeJobOf = (symbol: string): RuntimeJob | null =>
  JOBS.find(([, pattern]) => pattern.test(symbol))?.[0] ?? (vectorVariantOf(symbol) ? 'library' : null);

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
