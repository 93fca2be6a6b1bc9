import { parentPort, workerData } from 'node:worker_threads';
import { type RemarkData, RemarkTable } from '../model/remark-table.ts';
import { type TaskQueue, type TaskResult, TaskRunner } from './task-runner.ts';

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

async function work(queue: TaskQueue): Promise<void> {
  for (let isLast = false; !isLast; ) {
    const runner = new TaskRunner(new RemarkTable());
    const results: TaskResult[] = [];
    while (!isLast && runner.table.length < ROWS_PER_DELIVERY) {
      const result = await runner.runNext(queue);
      if (result) results.push(result);
      else isLast = true;
    }
    const remarks = runner.table.data();
    parentPort?.postMessage({ remarks, results, isLast } satisfies Delivery, buffersIn(remarks));
  }
}

void work(workerData);
