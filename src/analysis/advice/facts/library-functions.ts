// What the name of a function from the C, C++ or Rust library says of it.

const ROUNDING = /^(floor|ceil|trunc|round|roundeven|rint|nearbyint|fma)f?$|^__popcount[sd]i2$/;
const TRANSCENDENTAL = /^(sin|cos|exp|log|pow)f?$/;
const PRINTING = /^(__)?(v?f?printf(_chk)?|f?puts|f?putc|putchar|fwrite|perror)$|^std::.*(ostream|operator<<)/;
/** OpenMP, exceptions, thread-local storage, sanitizers, profiling and arithmetic that the CPU lacks. */
const MADE_UP =
  /^(__(kmpc|tgt|cxa|clang|gxx|stack_chk|tls|emutls|[atmh]w?san|[atm]san|ubsan|sanitizer|llvm|gcov|cyg|rust|rdl|aarch64)_|_Unwind_|_ZT[HW]|GO(MP|ACC)_|llvm\.|mcount$|__fentry__|__\w+[dst][if][234]$)|\.(omp_outlined|_omp_fn)|^\.omp/;

/** For when a remark does not say which header declared a function, as with those that the compiler has built in. */
const C_LIBRARY = new RegExp(
  `^(${[
    '_[_A-Z]\\w*|llvm|rust_\\w+',
    '(m|c|re|v|aligned_)alloc|reallocarray|free|posix_\\w+|pthread_\\w+|m(un|re)?map(64)?',
    'w?mem(cpy|pcpy|move|set|cmp|r?chr|mem)|b(cmp|copy|zero|search)|qsort|l{0,2}abs|s?rand(om)?|ato(i|l|ll|f)',
    '(str|wcs|stp)(n?(len|cpy|cat|cmp|casecmp|dup)|r?chr|str|c?spn|pbrk|tok(_r)?|to(u?ll?|d|f|ld)|error|coll|ftime)',
    'v?(f|s|sn|d|as)?(printf|scanf)|f?(put|get)(s|c|char)|f(open|close|read|write|flush|seek|tell|eof|error|stat|sync)',
    'is(al(num|pha)|x?digit|space|upper|lower|punct|print)|to(upper|lower)',
    'open|close|p?read|p?write|lseek|l?stat|getenv|perror|_?exit|atexit|abort|time|clock(_gettime)?|u?sleep|syscall',
  ].join('|')})$`,
);

const MATH = new RegExp(
  '^(__builtin_)?(a?(sin|cos|tan)h?|atan2|sincos|exp(2|10|m1)?|log(2|10|1p|b)?|pow|sqrt|cbrt|hypot|erfc?|[lt]gamma|' +
    'f(abs|mod|min|max|ma|dim)|floor|ceil|trunc|l{0,2}(round|rint)|nearbyint|copysign|ldexp|frexp|modf|remainder)[fl]?$',
);

const CPP_OR_RUST_LIBRARY =
  /^[<&]*(mut )?((std|core|alloc|hashbrown|__gnu_cxx|__rustc)::|\[|(str|char|bool|[iuf](\d+|size))[> ])|^operator (new|delete)/;

export const isMathLibrary = (name: string): boolean => MATH.test(name);
export const isCLibrary = (name: string): boolean => C_LIBRARY.test(name);

/** Whether newer x86-64 CPUs have one instruction for a function that the oldest must call. */
export const lacksInstructionFor = (name: string): boolean => ROUNDING.test(name);

/** Whether a function only computes a value from its argument. */
export const isMath = (name: string): boolean =>
  /^sqrtf?$/.test(name) || TRANSCENDENTAL.test(name) || ROUNDING.test(name);

/** Whether an inlined function, of which line tables give only the plain name, is where a C++ container grows. */
export const isInlinedGrowth = (name: string): boolean =>
  /^(_M_realloc_(insert|append)|__(push|emplace)_back_slow_path)\b/.test(name);

/** Whether the compiler added a call that no line of the source makes. */
export const isMadeUp = (name: string): boolean => MADE_UP.test(name) && !lacksInstructionFor(name);

export type LibraryJob =
  'square-root' | 'transcendental' | 'rounding' | 'printing' | 'assertion' | 'overflow' | 'other';

/** What a function of a language's own library does; null for any other function. `name` is demangled. */
export function libraryJobOf(name: string): LibraryJob | null {
  if (/^sqrtf?$/.test(name)) return 'square-root';
  if (TRANSCENDENTAL.test(name)) return 'transcendental';
  if (ROUNDING.test(name)) return 'rounding';
  if (PRINTING.test(name)) return 'printing';
  if (name.startsWith('__assert')) return 'assertion';
  if (/panic_const_(add|sub|mul)_overflow/.test(name)) return 'overflow';
  return isCLibrary(name) || MATH.test(name) || CPP_OR_RUST_LIBRARY.test(name) ? 'other' : null;
}
