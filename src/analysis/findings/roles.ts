import type { Ids, Row, TypeId } from '../../model/ids.ts';
import { asIds } from '../../model/ids.ts';
import type { Pools } from '../../model/pools.ts';
import type { Kind } from '../../model/remark.ts';
import type { RemarkTable } from '../../model/remark-table.ts';
import { isFromGcc } from '../advice/causes.ts';

/** What a remark means to the findings. */
export const Role = {
  None: 0,
  Inlined: 1,
  NotInlined: 2,
  NoDefinition: 3,
  Vectorized: 4,
  /** Ends the vectorizer's account of a loop that stays scalar, and gives no reason. */
  LeftScalar: 5,
  /** Ends it too, and is the reason. */
  Declined: 6,
  LoopReason: 7,
  FailedRequest: 8,
  FullyUnrolled: 9,
  PartlyUnrolled: 10,
  LoopDeleted: 11,
  LoopIdiom: 12,
  LoadClobbered: 13,
  LoadNotHoisted: 14,
  LoadOptimized: 15,
  LoopSpills: 16,
  StackSize: 17,
  /** Shows that its function reached the code generator. */
  Emitted: 18,
  /** Shows that the pipeline went past the point where a build with LTO stops. */
  LatePass: 19,
  GccLoop: 20,
  GccLoopGone: 21,
} as const;
export type Role = (typeof Role)[keyof typeof Role];
const ROLE_COUNT = Object.keys(Role).length;

/** These do not decide anything: the verdict on interleaving, and a note that follows a success. */
const VECTORIZER_ASIDES = /^(Interleaving\w+|VectorMixedPrecision|ScalableVF\w+|Scalable\w+Disabled)$/;

function vectorizerRole(kind: Kind, name: string): Role {
  if (kind === 'passed') return name === 'Vectorized' ? Role.Vectorized : Role.LeftScalar;
  if (name === 'MissedDetails') return Role.LeftScalar;
  if (VECTORIZER_ASIDES.test(name)) return Role.LatePass;
  return kind === 'missed' || name === 'AllDisabled' ? Role.Declined : Role.LoopReason;
}

const BY_NAME: Record<string, Role | undefined> = {
  'loop-unroll FullyUnrolled': Role.FullyUnrolled,
  'loop-unroll PartialUnrolled': Role.PartlyUnrolled,
  'loop-delete Invariant': Role.LoopDeleted,
  'transform-warning FailedRequestedVectorization': Role.FailedRequest,
  'gvn LoadClobbered': Role.LoadClobbered,
  'gvn LoadElim': Role.LoadOptimized,
  'gvn LoadPRE': Role.LoadOptimized,
  'licm Hoisted': Role.LoadOptimized,
  'licm PromoteLoopAccessesToScalar': Role.LoadOptimized,
  'licm LoadWithLoopInvariantAddressInvalidated': Role.LoadNotHoisted,
  'regalloc LoopSpillReloadCopies': Role.LoopSpills,
  'prologepilog StackSize': Role.StackSize,
  'asm-printer InstructionCount': Role.Emitted,
};

function roleOf(pools: Pools, type: TypeId): Role {
  const kind = pools.kindOf(type);
  const pass = pools.text(pools.passOf(type));
  const name = pools.text(pools.nameOf(type));
  // A pragma makes the vectorizer file its reasons under no pass.
  if (pass === 'loop-vectorize' || pass === '') return vectorizerRole(kind, name);
  if (pass === 'inline' && /^[A-Z]/.test(name)) {
    if (kind === 'passed') return Role.Inlined;
    if (kind === 'missed') return name === 'NoDefinition' ? Role.NoDefinition : Role.NotInlined;
  }
  if (pass === 'inline' || pass === 'einline') {
    if (kind === 'passed') return Role.Inlined;
    // GCC's other misses are followed by this one, or by a success.
    return pass === 'inline' && name === 'report_inline_failed_reason' ? Role.NotInlined : Role.None;
  }
  if (pass === 'vect') return Role.GccLoop;
  if (kind === 'passed' && /^(cunrolli?|ldist)$/.test(pass)) return Role.GccLoopGone;
  if (pass === 'loop-idiom' && kind === 'passed') return Role.LoopIdiom;
  if (pass === 'slp-vectorizer') return Role.LatePass;
  return BY_NAME[`${pass} ${name}`] ?? Role.None;
}

/** A table's rows, sorted by role in one pass. */
export class Roles {
  private readonly byType: Uint8Array;
  private readonly gccTypes: Uint8Array;
  private readonly rows: Int32Array;
  private readonly starts = new Int32Array(ROLE_COUNT + 1);

  constructor(private readonly remarks: RemarkTable) {
    const { pools, length } = remarks;
    const byType = Uint8Array.from({ length: pools.types.length }, (_, type) =>
      type === 0 ? Role.None : roleOf(pools, type as TypeId),
    );
    this.gccTypes = Uint8Array.from(byType, (_, id) => {
      const [pass, name] = [pools.passOf(id as TypeId), pools.nameOf(id as TypeId)].map((text) => pools.text(text));
      return Number(isFromGcc({ pass, name, text: '' }));
    });
    const { starts } = this;
    const roles = new Uint8Array(length);
    for (let row = 0 as Row; row < length; row++) {
      const role = byType[remarks.type(row)];
      roles[row] = role;
      if (role !== Role.None) starts[role + 1]++;
    }
    for (let role = 1; role <= ROLE_COUNT; role++) starts[role] += starts[role - 1];
    const next = starts.slice();
    const rows = new Int32Array(starts[ROLE_COUNT]);
    for (let row = 0; row < length; row++) if (roles[row] !== Role.None) rows[next[roles[row]]++] = row;
    this.byType = byType;
    this.rows = rows;
  }

  of(row: Row): Role {
    return this.byType[this.remarks.type(row)] as Role;
  }

  isFromGcc(row: Row): boolean {
    return this.gccTypes[this.remarks.type(row)] === 1;
  }

  /** The rows of a role, or of a run of roles; within each role, in order of first occurrence. */
  all(first: Role, last: Role = first): Ids<Row> {
    return asIds(this.rows.subarray(this.starts[first], this.starts[last + 1]));
  }
}
