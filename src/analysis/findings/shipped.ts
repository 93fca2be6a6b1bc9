import type { Row } from '../../model/ids.ts';
import { LINK_TIME } from '../../model/remark-table.ts';
import type { Context } from './context.ts';
import type { FindingRecord } from './record.ts';
import { Role } from './roles.ts';

/** Keeps verdicts on calls to what also holds in the user's own build. */
export class ShippedCalls {
  constructor(private readonly context: Context) {}

  qualify(record: FindingRecord, _inlined: readonly Row[], misses: readonly Row[]): void {
    const { remarks, roles, functions } = this.context;
    const lto = record.unit?.shipped.lto;
    const isOpen = (row: Row): boolean =>
      roles.of(row) === Role.NoDefinition && !(remarks.stages(row) & LINK_TIME) && functions.isDefined(record.callee);
    if ((lto === 'thin' || lto === 'fat') && misses.some(isOpen)) {
      record.verdict = 'deferred';
      record.note = 'Deferred';
    }
  }
}
