import type { Row } from '../../model/ids.ts';
import type { RemarkTable } from '../../model/remark-table.ts';
import { wordsOf } from './arguments.ts';

/** GCC's last words on an attempt, which follow the reason, or stand for a vector size that does not fit. */
export const SAYS_NOTHING =
  /no vectype|Unknown misalignment|SLP build failed|Build SLP failed|unsupported SLP|SLP discovery|bad (data|loop|operation)|unsupported data-type|vectorization is not possible/;

/**
 * A filter that drops the trace which GCC's vectorizer writes for each vector size, statement by statement. Its
 * verdicts and its reasons pass, each of them once.
 */
export function withoutGccTrace(remarks: RemarkTable): (row: Row) => boolean {
  const seen = new Set<string>();
  return (row) => {
    const { pass, text } = wordsOf(remarks, row);
    if (!/^(vect|slp\d?)$/.test(pass)) return true;
    const kind = remarks.pools.kindOf(remarks.type(row));
    const isNew = !seen.has(text);
    seen.add(text);
    return isNew && (kind === 'passed' || (kind === 'missed' && !SAYS_NOTHING.test(text)));
  };
}
