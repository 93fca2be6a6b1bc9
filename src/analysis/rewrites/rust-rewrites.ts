import type { Rewrite } from './rewrite.ts';
import { alwaysAssign } from './rust/always-assign.ts';
import { assertLength } from './rust/assert-length.ts';
import { chunksExact } from './rust/chunks-exact.ts';
import { coldFunction } from './rust/cold-function.ts';
import { countdown } from './rust/countdown.ts';
import { extend } from './rust/extend.ts';
import { fixedSizeTable } from './rust/fixed-size-table.ts';
import { foldToTheEnd } from './rust/fold-to-the-end.ts';
import { forEach } from './rust/for-each.ts';
import { halfOpenRange } from './rust/half-open-range.ts';
import { inlineAlways } from './rust/inline-always.ts';
import { inlineAttribute } from './rust/inline-attribute.ts';
import { interchange } from './rust/interchange.ts';
import { iterate } from './rust/iterate.ts';
import { partialSums } from './rust/partial-sums.ts';
import { regroup } from './rust/regroup.ts';
import { sliceFirst } from './rust/slice-first.ts';
import { sumInLanes } from './rust/sum-in-lanes.ts';
import { unswitch } from './rust/unswitch.ts';
import { windows } from './rust/windows.ts';
import type { RustFunction } from './rust-semantics/rust-function.ts';
import type { RustChain, RustLoop } from './rust-semantics/rust-loop.ts';

// Of the rewrites that fit a site, safe ones are tried first, and otherwise in this order.

export const RUST_LOOP_REWRITES: readonly Rewrite<RustLoop>[] = [
  interchange,
  halfOpenRange,
  countdown,
  extend,
  chunksExact,
  windows,
  iterate,
  sliceFirst,
  assertLength,
  fixedSizeTable,
  regroup,
  forEach,
  unswitch,
  alwaysAssign,
  partialSums,
];

export const RUST_CHAIN_REWRITES: readonly Rewrite<RustChain>[] = [sumInLanes, foldToTheEnd];

export const RUST_CALLEE_REWRITES: readonly Rewrite<RustFunction>[] = [inlineAttribute, coldFunction, inlineAlways];
