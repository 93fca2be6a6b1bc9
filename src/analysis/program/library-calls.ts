import type { LocationId, StringId } from '../../model/ids.ts';
import { sourceAt } from '../describe.ts';
import type { Evidence } from './evidence.ts';

/** Below this lies the inliner's threshold for a call that it expects to run rarely, which is 45. */
export const COLD_THRESHOLD = 70;

const MATH = new RegExp(
  '^(__builtin_)?(a?(sin|cos|tan)h?|atan2|sincos|exp(2|10|m1)?|log(2|10|1p|b)?|pow|sqrt|cbrt|hypot|erfc?|[lt]gamma|' +
    'f(abs|mod|min|max|ma|dim)|floor|ceil|trunc|l{0,2}(round|rint)|nearbyint|copysign|ldexp|frexp|modf|remainder)[fl]?$',
);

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

const STANDARD_NAMESPACES = /^(std|core|alloc|__gnu_cxx|__cxxabiv1|__rustc|hashbrown)$/;
/** `new` and `delete`, as the Itanium ABI and as GCC spell them. */
const ALLOCATORS = /^(nw|na|dl|da|operator (new|delete)(\[\])?)$/;
const FAILURE = /panic|abort|assert.*fail|^throw|_throw|unreachable|_fail(ed)?$|^(die|fatal)|^handle_(alloc_)?error$/i;

interface Callee {
  callee: StringId;
  /** Where it is defined or declared, if known. */
  calleeAt: LocationId;
}

export const isMathCall = ({ functions }: Evidence, { callee }: Callee): boolean =>
  MATH.test(functions.paths.of(callee).join('::'));

/** Whether a call goes to the language's own library or allocator, which the user cannot change. */
export function isRuntimeCall({ build, functions }: Evidence, { callee, calleeAt }: Callee): boolean {
  if (sourceAt(build, calleeAt)?.owner === 'toolchain') return true;
  const [first, ...rest] = functions.paths.of(callee);
  if (functions.isDefined(callee)) return false;
  return rest.length > 0
    ? STANDARD_NAMESPACES.test(first)
    : ALLOCATORS.test(first) || C_LIBRARY.test(first) || MATH.test(first);
}

export const isFailurePath = ({ functions }: Evidence, { callee }: Callee): boolean =>
  FAILURE.test(functions.paths.of(callee).at(-1) ?? '');
