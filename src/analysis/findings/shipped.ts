import type { Row } from '../../model/ids.ts';
import type { ShippedBuild } from '../../model/manifest.ts';
import { LINK_TIME } from '../../model/remark-table.ts';
import type { CallCopies } from './call-copies.ts';
import type { Context } from './context.ts';
import { isRuntimeCall } from './library-calls.ts';
import type { FindingRecord } from './record.ts';
import { Role } from './roles.ts';
import { LOCAL } from './symbol-cursor.ts';

/** LLVM takes this off the cost of the last call to a function that is local to its unit. */
const LAST_CALL_BONUS = 15_000;
/** The threshold for a function marked inline: plain, and with the bonus for having no branch. */
const HINTED_THRESHOLDS = [325, 487];

/** Keeps verdicts on calls to what also holds in the user's own build, whose units and LTO differ from a capture's. */
export class ShippedCalls {
  /** Whether remark files that come with no manifest are from a build that goes on optimizing after them. */
  private readonly endsEarly: boolean;

  constructor(
    private readonly context: Context,
    private readonly copies: CallCopies,
  ) {
    const { roles, build, functions } = context;
    const isVectorizerRun = [
      Role.Vectorized,
      Role.LeftScalar,
      Role.Declined,
      Role.LoopReason,
      Role.LatePass,
      Role.GccLoop,
    ].some((role) => roles.all(role).length > 0);
    const hasSeveralUnits = build.files.some(({ path }) => /-cgu\.0*[1-9]\d*\.opt\./.test(path));
    const isLinked = build.files.some(({ linkTime }) => linkTime);
    this.endsEarly = isLinked || !functions.knowsEmitted || (hasSeveralUnits && !isVectorizerRun);
  }

  qualify(record: FindingRecord, inlined: readonly Row[], misses: readonly Row[]): void {
    const { context, copies } = this;
    const shipped = record.unit?.shipped;
    if (!shipped) {
      if (!this.endsEarly) return;
      const isOpen = (row: Row): boolean =>
        context.roles.of(row) === Role.NoDefinition && !(context.remarks.stages(row) & LINK_TIME);
      if (misses.some(isOpen) && context.functions.isDefined(record.callee)) defer(record);
    } else if (shipped.lto === 'thin' || shipped.lto === 'fat') {
      const mayInline = (row: Row): boolean =>
        copies.lacksDefinition(row) ? this.hasBitcode(record) : this.mayBecomeLastCall(row);
      if (misses.some(mayInline)) defer(record);
    }
    if (record.verdict === 'deferred' || !shipped || !isSplit(shipped)) return;
    const isShaky =
      inlined.some((row) => this.needsOneUnit(record, row, shipped)) ||
      misses.some((row) => this.isCopiedToEachUnit(record, row) && this.mayBecomeLastCall(row));
    if (isShaky) Object.assign(record, { verdict: 'unknown', note: 'SingleUnit' });
  }

  /** The C and C++ libraries come as machine code, whereas Rust's takes part in LTO. */
  private hasBitcode(record: FindingRecord): boolean {
    const { functions, pools } = this.context;
    if (functions.isDefined(record.callee)) return true;
    if (record.unit?.compiler.family === 'rustc') return /^_+[RZ]/.test(pools.text(record.callee));
    return !isRuntimeCall(this.context, record);
  }

  /** A function that is too big is inlined all the same once it is local and no other call to it is in sight. */
  private mayBecomeLastCall(miss: Row): boolean {
    const { remarks, build, pools, args } = this.context;
    if (this.copies.isFromGcc(miss)) return this.context.textOf(miss).includes('limit reached');
    const excess = args.number(miss, args.Cost) - args.number(miss, args.Threshold);
    if (!(excess < LAST_CALL_BONUS)) return false;
    const callee = pools.argumentValue(this.copies.calleeOf(miss));
    const calls = build.code?.functionsNamed(remarks.function(miss))[0]?.calls ?? [];
    return calls.filter(({ target }) => target === callee).length < 2;
  }

  /** rustc gives each unit its own copy of closures, drop glue and `#[inline]` functions. */
  private isCopiedToEachUnit({ callee }: FindingRecord, row: Row): boolean {
    const { args, functions } = this.context;
    const last = functions.paths.of(callee).at(-1);
    return last === LOCAL || last === 'drop_in_place' || HINTED_THRESHOLDS.includes(args.number(row, args.Threshold));
  }

  /** Whether an inlining may depend on caller and callee being in one unit, which they need be only within a module. */
  private needsOneUnit(record: FindingRecord, row: Row, { lto }: ShippedBuild): boolean {
    const { args } = this.context;
    const cost = args.number(row, args.Cost);
    if (Number.isNaN(cost) || lto === 'fat' || this.isCopiedToEachUnit(record, row)) return false;
    const isOnMerit = cost > -LAST_CALL_BONUS / 30 || cost + LAST_CALL_BONUS < args.number(row, args.Threshold);
    // ThinLTO brings small functions over from the other units.
    return !(isOnMerit && lto !== 'none') && !this.isInOneModule(record, row);
  }

  private isInOneModule({ callee, calleeAt }: FindingRecord, row: Row): boolean {
    const { pools, remarks, functions } = this.context;
    const caller = remarks.function(row);
    if (pools.pathAt(calleeAt) !== pools.pathAt(functions.definitions.of(caller))) return false;
    const [from, to] = [caller, callee].map((symbol) => moduleOf(functions.paths.of(symbol)));
    // An unmangled name does not tell its module, so the file has to.
    return from === to || from === '' || to === '';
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

const isSplit = ({ codegenUnits }: ShippedBuild): boolean => codegenUnits > 1;

function defer(record: FindingRecord): void {
  record.verdict = 'deferred';
  record.note = 'Deferred';
}
