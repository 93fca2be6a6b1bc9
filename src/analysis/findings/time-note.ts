import type { RemarkSet } from '../../model/build.ts';
import type { FindingRecord } from '../topics/finding-record.ts';
import { shortName } from './headline.ts';

/** What a finding's share stands for, where that is not simply the time in its loop. */
export function timeNoteOf(set: RemarkSet, { share, shareKind, callee }: FindingRecord): string | null {
  if (!share) return null;
  const name = callee ? `\`${shortName(set, callee)}\`` : 'the callee';
  return {
    own: null,
    remainder:
      'most of the time is in its scalar remainder: it runs too few iterations for its vectors, or its arrays overlap',
    overhead: `the share is the cost of calling and returning, without the work in ${name}`,
    inlined: `the share is the time in the code of ${name} that was inlined here`,
    library: `the time is spent inside ${name}, so inlining would not save it: call it less often, or give it less to do`,
    loads: 'the share is the time in these loads',
    spills: 'the share is the time in its accesses to the stack',
  }[shareKind];
}
