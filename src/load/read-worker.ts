import { parentPort, workerData } from 'node:worker_threads';
import { type RemarkData, RemarkTable } from '../model/remark-table.ts';
import { claimTasks, type TaskQueue, type TaskResult, TaskRunner } from './task-runner.ts';

/** What a worker has read since its last delivery. */
export interface Delivery {
  remarks: RemarkData;
  results: TaskResult[];
  isLast: boolean;
}

/** Delivering in batches keeps a huge build from being held twice. */
const ROWS_PER_DELIVERY = 500_000;

function buffersIn(data: object): ArrayBuffer[] {
  return ArrayBuffer.isView(data) ? [data.buffer as ArrayBuffer] : Object.values(data).flatMap(buffersIn);
}

function deliver(table: RemarkTable, results: TaskResult[], isLast: boolean): void {
  const remarks = table.data();
  parentPort?.postMessage({ remarks, results, isLast } satisfies Delivery, buffersIn(remarks));
}

async function work(queue: TaskQueue): Promise<void> {
  let runner = new TaskRunner(new RemarkTable());
  const results: TaskResult[] = [];
  for (const index of claimTasks(queue)) {
    results.push(await runner.run(queue, index));
    if (runner.table.length < ROWS_PER_DELIVERY) continue;
    deliver(runner.table, results.splice(0), false);
    runner = new TaskRunner(new RemarkTable());
  }
  deliver(runner.table, results, true);
}

void work(workerData);
