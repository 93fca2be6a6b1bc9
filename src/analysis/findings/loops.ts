import type { LoopVerdict } from '../../model/finding.ts';
import type { Context } from './context.ts';
import { Groups } from './groups.ts';
import { type Fate, type LoopCopy, loopCopies } from './loop-copies.ts';
import { type FindingRecord, newRecord } from './record.ts';

/** One finding for each source loop, from all its copies. */
export function loopFindings(context: Context): FindingRecord[] {
  const loops = new Groups<LoopCopy>();
  for (const copy of loopCopies(context)) loops.add(copy.site, context.scopeOf(copy.site, copy.function), 0, copy);
  return loops.all.map((copies) => judge(context, copies));
}

function verdictOn(fates: Fate[]): LoopVerdict {
  if (fates.includes('unknown')) return 'unknown';
  if (fates.includes('vectorized')) return fates.includes('scalar') ? 'partly-vectorized' : 'vectorized';
  if (fates.includes('scalar')) return 'not-vectorized';
  return fates.includes('replaced') ? 'replaced' : 'unrolled';
}

function judge(context: Context, copies: LoopCopy[]): FindingRecord {
  const [first] = copies;
  const record = newRecord('loop', verdictOn(copies.map(({ fate }) => fate)), first.site, first.function);
  const remaining = copies.filter(({ fate }) => fate === 'vectorized' || fate === 'scalar');
  const counted = remaining.length > 0 ? remaining : copies;
  record.depth = 1;
  record.count = counted.length;
  record.optimized = copies.filter(({ fate }) => fate === 'vectorized').length;
  record.reasons = [...new Set(copies.flatMap(({ reasons }) => reasons))];
  record.outcomes = [...new Set(counted.flatMap(({ outcomes }) => outcomes))];
  for (const row of [...record.outcomes, ...record.reasons]) context.warm(record, row);
  return context.settle(record, first.function);
}
