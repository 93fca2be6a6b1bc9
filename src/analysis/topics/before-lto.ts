import { EMPTY_STRING } from '../../model/ids.ts';
import { LINK_TIME } from '../../model/remark-table.ts';
import type { Evidence } from '../program/evidence.ts';
import { isRuntimeCall } from '../program/library-calls.ts';
import type { CallSite } from '../program/site.ts';
import { EventKind } from '../remarks/events.ts';

const VECTORIZER_EVENTS = [
  EventKind.Vectorized,
  EventKind.LeftScalar,
  EventKind.Declined,
  EventKind.LoopReason,
  EventKind.LatePass,
  EventKind.Packed,
];

/**
 * Tells whether a call that is left may yet be inlined, because the evidence ends before link-time optimization.
 * That is so for remark files of such a build, and for code of it that nothing links. A linked program is final.
 */
export function linkerMayInline(evidence: Evidence): (site: CallSite) => boolean {
  const { events, build, functions, remarks } = evidence;
  const isVectorizerRun = VECTORIZER_EVENTS.some((kind) => events.all(kind).length > 0);
  const hasSeveralUnits = build.files.some(({ path }) => /-cgu\.0*[1-9]\d*\.opt\./.test(path));
  const isLinked = build.files.some(({ linkTime }) => linkTime);
  const remarksEndEarly = isLinked || !functions.knowsEmitted || (hasSeveralUnits && !isVectorizerRun);

  return ({ calls, callee, misses, basis }) => {
    if (basis === 'remarks') {
      const isUnseen = (row: (typeof misses)[number]): boolean =>
        events.kindOf(row) === EventKind.NoDefinition && !(remarks.stages(row) & LINK_TIME);
      return remarksEndEarly && misses.some(isUnseen) && functions.isDefined(callee);
    }
    const { unit, binary } = calls[0].function.file;
    const hasLto = unit?.shipped.lto === 'thin' || unit?.shipped.lto === 'fat';
    if (!hasLto || binary?.isLinked || callee === EMPTY_STRING) return false;
    if (misses.some((row) => evidence.nameOf(row) === 'NeverInline')) return false;
    // The C and C++ libraries come as machine code, whereas Rust's takes part in LTO.
    if (unit.compiler.family === 'rustc') return /^_+[RZ]/.test(evidence.pools.text(callee));
    return (
      functions.isDefined(callee) || !isRuntimeCall(evidence, { callee, calleeAt: functions.definitions.of(callee) })
    );
  };
}
