import { setImmediate } from 'node:timers/promises';
import { asIds, type Row } from '../model/ids.ts';
import { PoolCopier } from '../model/pool-copier.ts';
import { RemarkTable } from '../model/remark-table.ts';
import { packagePath } from '../system/package-root.ts';
import type { Progress } from '../system/progress.ts';
import type { Delivery } from './read-worker.ts';
import { claimTasks, type TaskQueue, type TaskResult, TaskRunner } from './task-runner.ts';
import type { Task } from './tasks.ts';

/** A task's result with its rows in the merged table. */
interface Merged extends TaskResult {
  /** Where the rows of its thread's table went; null for the main thread, whose table is the merged one. */
  mergedRows: Int32Array | null;
}

/** Runs the tasks on this thread and `workerCount` others. The outcome does not depend on who ran what. */
export async function readTasks(
  tasks: Task[],
  workerCount: number,
  progress?: Progress,
  table = new RemarkTable(),
): Promise<{ remarks: RemarkTable; results: TaskResult[] }> {
  const queue: TaskQueue = { tasks, threads: workerCount + 1, next: new Int32Array(new SharedArrayBuffer(4)) };
  const results: Merged[] = new Array(tasks.length);

  function merge(delivery: Delivery): void {
    const delivered = RemarkTable.from(delivery.remarks);
    const copier = new PoolCopier(delivered.pools, table.pools);
    const mergedRows = new Int32Array(delivered.length);
    for (let row = 0; row < mergedRows.length; row++) mergedRows[row] = table.addFrom(delivered, row as Row, copier);
    for (const result of delivery.results) results[result.task] = { ...result, mergedRows };
  }

  const deliveries: Delivery[] = [];
  const workers = await startWorkers(workerCount, queue, (delivery) => deliveries.push(delivery));
  const runner = new TaskRunner(table);
  for (const index of claimTasks(queue)) {
    const result = await runner.run(queue, index);
    results[result.task] = { ...result, mergedRows: null };
    progress?.('Reading remarks', result.task + 1, tasks.length);
    if (workerCount > 0) await setImmediate();
    deliveries.splice(0).forEach(merge);
  }
  await Promise.all(workers);
  deliveries.splice(0).forEach(merge);
  return workerCount === 0 ? { remarks: table, results } : inOrderOfInput(table, results);
}

async function startWorkers(
  count: number,
  queue: TaskQueue,
  take: (delivery: Delivery) => void,
): Promise<Promise<void>[]> {
  if (count === 0) return [];
  const { Worker } = await import('node:worker_threads');
  const start = (resolve: () => void, reject: (error: Error) => void): void => {
    const worker = new Worker(packagePath('dist/node/read-worker.cjs'), { workerData: queue, execArgv: [] });
    worker.on('error', reject).on('message', (delivery: Delivery) => {
      take(delivery);
      if (!delivery.isLast) return;
      // The worker outlives the load, and its listener would keep the unordered table alive.
      worker.removeAllListeners('message');
      resolve();
    });
  };
  return Array.from({ length: count }, () => new Promise<void>(start));
}

/** Each thread takes tasks in rising order, so a remark's first task is one in which it was new to some table. */
function inOrderOfInput(table: RemarkTable, results: Merged[]): { remarks: RemarkTable; results: TaskResult[] } {
  const order = new Int32Array(table.length);
  const rank = new Int32Array(table.length).fill(-1);
  let placed = 0;
  for (const result of results) {
    const { mergedRows } = result;
    for (let own = result.firstRow; own < result.endRow; own++) {
      const row = mergedRows ? mergedRows[own] : own;
      if (rank[row] >= 0) continue;
      rank[row] = placed;
      order[placed++] = row;
    }
  }
  const ordered = results.map(({ mergedRows, ...result }) => ({
    ...result,
    loopOrder: result.loopOrder.map((own) => rank[mergedRows ? mergedRows[own] : own] as Row),
  }));
  return { remarks: table.pick(asIds(order)), results: ordered };
}
