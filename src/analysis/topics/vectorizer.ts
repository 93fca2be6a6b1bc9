import type { Vectorizer } from '../../model/finding.ts';
import type { Evidence } from '../program/evidence.ts';
import { usesIntrinsics } from '../program/intrinsics.ts';
import type { LoopCopy, LoopSite } from '../program/site.ts';
import { EventKind } from '../remarks/events.ts';

/** Who put the work of a vectorized copy in lanes; null if nothing tells, as in a binary without remarks. */
export function vectorizerOf(evidence: Evidence, site: LoopSite, copy: LoopCopy): Vectorizer {
  if (copy.event?.fate === 'vectorized')
    return copy.loops[0]?.loop.isInner === false ? 'outer-loop' : 'loop-vectorizer';
  if (site.parent?.copies.some((outer) => outer.fate === 'vectorized' && outer.function === copy.function))
    return 'outer-loop';
  if (copy.loops.length > 0 && usesIntrinsics(evidence, site.source, copy.loops[0].loop)) return 'by-hand';
  // Only a loop vectorizer leaves a scalar remainder beside the vector body.
  if (copy.loops.some(({ role }) => role === 'remainder')) return 'loop-vectorizer';
  if (!copy.event) return null;
  const { events, remarks, functions } = evidence;
  const isPacked = Array.from(events.all(EventKind.Packed)).some((row) =>
    functions.isSame(remarks.function(row), copy.event?.function ?? copy.function),
  );
  return isPacked || evidence.languageAt(site.location) === 'rust' ? 'slp' : 'by-hand';
}
