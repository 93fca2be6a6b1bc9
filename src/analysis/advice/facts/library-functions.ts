// What the name of a function from the C, C++ or Rust library says of it.

const ROUNDING = /^(floor|ceil|trunc|round|roundeven|rint|nearbyint|fma)f?$|^__popcount[sd]i2$/;
const TRANSCENDENTAL = /^(sin|cos|exp|log|pow)f?$/;
const PRINTING = /^(__)?(v?f?printf(_chk)?|f?puts|f?putc|putchar|fwrite|perror)$|^std::.*(ostream|operator<<)/;
/** OpenMP, exceptions, thread-local storage, sanitizers, profiling and arithmetic that the CPU lacks. */
const MADE_UP =
  /^(__(kmpc|tgt|cxa|clang|gxx|stack_chk|tls|emutls|[atmh]w?san|[atm]san|ubsan|sanitizer|llvm|gcov|cyg|rust|rdl|aarch64)_|_Unwind_|_ZT[HW]|GO(MP|ACC)_|llvm\.|mcount$|__fentry__|__\w+[dst][if][234]$)|\.(omp_outlined|_omp_fn)|^\.omp/;

const STANDARD =
  /^[<&]*(mut )?((std|core|alloc|hashbrown|__gnu_cxx)::|\[|(str|char|bool|[iuf](\d+|size))[> ])|^(__|operator (new|delete)|(mem|str|wcs|pthread_)[a-z_]+$|(v?(f|s|sn)?(printf|scanf)|f?put[sc]|putchar|f?get[sc]|f(read|write|flush|open|close)|read|write|[mc]alloc|realloc|free|rand|abort|exit|to(lower|upper))$|(sqrt|cbrt|a?(sin|cos|tan)h?|atan2|exp2?|log(2|10)?|pow|fmod|hypot|floor|ceil|trunc|l?l?round)[fl]?$)/;

/** Whether newer x86-64 CPUs have one instruction for a function that the oldest must call. */
export const lacksInstructionFor = (name: string): boolean => ROUNDING.test(name);

/** Whether a function only computes a value from its argument. */
export const isMath = (name: string): boolean =>
  /^sqrtf?$/.test(name) || TRANSCENDENTAL.test(name) || ROUNDING.test(name);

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
  return STANDARD.test(name) ? 'other' : null;
}
