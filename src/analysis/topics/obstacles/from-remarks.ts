// What the compiler says is in the way of a loop.
import { EMPTY_STRING, type LocationId, NO_LOCATION, type Row, type StringId } from '../../../model/ids.ts';
import { causeLookup } from '../../advice/cause-lookup.ts';
import { plainReason } from '../../advice/causes.ts';
import type { Evidence } from '../../program/evidence.ts';
import { wordsOf } from '../../remarks/arguments.ts';
import { SAYS_NOTHING } from '../../remarks/gcc-trace.ts';
import type { LoopEvent } from '../../remarks/loop-event.ts';
import type { CallFindings } from '../calls.ts';
import type { FindingRecord, Obstacle } from '../finding-record.ts';

export class RemarkObstacles {
  constructor(
    private readonly evidence: Evidence,
    private readonly calls: CallFindings,
  ) {}

  /** LLVM lists every check that fails. GCC tries each vector size, and reports only how the last attempt ended. */
  rowsOf(event: LoopEvent | null): Row[] {
    if (event?.fate !== 'scalar') return [];
    if (!event.isFromGcc) return event.reasons;
    const { remarks, pools } = this.evidence;
    const causeOf = causeLookup(remarks);
    const misses = event.reasons.filter((row) => pools.kindOf(remarks.type(row)) === 'missed');
    const first = misses.find((row) => causeOf(row) !== null) ?? event.reasons.find((row) => causeOf(row) !== null);
    const reported = first ?? misses.findLast((row) => !SAYS_NOTHING.test(this.evidence.textOf(row)));
    return reported === undefined ? [] : [reported];
  }

  callAt(row: Row): FindingRecord | null {
    const { evidence } = this;
    return this.calls.leftAt(evidence.locationOf(row), evidence.remarks.function(row), evidence.events.isFromGcc(row));
  }

  /** One for each cause. With `isUsers`, a position in a library is left out: it tells the user nothing. */
  of(event: LoopEvent | null, isUsers: boolean): Obstacle[] {
    const { evidence } = this;
    const found = new Map<string, Obstacle>();
    for (const row of this.rowsOf(event)) {
      const [cause, name] = [causeLookup(evidence.remarks)(row)?.id ?? null, evidence.nameOf(row)];
      const location = evidence.userLocationOf(row);
      const at = !isUsers || evidence.isUserLine(location) ? location : NO_LOCATION;
      const detail = cause ? '' : plainReason(wordsOf(evidence.remarks, row));
      const obstacle = found.get(cause ?? name) ?? { cause, name, at, detail, callees: [], rows: [] };
      found.set(cause ?? name, obstacle);
      obstacle.at ||= at;
      obstacle.rows.push(row);
      const callee = cause === 'call-in-loop' ? (this.callAt(row)?.callee ?? this.mathCallAt(at)) : EMPTY_STRING;
      if (callee !== EMPTY_STRING && !obstacle.callees.includes(callee)) obstacle.callees.push(callee);
    }
    return [...found.values()];
  }

  /** The inliner says nothing of a math function that the compiler has built in. */
  private mathCallAt(at: LocationId): StringId {
    const { pools, syntax } = this.evidence;
    const name = /^(?:std::)?((?:sqrt|sin|cos|exp|log|pow)f?)\s*\(/.exec(
      syntax.lineAt(at).slice(pools.columnAt(at) - 1),
    )?.[1];
    return name ? pools.strings.intern(name) : EMPTY_STRING;
  }
}
