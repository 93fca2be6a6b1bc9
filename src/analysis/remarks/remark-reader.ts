import type { RemarkSet } from '../../model/build.ts';
import { type ArgumentId, type HotnessId, NO_HOTNESS, type Row, type StringId } from '../../model/ids.ts';
import { messageOf } from '../describe.ts';
import { type Arguments, argumentsOf } from './arguments.ts';
import { EventIndex, EventKind } from './events.ts';
import { Positions } from './positions.ts';

/** Reads what a build's remarks report: their kind of event, arguments, position and hotness. */
export class RemarkReader extends Positions {
  readonly args: Arguments;
  readonly events: EventIndex;

  constructor(set: RemarkSet) {
    super(set);
    this.args = argumentsOf(set.remarks);
    this.events = new EventIndex(set.remarks);
  }

  nameOf(row: Row): string {
    return this.pools.text(this.pools.nameOf(this.remarks.type(row)));
  }

  textOf(row: Row): string {
    return messageOf(this.pools, this.remarks.arguments(row));
  }

  /** The argument of an inliner's remark that names the callee, and says where that is defined. */
  calleeArgument(row: Row): ArgumentId {
    return this.args.callee(row, this.events.kindOf(row) === EventKind.Inlined);
  }

  calleeOf(row: Row): StringId {
    return this.pools.argumentValue(this.calleeArgument(row));
  }

  /** Whether an inliner's miss says that the callee's body was not in sight. */
  lacksDefinition(miss: Row): boolean {
    if (this.events.kindOf(miss) === EventKind.NoDefinition) return true;
    return this.events.isFromGcc(miss) && this.textOf(miss).includes('body not available');
  }

  isPassed(row: Row): boolean {
    return this.pools.kindOf(this.remarks.type(row)) === 'passed';
  }

  /** The highest hotness among `rows` and `least`. */
  hottest(rows: readonly Row[], least: HotnessId = NO_HOTNESS): HotnessId {
    const { pools, remarks } = this;
    if (pools.hotness.length === 1) return NO_HOTNESS;
    let hottest = least;
    for (const row of rows) {
      if (pools.roughHotness(remarks.hotness(row)) > pools.roughHotness(hottest)) hottest = remarks.hotness(row);
    }
    return hottest;
  }
}
