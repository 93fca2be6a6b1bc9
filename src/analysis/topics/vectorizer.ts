import type { Vectorizer } from '../../model/finding.ts';
import { instructionsOf } from '../../model/machine-code.ts';
import type { Evidence } from '../program/evidence.ts';
import type { LoopCopy, LoopSite } from '../program/site.ts';
import { EventKind } from '../remarks/events.ts';

/** SSE and AVX, NEON and SVE. clang's headers for them carry no line information, so only the call shows. */
const INTRINSIC = /^(_mm\d*_|v[a-z\d]+(_[a-z\d]+)*_[supf](8|16|32|64)(_x[234])?$|sv[a-z\d]+(_|$))/;
const INTRINSICS_FILE =
  /intrin\.h$|arm_(neon|sve)\.h$|[/\\](stdarch|core_arch|portable-simd)[/\\]|experimental[/\\]bits[/\\]simd/;

/** Who put the work of a vectorized copy in lanes; null if nothing tells, as in a binary without remarks. */
export function vectorizerOf(evidence: Evidence, site: LoopSite, copy: LoopCopy): Vectorizer {
  if (copy.event?.fate === 'vectorized')
    return copy.loops[0]?.loop.isInner === false ? 'outer-loop' : 'loop-vectorizer';
  if (site.parent?.copies.some((outer) => outer.fate === 'vectorized' && outer.function === copy.function))
    return 'outer-loop';
  if (usesIntrinsics(evidence, site, copy)) return 'by-hand';
  // Only a loop vectorizer leaves a scalar remainder beside the vector body.
  if (copy.loops.some(({ role }) => role === 'remainder')) return 'loop-vectorizer';
  if (!copy.event) return null;
  const { events, remarks, functions } = evidence;
  const isPacked = Array.from(events.all(EventKind.Packed)).some((row) =>
    functions.isSame(remarks.function(row), copy.event?.function ?? copy.function),
  );
  return isPacked || evidence.languageAt(site.location) === 'rust' ? 'slp' : 'by-hand';
}

function usesIntrinsics({ build, pools, syntax }: Evidence, { source }: LoopSite, { loops }: LoopCopy): boolean {
  const frames = build.code?.frames;
  if (!frames || loops.length === 0) return false;
  const [{ loop }] = loops;
  const own = new Set(instructionsOf(loop.ownBlocks).map((instruction) => loop.function.file.frames[instruction]));
  return [...own].some((frame) => {
    const location = frames.location(frame);
    if (INTRINSICS_FILE.test(pools.text(pools.pathAt(location)))) return true;
    const call = source && syntax.indexAt(location)?.callAt(pools.lineAt(location), pools.columnAt(location));
    return INTRINSIC.test(call?.callee ?? '');
  });
}
