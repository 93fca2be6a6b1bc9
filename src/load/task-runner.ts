import type { ArgumentListId, HotnessId, LocationId, Row, StringId, TypeId } from '../model/ids.ts';
import { memoById } from '../model/memo.ts';
import type { Damage } from '../model/remark.ts';
import { COMPILE_TIME, LINK_TIME, type RemarkTable } from '../model/remark-table.ts';
import { LocatingSink } from './locating-sink.ts';
import type { Task } from './tasks.ts';

/** The passes whose remarks make sense only in their order. A pragma files the vectorizer's reasons under no pass. */
const LOOP_PASSES = /^(|loop-(vectorize|unroll|delete|idiom)|transform-warning|vect|cunrolli?|ldist)$/;

export interface TaskResult {
  task: number;
  /** The rows that were new to the thread's table. */
  firstRow: number;
  endRow: number;
  loopOrder: Row[];
  lines: number;
  skipped: Damage[];
}

/** The tasks of one load. Each thread takes the next one by advancing the shared counter. */
export interface TaskQueue {
  tasks: Task[];
  next: Int32Array;
}

/** Runs tasks on the current thread, into one table. */
export class TaskRunner extends LocatingSink {
  private stage = COMPILE_TIME;
  private loopOrder: Row[] = [];
  private readonly isLoopPass = memoById((type: TypeId) => LOOP_PASSES.test(this.pools.text(this.pools.passOf(type))));

  constructor(readonly table: RemarkTable) {
    super(table.pools);
  }

  add(
    type: TypeId,
    symbol: StringId,
    location: LocationId,
    args: ArgumentListId,
    hotness: HotnessId,
    inlining: ArgumentListId,
  ): void {
    const row = this.table.add(type, symbol, location, args, hotness, inlining, 1, this.stage);
    if (this.isLoopPass(type)) this.loopOrder.push(row);
  }

  /** Runs the queue's next task; null once there is none. */
  async runNext({ tasks, next }: TaskQueue): Promise<TaskResult | null> {
    const index = Atomics.add(next, 0, 1);
    const task = tasks[index];
    if (!task) return null;
    const firstRow = this.table.length;
    this.stage = task.linkTime ? LINK_TIME : COMPILE_TIME;
    this.loopOrder = [];
    const read = await this.read(task, task.plan);
    return { task: index, firstRow, endRow: this.table.length, loopOrder: this.loopOrder, ...read };
  }
}
