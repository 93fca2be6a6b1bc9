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

/** The tasks of one load. Each thread takes the next few by advancing the shared counter. */
export interface TaskQueue {
  tasks: Task[];
  threads: number;
  next: Int32Array;
}

/**
 * The indexes of the tasks that fall to this thread. Neighbouring tasks repeat each other's text, so it takes long runs
 * of them. The runs shrink, so that all threads finish together.
 */
export function* claimTasks({ tasks, threads, next }: TaskQueue): Generator<number> {
  for (let left = tasks.length; left > 0; left = tasks.length - Atomics.load(next, 0)) {
    const count = Math.ceil(left / (threads + 1));
    const first = Atomics.add(next, 0, count);
    for (let index = first; index < Math.min(first + count, tasks.length); index++) yield index;
  }
}

/** Runs tasks on the current thread, into one table. */
export class TaskRunner extends LocatingSink {
  lastRow = 0 as Row;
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
    this.lastRow = this.table.add(type, symbol, location, args, hotness, inlining, 1, this.stage);
    if (this.isLoopPass(type)) this.loopOrder.push(this.lastRow);
  }

  repeat(row: Row): void {
    this.table.repeat(row);
    if (this.isLoopPass(this.table.type(row))) this.loopOrder.push(row);
  }

  async run({ tasks }: TaskQueue, index: number): Promise<TaskResult> {
    const task = tasks[index];
    const firstRow = this.table.length;
    this.stage = task.linkTime ? LINK_TIME : COMPILE_TIME;
    this.loopOrder = [];
    const read = await this.read(task, task.plan);
    return { task: index, firstRow, endRow: this.table.length, loopOrder: this.loopOrder, ...read };
  }
}
