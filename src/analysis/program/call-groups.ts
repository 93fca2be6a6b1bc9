import { Chains } from '../../model/groups.ts';
import type { Ids, Row, StringId } from '../../model/ids.ts';
import type { Evidence } from '../program/evidence.ts';

/** The inliner's remarks, as places in `rows`, gathered by the call in the source that they are about. */
export class CallGroups {
  readonly chains: Chains;
  // By site: the group of its first call plus one, and that call's callee. Most sites have no other.
  private readonly groupAt: Int32Array;
  private readonly calleeAt: Int32Array;

  constructor(
    private readonly evidence: Evidence,
    rows: Ids<Row>,
  ) {
    this.chains = new Chains(rows.length);
    // Each row can bring one new spelling of a position.
    this.groupAt = new Int32Array(evidence.pools.locations.length + 2 * rows.length);
    this.calleeAt = new Int32Array(this.groupAt.length);
    for (let i = 0; i < rows.length; i++) this.addRow(rows[i], i);
  }

  private addRow(row: Row, item: number): void {
    const { evidence } = this;
    const { pools } = evidence;
    const site = evidence.locationOf(row);
    const callee = evidence.calleeOf(row);
    if (evidence.isUserLine(site)) {
      this.addAt(site, callee, item);
      return;
    }
    const scope = evidence.distinguishingFunction(site, evidence.remarks.function(row));
    const userSite = scope === 0 ? site : evidence.userLocationOf(row);
    const family = evidence.canonical(evidence.functions.definitions.of(callee)) || -callee;
    // GCC gives no line to the call of what is left of a partly inlined function.
    if (pools.lineAt(site) === 0 && userSite !== site) this.addAt(userSite, callee, item);
    else this.chains.add(userSite, family, userSite === site ? scope : -site, item);
  }

  /** The instantiations of a generic caller call those of one callee, which share their name. */
  private addAt(site: number, callee: StringId, item: number): void {
    const { paths } = this.evidence.functions;
    const first = this.calleeAt[site] as StringId;
    if (this.groupAt[site] === 0) {
      this.groupAt[site] = this.chains.open(item) + 1;
      this.calleeAt[site] = callee;
    } else if (callee === first || paths.hash(callee) === paths.hash(first))
      this.chains.append(this.groupAt[site] - 1, item);
    else this.chains.add(site, paths.hash(callee), 0, item);
  }
}
