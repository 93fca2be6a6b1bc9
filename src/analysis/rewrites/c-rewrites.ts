import { alwaysInline } from './c/always-inline.ts';
import { alwaysStore } from './c/always-store.ts';
import { coldPath } from './c/cold-path.ts';
import { independentIterations } from './c/independent-iterations.ts';
import { interchange } from './c/interchange.ts';
import { lengthFirst } from './c/length-first.ts';
import { localBound } from './c/local-bound.ts';
import { localPointer } from './c/local-pointer.ts';
import { localTotal } from './c/local-total.ts';
import { partialSums } from './c/partial-sums.ts';
import { reassociate } from './c/reassociate.ts';
import { reciprocal } from './c/reciprocal.ts';
import { resizeFirst } from './c/resize-first.ts';
import { restrict } from './c/restrict.ts';
import { runToTheEnd } from './c/run-to-the-end.ts';
import { simdReduction } from './c/simd-reduction.ts';
import { singlePrecision } from './c/single-precision.ts';
import { splitLoop } from './c/split-loop.ts';
import { splitRange } from './c/split-range.ts';
import { unswitch } from './c/unswitch.ts';
import { unswitchCases } from './c/unswitch-cases.ts';
import { wideIndex } from './c/wide-index.ts';
import type { CFunction } from './c-semantics/c-function.ts';
import type { CLoop } from './c-semantics/c-loop.ts';
import type { Rewrite } from './rewrite.ts';

// Of the rewrites that fit a site, safe ones are tried first, and otherwise in this order.

export const C_LOOP_REWRITES: readonly Rewrite<CLoop>[] = [
  interchange,
  localBound,
  localPointer,
  localTotal,
  lengthFirst,
  unswitch,
  unswitchCases,
  splitRange,
  splitLoop,
  resizeFirst,
  wideIndex,
  restrict,
  independentIterations,
  simdReduction,
  reassociate,
  partialSums,
  singlePrecision,
  reciprocal,
  alwaysStore,
  runToTheEnd,
];

export const C_CALLEE_REWRITES: readonly Rewrite<CFunction>[] = [coldPath, alwaysInline];
