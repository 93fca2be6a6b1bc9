import { join } from 'node:path';
import { externalPlace } from '../../model/external-code.ts';
import { memo } from '../../model/memo.ts';
import { append } from '../../model/multimap.ts';
import { pathWithin, realFile } from '../../system/paths.ts';
import { readRecord, writeRecord } from '../capture/json-record.ts';
import { outsideCopy } from '../private-copy/private-copy.ts';
import type { RecordedUnit, RecorderSettings, Records } from './records.ts';

const READERS_NAME = 'readers.json';

/** Which units read each of the user's files, so that a saved file leads to them without a look at all others. */
export interface Readers {
  settings: RecorderSettings;
  keys: string[];
  /** By real path, positions in `keys`. */
  byFile: Record<string, number[]>;
}

export function writeReaders(records: Records, units: readonly RecordedUnit[], root: string): void {
  const { settings } = records;
  const userPath = memo((input: string): string | null => {
    const path = outsideCopy(realFile(input) ?? input, settings.copy);
    return pathWithin(root, path) !== null || !externalPlace(path) ? path : null;
  });
  const byFile = new Map<string, number[]>();
  for (const [position, { inputs }] of units.entries()) {
    for (const path of Object.keys(inputs).map(userPath)) if (path) append(byFile, path, position);
  }
  const keys = units.map(({ details }) => records.keyOf(details.output));
  writeRecord(join(settings.work, READERS_NAME), { settings, keys, byFile: Object.fromEntries(byFile) });
}

export const readReaders = (work: string): Readers | null => readRecord(join(work, READERS_NAME));
