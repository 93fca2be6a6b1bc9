import type { Row, StringId } from '../../model/ids.ts';
import { memoPerObject } from '../../model/memo.ts';
import type { Evidence } from '../program/evidence.ts';
import { EventKind } from '../remarks/events.ts';
import { LOCAL } from '../symbols/local.ts';

/** The inliner's threshold for a function marked inline: plain, and with the bonus for having no branch. */
const HINTED_THRESHOLDS = [325, 487];
/** LLVM takes this off the cost of the last call to a function that is local to its unit. */
export const LAST_CALL_BONUS = 15_000;
const LOWEST_COST_ON_MERIT = -500;
const CALL_COST = 25;

/** What can be told, from a crate compiled as one codegen unit, of how rustc would split it into several. */
export class CodegenUnits {
  constructor(private readonly evidence: Evidence) {}

  private calleeOf(row: Row): StringId {
    const { pools, args } = this.evidence;
    return pools.argumentValue(args.find(row, args.Callee));
  }

  /** A call site's own threshold can hide that its callee is marked inline, which another site then shows. */
  private readonly hinted = memoPerObject(({ events, args }: Evidence): Set<StringId> => {
    const rows = events.all(EventKind.Inlined, EventKind.NotInlined);
    const isHinted = (row: Row): boolean => HINTED_THRESHOLDS.includes(args.number(row, args.Threshold));
    return new Set(Array.from(rows.filter(isHinted), (row) => this.calleeOf(row)));
  });

  /** Each unit gets its own copy of closures and `#[inline]` functions. Those that must be inlined have no cost. */
  isCopiedToEach(row: Row): boolean {
    const { args, functions } = this.evidence;
    const callee = this.calleeOf(row);
    if (Number.isNaN(args.number(row, args.Cost)) || this.hinted(this.evidence).has(callee)) return true;
    return functions.paths.of(callee).at(-1) === LOCAL;
  }

  /** Whether a call's caller and callee are sure to meet in one unit, as the functions of a module do. */
  isTogether(row: Row): boolean {
    if (this.isCopiedToEach(row)) return true;
    const { pools, remarks, functions } = this.evidence;
    const pair = [remarks.function(row), this.calleeOf(row)];
    // A caller that is copied to each unit leaves its module behind.
    if (this.hinted(this.evidence).has(pair[0]) || this.inlinedAlways(this.evidence).has(pair[0])) return false;
    const [from, to] = pair.map((symbol) => pools.pathAt(functions.definitions.of(symbol)));
    const [outer, inner] = pair.map((symbol) => moduleOf(functions.paths.of(symbol)));
    // An unmangled name does not tell its module, so the file has to.
    return from === to && (outer === inner || outer === '' || inner === '');
  }

  private readonly inlinedAlways = memoPerObject(({ events, args }: Evidence): Set<StringId> => {
    const rows = events.all(EventKind.Inlined).filter((row) => Number.isNaN(args.number(row, args.Cost)));
    return new Set(Array.from(rows, (row) => this.calleeOf(row)));
  });

  /** The cost of what a function took in from other units, and so may lack when it is first weighed in its own. */
  borrowedCost(symbol: StringId): number {
    return this.borrowed(this.evidence).get(symbol) ?? 0;
  }

  private readonly borrowed = memoPerObject(({ events, remarks }: Evidence): Map<StringId, number> => {
    const costs = new Map<StringId, number>();
    // The inliner works from the callees up, so a function is settled before it is inlined.
    for (const row of events.all(EventKind.Inlined)) {
      const caller = remarks.function(row);
      const added = this.isTogether(row)
        ? costs.get(this.calleeOf(row))
        : Math.max(this.costOnMerit(row), 0) + CALL_COST;
      if (added) costs.set(caller, (costs.get(caller) ?? 0) + added);
    }
    return costs;
  });

  /** An inlined call's cost, without the bonus for being the last. */
  costOnMerit(row: Row): number {
    const { args } = this.evidence;
    const cost = args.number(row, args.Cost);
    return cost < LOWEST_COST_ON_MERIT ? cost + LAST_CALL_BONUS : cost;
  }
}

/** Modules are named in lower case, and types and traits are not. */
function moduleOf(path: string[]): string {
  const local = path.indexOf(LOCAL);
  return path
    .slice(0, local < 0 ? -1 : local - 1)
    .filter((name) => /^[a-z]/.test(name))
    .join('::');
}
