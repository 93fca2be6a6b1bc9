import { instructionsOf, type MachineLoop } from '../../model/machine-code.ts';
import type { SourceLoop } from '../../model/source-index.ts';
import type { Evidence } from './evidence.ts';

/** SSE and AVX, NEON and SVE. clang's headers for them carry no line information, so only the call shows. */
const INTRINSIC = /^(_mm\d*_|v[a-z\d]+(_[a-z\d]+)*_[supf](8|16|32|64)(_x[234])?$|sv[a-z\d]+(_|$))/;
const INTRINSICS_FILE =
  /intrin\.h$|arm_(neon|sve)\.h$|[/\\](stdarch|core_arch|portable-simd)[/\\]|experimental[/\\]bits[/\\]simd/;

export function usesIntrinsics(
  { build, pools, syntax }: Evidence,
  source: SourceLoop | null,
  loop: MachineLoop,
): boolean {
  const frames = build.code?.frames;
  if (!frames) return false;
  const own = new Set(instructionsOf(loop.ownBlocks).map((instruction) => loop.function.file.frames[instruction]));
  // Rust's intrinsics for loads and stores go through `core::ptr`.
  return [...own]
    .flatMap((frame) => frames.chain(frame))
    .some((frame) => {
      const location = frames.location(frame);
      if (INTRINSICS_FILE.test(pools.text(pools.pathAt(location)))) return true;
      const call = source && syntax.indexAt(location)?.callAt(pools.lineAt(location), pools.columnAt(location));
      return INTRINSIC.test(call?.callee ?? '');
    });
}
