import type { Context } from './context.ts';
import type { FindingRecord } from './record.ts';

export function score(_context: Context, records: FindingRecord[]): void {
  for (const record of records) {
    if (record.reasons.length > 0) record.score = (record.topic === 'loop' ? 30 : 1) * (1 + 9 * record.depth);
  }
}
