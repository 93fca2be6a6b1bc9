import type { Row } from '../../model/ids.ts';
import { numberArgument } from './arguments.ts';
import type { Context } from './context.ts';
import { Groups } from './groups.ts';
import { type FindingRecord, newRecord } from './record.ts';
import { Role } from './roles.ts';

/** Beyond a page, a function may have to probe the stack on each call. */
export const LARGE_FRAME_BYTES = 4096;
const SPILL_COUNTS = ['NumSpills', 'NumFoldedSpills', 'NumReloads', 'NumFoldedReloads'];

/** Loops that keep values on the stack for lack of registers, and large stack frames. */
export function registerFindings(context: Context): FindingRecord[] {
  const { remarks, roles } = context;
  const spillsIn = (row: Row): number =>
    SPILL_COUNTS.reduce((sum, key) => sum + (numberArgument(remarks, row, key) || 0), 0);
  const bytesOf = (row: Row): number => numberArgument(remarks, row, 'NumStackBytes');

  /** The worst copy at each position stands for all. */
  function worstCopies(role: Role, amountOf: (row: Row) => number, minimum: number): FindingRecord[] {
    const sites = new Groups<Row>();
    for (const row of roles.all(role)) {
      if (!(amountOf(row) >= minimum)) continue;
      const site = context.userSiteOf(row);
      sites.add(site, context.scopeOf(site, remarks.function(row)), 0, row);
    }
    return sites.all.map((rows) => {
      const worst = rows.reduce((a, b) => (amountOf(b) > amountOf(a) ? b : a));
      const record = newRecord('registers', 'missed', context.userSiteOf(worst), remarks.function(worst));
      record.reasons = [worst];
      record.count = Math.min(amountOf(worst), 2 ** 31 - 1);
      record.depth = role === Role.LoopSpills ? 1 : 0;
      for (const row of rows) context.warm(record, row);
      return context.settle(record, record.symbol);
    });
  }

  return [...worstCopies(Role.LoopSpills, spillsIn, 1), ...worstCopies(Role.StackSize, bytesOf, LARGE_FRAME_BYTES)];
}
