import { type ContentKind, TRACKED_KINDS, type TrackedKind } from '../../model/contents.ts';
import { contentsOf, type FindingRecord } from '../topics/finding-record.ts';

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

/** Those of `kinds` that `others` lacks, without one that only comes with another. Empty if either is not known. */
export function kindsOnlyIn(
  kinds: readonly TrackedKind[] | null,
  others: readonly TrackedKind[] | null,
): TrackedKind[] {
  const only = kinds && others ? kinds.filter((kind) => !others.includes(kind)) : [];
  return only.filter((kind) => !only.some((other) => other !== kind && COUNTS_AS[other]?.includes(kind)));
}
