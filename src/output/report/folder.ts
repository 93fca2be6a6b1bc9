import {
  closeSync,
  existsSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { DATA_CALLBACK } from '../../model/report/report-index.ts';
import { UserError } from '../../model/user-error.ts';
import { type Waiting, withLock } from '../../system/lock.ts';
import { renewOnTimer } from '../../system/lock-renewal.ts';
import { ancestors } from '../../system/paths.ts';
import { removeAbandoned, replaceFile, writeWhole } from '../../system/replace-file.ts';
import { withOrderlyStop } from '../../system/stop-signals.ts';
import { type Redact, redactedJson } from '../private-paths.ts';

const PAGE = 'index.html';
const DATA_FOLDER = 'optlens-data';
const PAGE_SIGNATURE = '<meta name="generator" content="optlens"';
const SCRIPT_SIGNATURE = `${DATA_CALLBACK}(`;
const HEAD_BYTES = 512;
/** As base64, this fits the longest string that a browser takes. */
const MAX_SCRIPT_BYTES = 384 << 20;
const MAX_UNSETTLED_BYTES = 24 << 20;

function headOf(path: string): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return '';
  const descriptor = openSync(path, 'r');
  try {
    const head = Buffer.alloc(HEAD_BYTES);
    return head.toString('latin1', 0, readSync(descriptor, head));
  } finally {
    closeSync(descriptor);
  }
}

/** Throws unless a report can go into `folder` without replacing anything that optlens did not write. */
export function checkReportFolder(folder: string): void {
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw new UserError(`${folder} is a file, and a report is a folder. Choose another output folder.`);
  }
  const page = join(folder, PAGE);
  if (!existsSync(page) || headOf(page).includes(PAGE_SIGNATURE)) return;
  const peer = peerThatWrote(page);
  throw new UserError(
    peer
      ? `${folder} holds what looks like a report by ${peer}, which optlens does not overwrite. Delete or move that folder, or choose another.`
      : `${page} was not written by optlens, so it is not overwritten. Move it away, or choose another output folder.`,
  );
}

function peerThatWrote(page: string): string | null {
  const text = statSync(page).isFile() ? readFileSync(page, 'latin1') : '';
  if (text.includes('<td>Inline Context</td>') || text.includes('<td>Source Location</td>')) return 'opt-viewer';
  return text.includes('<title>File list</title>') || text.includes('<title>Remark list</title>')
    ? 'cargo-remark'
    : null;
}

interface Script {
  name: string;
  file: string;
  content: Buffer;
}

/** Gets the path of each script by its name. */
type PageMaker = (scripts: Record<string, string>) => Uint8Array;

function scriptOf(name: string, content: Buffer): Script {
  // A gzip stream ends with the checksum and the length of its content.
  return { name, content, file: `${name}-${content.toString('hex', content.length - 8, content.length - 4)}.js` };
}

/**
 * A report being written. Data scripts are named after their content and lie beside the old ones until the page is
 * replaced, so at every moment the folder holds one whole report.
 */
export class ReportFolder {
  private readonly dataFolder: string;
  private readonly scripts: (Script | Promise<Script>)[] = [];
  private unsettledBytes = 0;

  constructor(
    private readonly folder: string,
    /** Every text in the report, other than source code, goes through this. */
    readonly redact: Redact,
  ) {
    this.dataFolder = join(folder, DATA_FOLDER);
  }

  /** Starts compressing on the thread pool. With room for all its output, it never waits for the main thread. */
  add(name: string, bytes: Uint8Array): void {
    const compressed = promisify(gzip)(bytes, { level: 1, chunkSize: Math.max(bytes.length, 1 << 14) });
    this.scripts.push(compressed.then((content) => scriptOf(name, content)));
    this.unsettledBytes += bytes.length;
  }

  /** What was added is held, with zlib's state for it, until this thread takes the result. Waits if that is much. */
  async catchUp(): Promise<void> {
    if (this.unsettledBytes <= MAX_UNSETTLED_BYTES) return;
    await Promise.all(this.scripts);
    this.unsettledBytes = 0;
  }

  /** `add`, for one of many. */
  async addShard(name: string, bytes: Uint8Array): Promise<void> {
    await this.catchUp();
    this.add(name, bytes);
  }

  addJson(name: string, value: unknown): void {
    this.add(name, Buffer.from(redactedJson(value, this.redact)));
  }

  addCompressed(name: string, content: Buffer): void {
    this.scripts.push(scriptOf(name, content));
  }

  /** Writes the data, then puts the page in place. Returns its path. If that fails or is stopped, nothing changes. */
  async commit(waiting: Waiting, page: PageMaker): Promise<string> {
    const scripts = await Promise.all(this.scripts);
    return withOrderlyStop(async (stop) => {
      const signal = waiting.signal ? AbortSignal.any([stop, waiting.signal]) : stop;
      const missing = ancestors(resolve(this.dataFolder)).filter((path) => !existsSync(path));
      try {
        // Two runs at once would take each other's new files for an earlier report's, and delete them.
        return await withLock(
          this.folder,
          { ...waiting, signal },
          () => this.write(scripts, page, signal),
          renewOnTimer,
        );
      } catch (error) {
        for (const path of missing) if (existsSync(path) && readdirSync(path).length === 0) rmdirSync(path);
        throw error;
      }
    });
  }

  private async write(scripts: Script[], page: PageMaker, signal: AbortSignal): Promise<string> {
    const oldFiles = existsSync(this.dataFolder) ? readdirSync(this.dataFolder) : [];
    const files = scripts.map(({ file }) => file);
    const sorted = scripts.toSorted((a, b) => (a.name < b.name ? -1 : 1));
    const path = join(this.folder, PAGE);
    try {
      for (const script of scripts) {
        await replaceFile(join(this.dataFolder, script.file), (temporary) => writeScript(temporary, script));
        // Lets the lock be renewed, and Ctrl-C be heard.
        await setImmediate();
        signal.throwIfAborted();
      }
      removeAbandoned(path);
      await writeWhole(
        path,
        page(Object.fromEntries(sorted.map(({ name, file }) => [name, `${DATA_FOLDER}/${file}`]))),
      );
    } catch (error) {
      this.removeScripts(files, oldFiles);
      throw error;
    }
    this.removeScripts(oldFiles, files);
    return path;
  }

  private removeScripts(files: string[], keep: Iterable<string>): void {
    const kept = new Set(keep);
    for (const file of files) {
      const path = join(this.dataFolder, file);
      if (kept.has(file)) continue;
      // A run that was killed can leave a temporary file that is still empty.
      const isTemporary = /^\..+-[\da-f]{8}\.js\.\d+\.tmp$/.test(file);
      if (isTemporary || (/-[\da-f]{8}\.js$/.test(file) && headOf(path).startsWith(SCRIPT_SIGNATURE))) rmSync(path);
    }
  }
}

/** A multiple of 3, so that the pieces' base64 joins up; small, so that each reuses the memory of the last. */
const PIECE_BYTES = 3 << 14;

function writeScript(path: string, { name, content }: Script): void {
  if (content.length > MAX_SCRIPT_BYTES) {
    throw new UserError('there are too many remarks for one report. Select some with --file, --pass or --kind.');
  }
  const descriptor = openSync(path, 'w');
  try {
    writeFileSync(descriptor, `${SCRIPT_SIGNATURE}"${name}","`);
    for (let at = 0; at < content.length; at += PIECE_BYTES) {
      writeFileSync(descriptor, content.toString('base64', at, at + PIECE_BYTES));
    }
    writeFileSync(descriptor, '")\n');
  } finally {
    closeSync(descriptor);
  }
}
