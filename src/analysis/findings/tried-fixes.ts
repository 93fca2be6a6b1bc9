import type { RemarkSet } from '../../model/build.ts';
import type { FixSummary } from '../../model/fix.ts';
import { type FindingRecord, idOf } from '../topics/finding-record.ts';

/** The advice that a rewrite carries out, where its name is another. */
const ADVICE_OF_REWRITE: Record<string, string[]> = {
  'independent-iterations': ['assume-safety', 'ivdep'],
};

/** What `optlens fix` has proven for a finding. A record from a report brings its own. */
export function provenFixesOf({ triedFixes }: RemarkSet, record: FindingRecord): readonly FixSummary[] {
  if (!triedFixes) return record.provenFixes;
  return triedFixes.fixes
    .filter(({ finding }) => finding === idOf(record))
    .map(({ id, title, patch, safety, assumption, before, after, speedup }) => ({
      id,
      title,
      patch,
      safety,
      assumption,
      before,
      after,
      speedup,
    }));
}

/** The ids of the advice that `optlens fix` has tried on a finding: it failed, or it is shown as a patch. */
export function triedAdviceOf({ triedFixes }: RemarkSet, record: FindingRecord): string[] {
  if (!triedFixes) return [];
  const failed = triedFixes.rejected.filter(({ by }) => by === 'compiler' || by === 'measurement');
  return [...triedFixes.fixes, ...failed]
    .filter(({ finding }) => finding === idOf(record))
    .flatMap(({ id }) => id.split('+'))
    .flatMap((id) => ADVICE_OF_REWRITE[id] ?? id);
}
