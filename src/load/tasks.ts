import { closeSync, openSync, readSync } from 'node:fs';
import { formatOf, HEAD_BYTES, isGzip, YAML } from '../formats/readers.ts';
import { DOCUMENT_START } from '../formats/yaml/reader.ts';
import { realFile } from '../system/paths.ts';
import type { InputFile } from './discover.ts';
import type { SearchPlan } from './locate.ts';
import type { Span } from './read-input.ts';

/** One thread's next piece of work. */
export interface Task extends Span {
  /** Index into the input files. */
  file: number;
  linkTime: boolean;
  plan: SearchPlan;
}

export const TASK_BYTES = 4 << 20;

/** Cuts large YAML files at record boundaries, so that all threads finish together. */
export function splitIntoTasks(files: InputFile[], planOf: (file: InputFile) => SearchPlan, taskBytes: number): Task[] {
  return files.flatMap((input, file) => {
    const { path, size, linkTime } = input;
    const starts = size !== null && size > 2 * taskBytes && realFile(path) ? cuts(path, size, taskBytes) : [0];
    return starts.map((start, i) => ({
      path,
      start,
      end: starts[i + 1] ?? Infinity,
      file,
      linkTime,
      plan: planOf(input),
    }));
  });
}

function cuts(path: string, size: number, taskBytes: number): number[] {
  const file = openSync(path, 'r');
  const window = Buffer.alloc(1 << 14);
  const readAt = (position: number): Buffer => window.subarray(0, readSync(file, window, 0, window.length, position));
  try {
    const head = readAt(0).subarray(0, HEAD_BYTES);
    const starts = [0];
    if (isGzip(head) || formatOf(head) !== YAML) return starts;
    for (let at = taskBytes; at < size; at += taskBytes) {
      const found = readAt(at).indexOf(DOCUMENT_START);
      if (found < 0) continue;
      at += found + 1;
      starts.push(at);
    }
    return starts;
  } finally {
    closeSync(file);
  }
}
