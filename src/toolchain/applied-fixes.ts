// The only code that changes the user's own files.
import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  existsSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Capture } from '../model/manifest.ts';
import { UserError } from '../model/user-error.ts';
import { realFile } from '../system/paths.ts';
import { writeWhole } from '../system/replace-file.ts';

const JOURNAL_NAME = 'optlens-undo.json';

export interface FileChange {
  name: string;
  path: string;
  old: Uint8Array;
  bytes: Uint8Array;
}

/** One `--apply`, with both texts of each file in base64. */
type JournalEntry = Record<keyof FileChange, string>[];

function readJournal(folder: string): JournalEntry[] {
  const path = join(folder, JOURNAL_NAME);
  try {
    return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : [];
  } catch (error) {
    throw error instanceof SyntaxError ? new UserError(`${path} is damaged. Remove it to go on.`) : error;
  }
}

const writeJournal = (folder: string, entries: JournalEntry[]): Promise<void> =>
  writeWhole(join(folder, JOURNAL_NAME), JSON.stringify(entries));

const holds = (path: string, bytes: Uint8Array): boolean => realFile(path) === path && readFileSync(path).equals(bytes);

function requireUnchanged(changes: readonly FileChange[], since: string): void {
  for (const { name, path, old } of changes) {
    if (!holds(path, old)) throw new UserError(`${name} has changed since ${since}, so no file was written.`);
    accessSync(path, constants.W_OK);
  }
}

/** All new texts are on disk before the first takes its file's place. */
function replaceAll(changes: readonly FileChange[]): void {
  const temporaries = changes.map(({ path }) => join(dirname(path), `.${basename(path)}.${process.pid}.tmp`));
  try {
    for (const [i, { path, bytes }] of changes.entries()) {
      writeFileSync(temporaries[i], bytes, { mode: 0o600 });
      const { mode, uid, gid } = statSync(path);
      // As in a container that mounts the user's sources.
      if (process.getuid?.() === 0) chownSync(temporaries[i], uid, gid);
      chmodSync(temporaries[i], mode);
    }
    for (const [i, { path }] of changes.entries()) renameSync(temporaries[i], path);
  } finally {
    for (const temporary of temporaries) rmSync(temporary, { force: true });
  }
}

/** Notes the old texts in the capture first, so that even a write that is cut short can be undone. */
export async function writeFixes(captureFolder: string, changes: readonly FileChange[]): Promise<void> {
  requireUnchanged(changes, 'the build');
  const encoded = (bytes: Uint8Array): string => Buffer.from(bytes).toString('base64');
  const entry = changes.map(({ name, path, old, bytes }) => ({ name, path, old: encoded(old), bytes: encoded(bytes) }));
  await writeJournal(captureFolder, [...readJournal(captureFolder), entry]);
  replaceAll(changes);
}

/** Takes back the last fixes that were applied, and gives the names of their files. */
export async function undoFixes({ folder, manifest }: Capture): Promise<string[]> {
  const journal = readJournal(folder);
  const entry = journal.pop();
  if (!entry) throw new UserError('there is nothing to undo: no fix has been applied.');
  // A capture can come from anywhere, so it may name no file but its own sources.
  const foreign = entry.find(
    ({ path }) => manifest.folder !== folder || !manifest.sources.some((source) => source.path === path),
  );
  if (foreign) throw new UserError(`${foreign.path} is no source of this build, so no file was written.`);
  const changes = entry
    .map(({ name, path, old, bytes }) => ({
      name,
      path,
      old: Buffer.from(bytes, 'base64'),
      bytes: Buffer.from(old, 'base64'),
    }))
    .filter(({ path, bytes }) => !holds(path, bytes));
  requireUnchanged(changes, 'the fixes were applied');
  replaceAll(changes);
  await writeJournal(folder, journal);
  return entry.map(({ name }) => name);
}
