import { type ContentKind, TRACKED_KINDS, type TrackedKind } from '../../model/contents.ts';
import type { StringId } from '../../model/ids.ts';
import type { FrameTable } from '../../model/machine-code.ts';
import { contentsOf, type FindingRecord } from '../topics/finding-record.ts';
import type { Site } from './site.ts';

/** A bounds check that turns into another check, or an allocation that turns into a plain call, brings nothing new. */
const COUNTS_AS: Partial<Record<ContentKind, TrackedKind[]>> = {
  'bounds-check': ['bounds-check', 'panic'],
  panic: ['panic'],
  allocation: ['allocation', 'call'],
  division: ['division'],
  call: ['call'],
  'indirect-call': ['call'],
  'library-call': ['call'],
};

/** The tracked kinds in a loop. Null for other findings, and where there is no machine loop to look into. */
export function trackedContents(record: FindingRecord): TrackedKind[] | null {
  const { site } = record;
  const isDecoded = site?.kind === 'loop' && site.copies.some(({ work, loops }) => work !== null && loops.length > 0);
  if (!isDecoded) return null;
  const kinds = new Set(
    contentsOf(record).flatMap(({ kind, when }) => (when === 'hoisted' ? [] : (COUNTS_AS[kind] ?? []))),
  );
  return TRACKED_KINDS.filter((kind) => kinds.has(kind));
}

/** A tracked thing in a loop, with the functions that it calls and that it was inlined from. */
export interface Origin<Name = StringId> {
  kind: ContentKind;
  callee: Name;
  inlinedFrom: Name[];
}

export const originsOf = (record: FindingRecord, frames: FrameTable): Origin[] =>
  contentsOf(record)
    .filter(({ kind, when }) => when !== 'hoisted' && COUNTS_AS[kind])
    .map(({ kind, callee, frame }) => ({
      kind,
      callee,
      inlinedFrom: frames
        .chain(frame)
        .slice(0, -1)
        .map((link) => frames.function(link)),
    }));

/** The kinds that a loop has and `other` lacks. What was inlined from a function that `other` calls ran there too. */
export function kindsNewIn(site: Site, other: Site): TrackedKind[] {
  const only = kindsOnlyIn(site.contains, other.contains);
  if (only.length === 0 || !site.readOrigins || !other.readOrigins) return only;
  const called = new Set(other.readOrigins().flatMap(({ callee }) => callee || []));
  const own = site.readOrigins().filter(({ inlinedFrom }) => !inlinedFrom.some((name) => called.has(name)));
  const kinds = own.flatMap(({ kind }) => COUNTS_AS[kind] ?? []);
  return kindsOnlyIn(site.contains?.filter((kind) => kinds.includes(kind)) ?? null, other.contains);
}

/** Those of `kinds` that `others` lacks, without one that only comes with another. Empty if either is not known. */
function kindsOnlyIn(kinds: readonly TrackedKind[] | null, others: readonly TrackedKind[] | null): TrackedKind[] {
  const only = kinds && others ? kinds.filter((kind) => !others.includes(kind)) : [];
  return only.filter((kind) => !only.some((other) => other !== kind && COUNTS_AS[other]?.includes(kind)));
}
