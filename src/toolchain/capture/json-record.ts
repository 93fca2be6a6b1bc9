import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

export function writeRecord(path: string, record: unknown): void {
  writeFileSync(`${path}.${process.pid}`, JSON.stringify(record));
  renameSync(`${path}.${process.pid}`, path);
}

export const readRecord = <T>(path: string): T | null =>
  existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : null;

/** What `ask` answers, kept in a file so that the processes of one build need not each ask again. */
export async function askedOnce<T>(path: string, ask: () => Promise<T>): Promise<T> {
  const known = readRecord<T>(path);
  if (known !== null) return known;
  const answer = await ask();
  mkdirSync(dirname(path), { recursive: true });
  writeRecord(path, answer);
  return answer;
}
