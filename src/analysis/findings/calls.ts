import type { Row, StringId } from '../../model/ids.ts';
import { memoById } from '../../model/memo.ts';
import { LINK_TIME } from '../../model/remark-table.ts';
import type { Context } from './context.ts';
import { Groups } from './groups.ts';
import { type FindingRecord, NO_ROWS, newRecord } from './record.ts';
import { Role } from './roles.ts';
import { ShippedCalls } from './shipped.ts';

/** A few copies name the callers; the rest are counted. */
const MAX_OUTCOMES = 8;

/** One finding for each call site, from the inliner's remarks on all its copies at all stages. */
export function callFindings(context: Context): FindingRecord[] {
  const { remarks, pools, roles, functions } = context;
  const calleeArgument = context.argumentReader('Callee');
  const calleeOf = (row: Row): StringId => pools.argumentValue(calleeArgument(row));
  const shipped = new ShippedCalls(context);

  // The instantiations of a generic caller call those of one callee.
  const names = new Map<string, StringId>();
  const familyOf = memoById((callee: StringId) => {
    const name = functions.pathOf(callee).join('::');
    if (!names.has(name)) names.set(name, callee);
    return names.get(name) as StringId;
  });

  const sites = new Groups<Row>();
  const rows = roles.all(Role.Inlined, Role.NoDefinition).slice().sort();
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    const site = context.siteOf(row);
    const scope = context.scopeOf(site, remarks.function(row));
    const userSite = scope === 0 ? site : context.userSiteOf(row);
    sites.add(userSite, familyOf(calleeOf(row)), userSite === site ? scope : -site, row);
  }

  /** A miss stands unless the call was inlined later on, or the function that held it is gone. */
  function stands(miss: Row, inlined: Row[]): boolean {
    const caller = remarks.function(miss);
    const isGone = functions.knowsEmitted
      ? !functions.isEmitted(caller)
      : inlined.length > 0 && functions.callersThatInlined(caller).length > 0;
    if (isGone) return false;
    const callee = calleeOf(miss);
    const here = inlined.filter((row) => remarks.function(row) === caller && calleeOf(row) === callee);
    if (here.length === 0) return true;
    // The caller may hold several copies of the call, one for each time that it took in the function around it.
    const holder = functions.holding(context.siteOf(miss), caller);
    return here.length < functions.callersThatInlined(holder).filter((symbol) => symbol === caller).length;
  }

  const distinctCallers = (copies: Row[]): Row[] =>
    copies.length < 2 ? copies : [...new Map(copies.map((row) => [remarks.function(row), row])).values()];

  function judge(copies: Row[]): FindingRecord {
    const [first] = copies;
    const record = newRecord('call', 'inlined', context.userSiteOf(first), remarks.function(first));
    record.callee = calleeOf(first);
    context.settle(record, record.symbol);
    let inlined: Row[] = [];
    let misses: Row[] = [];
    let stages = 0;
    for (const row of copies) {
      context.warm(record, row);
      (roles.of(row) === Role.Inlined ? inlined : misses).push(row);
      stages |= remarks.stages(row);
    }
    // The linker looks at every remaining call again, so its word is the last.
    if (stages & LINK_TIME) misses = misses.filter((row) => remarks.stages(row) & LINK_TIME);
    let standing = misses.filter((row) => stands(row, inlined));
    // A call with no definition is reported once, and not again in the functions that its caller was inlined into.
    if (standing.length === 0 && inlined.length === 0) standing = misses.filter((row) => isPassedOn(row));
    standing = distinctCallers(standing);
    const allInlined = inlined;
    inlined = distinctCallers(inlined);

    record.count = Math.max(inlined.length + standing.length, 1);
    record.optimized = inlined.length;
    record.reasons = standing.length > 0 ? [standing[0]] : NO_ROWS;
    record.outcomes = [...inlined.slice(0, MAX_OUTCOMES), ...standing.slice(0, MAX_OUTCOMES)];
    if (standing.length > 0) record.verdict = inlined.length > 0 ? 'partly-inlined' : 'not-inlined';
    else if (inlined.length === 0) {
      record.verdict = 'unknown';
      record.note = 'CallRemoved';
      record.outcomes = misses.slice(0, 1);
    }
    shipped.qualify(record, allInlined, standing);
    return record;
  }

  const isPassedOn = (miss: Row): boolean =>
    roles.of(miss) === Role.NoDefinition && functions.callersThatInlined(remarks.function(miss)).length > 0;

  return sites.all.map(judge);
}
