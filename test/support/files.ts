import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const repository = fileURLToPath(new URL('../..', import.meta.url));

export const fixture = (...parts) => join(repository, 'test/fixtures', ...parts);

const scratchFolders = [];

/** A temporary folder holding `files` (relative path to content), removed when the test file ends. */
export function scratch(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'optlens-test-')));
  scratchFolders.push(folder);
  writeFiles(folder, files);
  return folder;
}

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

export function removeScratchFolders() {
  for (const folder of scratchFolders.splice(0)) rmSync(folder, { recursive: true, force: true });
}
