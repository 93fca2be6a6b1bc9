import type { Tally } from '../../analysis/findings/select.ts';
import { formatCount, plural } from '../../analysis/words.ts';
import type { Verdict } from '../../model/finding.ts';

function topicSummary(counts: Tally['loop'], noun: string, success: Verdict, others: readonly Verdict[]): string[] {
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
  const asides = others
    .filter((verdict) => counts[verdict])
    .map((verdict) => `${formatCount(counts[verdict] ?? 0)} ${verdict.replace(/^partly-.*/, 'partly')}`);
  const share = `${formatCount(counts[success] ?? 0)} of ${plural(total, noun)} ${success}`;
  return total === 0 ? [] : [asides.length > 0 ? `${share} (${asides.join(', ')})` : share];
}

/** Such as "3 of 9 loops vectorized, 40 of 52 calls inlined (2 partly); 7 findings worth a look". */
export function summaryLine(tally: Tally, ranking: number): string {
  const shares = [
    ...topicSummary(tally.loop, 'loop', 'vectorized', [
      'partly-vectorized',
      'replaced',
      'unrolled',
      'outer',
      'unknown',
    ]),
    ...topicSummary(tally.call, 'call', 'inlined', ['partly-inlined', 'deferred', 'unknown']),
  ];
  const worth = `${ranking === 0 ? 'no finding' : plural(ranking, 'finding')} worth a look`;
  return `${shares.join(', ') || 'No loops or calls'}; ${worth}.`;
}
