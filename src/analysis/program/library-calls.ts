import type { LocationId, StringId } from '../../model/ids.ts';
import { isCLibrary, isMathLibrary } from '../advice/facts/library-functions.ts';
import { sourceAt } from '../describe.ts';
import type { Evidence } from './evidence.ts';

/** Below this lies the inliner's threshold for a call that it expects to run rarely, which is 45. */
export const COLD_THRESHOLD = 70;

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
  isMathLibrary(functions.paths.of(callee).join('::'));

/** Whether a call goes to the language's own library or allocator, which the user cannot change. */
export function isRuntimeCall({ build, functions }: Evidence, { callee, calleeAt }: Callee): boolean {
  if (sourceAt(build, calleeAt)?.owner === 'toolchain') return true;
  const [first, ...rest] = functions.paths.of(callee);
  if (functions.isDefined(callee)) return false;
  return rest.length > 0
    ? STANDARD_NAMESPACES.test(first)
    : ALLOCATORS.test(first) || isCLibrary(first) || isMathLibrary(first);
}

export const isFailurePath = ({ functions }: Evidence, { callee }: Callee): boolean =>
  FAILURE.test(functions.paths.of(callee).at(-1) ?? '');
