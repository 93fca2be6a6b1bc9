import { createHash, randomUUID } from 'node:crypto';
import {
  chmodSync,
  constants,
  copyFileSync,
  type Dirent,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { cacheFolder } from '../../system/cache-folder.ts';
import { isSystemError } from '../../system/system-error.ts';
import { digestOf, inputStamp, remove } from '../capture/unit-cache.ts';
import { type PlannedFolder, planCopy } from './plan.ts';

/** The text that files are to have in place of what is saved, by their real paths. */
export type Edits = ReadonlyMap<string, string | Uint8Array>;

export interface SyncOptions {
  /** Real paths; the project's own folder comes first. */
  roots: readonly string[];
  edits?: Edits;
  /** Leaves out a file, or a folder with all that is in it. */
  skip?(path: string): boolean;
  /** Also undo what builds have written. */
  reset?: boolean;
}

interface FileRecord {
  /** Of the user's file; null if its content must be looked at again. */
  stamp: string | null;
  digest: string;
  /** The copy's stamp, which changes if a build writes it. */
  placed: string;
}

interface State {
  generation: string;
  /** By the user's path; null for all but files. */
  entries: Record<string, FileRecord | null>;
}

const OWNER_NAME = 'owner';
/** A file that was saved this recently can change again without a new stamp. */
const CLOCK_STEP_MS = 2000;

const digestOfBytes = (bytes: string | Uint8Array): string => createHash('sha1').update(bytes).digest('base64');

/** A path, flag or message, with each path in the copy at `folder` turned into the user's. */
export const outsideCopy = (text: string, folder: string | null): string =>
  folder ? text.replaceAll(`${folder}/`, '/') : text;

/**
 * A copy of the user's sources, in which a build may write and edits are tried. Each file lies at its own absolute path
 * below `folder`. That is outside the project, where the user's globs and tools do not come across it.
 */
export class PrivateCopy {
  readonly folder: string;
  private readonly stateFile: string;
  private state: State = { generation: '', entries: {} };
  private copied: string[] = [];

  /** The copy that belongs to a work folder. Hold that folder's lock while you use it. */
  constructor(workFolder: string) {
    const copies = cacheFolder('copies');
    const home = join(copies, digestOf(workFolder));
    if (!existsSync(join(home, OWNER_NAME))) {
      removeOrphans(copies);
      mkdirSync(join(home, 'tree'), { recursive: true });
      writeFileSync(join(home, OWNER_NAME), workFolder);
    }
    this.folder = join(home, 'tree');
    this.stateFile = join(home, 'state.json');
  }

  /** Changes whenever what builds wrote in the copy is undone. */
  get generation(): string {
    return this.state.generation;
  }

  /** The user's files in the copy, each with a digest of its content. */
  files(): [path: string, digest: string][] {
    return Object.entries(this.state.entries).flatMap(([path, record]) => (record ? [[path, record.digest]] : []));
  }

  /** The user's paths of all that was copied: files, folders and links. */
  paths(): string[] {
    return Object.keys(this.state.entries).filter((path) => this.pathOf(path) !== path);
  }

  /** Where one of the user's absolute paths is in the copy; the path itself if it was not copied. */
  pathOf(path: string): string {
    return this.copied.some((root) => path === root || path.startsWith(`${root}/`)) ? this.folder + path : path;
  }

  originalOf(text: string): string {
    return outsideCopy(text, this.folder);
  }

  /** A flag or setting, with each copied path in it turned into the copy's, unless `stays` says so of the text from there on. */
  redirect(text: string, stays = (_rest: string): boolean => false): string {
    return text.replace(/(?<=^|^-[\w-]+|\s-\w+|[\s=;:,@"'])\//g, (slash, at: number) => {
      const rest = text.slice(at);
      const isCopied = this.copied.some(
        (root) => rest.startsWith(root) && /^($|[/\s;:,="'])/.test(rest.slice(root.length)),
      );
      return isCopied && !stays(rest) ? this.folder + slash : slash;
    });
  }

  /** Whether a build, and not the user, wrote this file in the copy. */
  isGenerated(path: string): boolean {
    return path !== this.originalOf(path) && this.state.entries[this.originalOf(path)]?.placed !== inputStamp(path);
  }

  /** Brings the copy up to date. A file whose content changes gets the present time, and every other keeps its time. */
  sync(options: SyncOptions): void {
    const { roots, edits = new Map(), skip, reset } = options;
    const own = cacheFolder('copies');
    const plan = planCopy([...roots, ...edits.keys()], (path) => path === own || skip?.(path) === true);
    this.copied = plan.copied;
    const saved = existsSync(this.stateFile) ? readFileSync(this.stateFile, 'utf8') : null;
    const earlier: State | null = saved && !reset ? JSON.parse(saved) : null;
    // Without the state, a run that follows a kill trusts nothing in the copy.
    remove(this.stateFile);
    const update = new Update(this, earlier, edits);
    update.folder('', plan.top);
    if (update.undidBuild) {
      this.sync({ ...options, reset: true });
      return;
    }
    this.state = { generation: earlier?.generation ?? randomUUID(), entries: update.entries };
    writeFileSync(`${this.stateFile}.new`, JSON.stringify(this.state));
    renameSync(`${this.stateFile}.new`, this.stateFile);
  }
}

/** One pass over the copy. It enters only real folders, so it never writes through a link to the user's files. */
class Update {
  readonly entries: State['entries'] = {};
  /** Whether a change of the user's replaced a file that a build had written. */
  undidBuild = false;

  constructor(
    private readonly copy: PrivateCopy,
    private readonly earlier: State | null,
    private readonly edits: Edits,
  ) {}

  folder(path: string, { children }: PlannedFolder): void {
    const { copy, earlier } = this;
    const present = new Map(
      readdirSync(copy.folder + path, { withFileTypes: true }).map((entry) => [entry.name, entry]),
    );
    for (const name of present.keys()) {
      if (!children.has(name) && (!earlier || `${path}/${name}` in earlier.entries))
        remove(`${copy.folder}${path}/${name}`);
    }
    for (const [name, planned] of children) {
      const [child, found] = [`${path}/${name}`, present.get(name)];
      const place = copy.folder + child;
      this.entries[child] = null;
      if (planned.kind === 'file') this.file(child, found);
      else if (planned.kind === 'folder') {
        if (!found?.isDirectory()) {
          remove(place);
          mkdirSync(place);
        }
        this.folder(child, planned);
      } else {
        const target = planned.kind === 'stand-in' ? child : this.linkTarget(child, planned.target);
        const isInPlace = found?.isSymbolicLink()
          ? readlinkSync(place) === target
          : found && earlier?.entries[child] === null && !found.isDirectory();
        if (isInPlace) continue;
        remove(place);
        symlinkSync(target, place);
      }
    }
  }

  private linkTarget(link: string, target: string): string {
    const real = existsSync(link) ? realpathSync.native(link) : null;
    return real && (target.startsWith('/') || this.copy.pathOf(real) === real) ? this.copy.pathOf(real) : target;
  }

  private file(path: string, found: Dirent | undefined): void {
    const place = this.copy.folder + path;
    const known = this.earlier?.entries[path];
    const edit = this.edits.get(path);
    try {
      const { ctimeMs, mode } = statSync(path);
      const stamp = edit === undefined && Date.now() - ctimeMs > CLOCK_STEP_MS ? inputStamp(path) : null;
      const digest =
        stamp && stamp === known?.stamp ? known.digest : `${mode} ${digestOfBytes(edit ?? readFileSync(path))}`;
      if (known?.digest === digest && found) {
        this.entries[path] = { ...known, stamp };
        return;
      }
      if (found && this.earlier && known?.placed !== inputStamp(place)) this.undidBuild = true;
      if (!found?.isFile() || `${statSync(place).mode} ${digestOfBytes(readFileSync(place))}` !== digest) {
        remove(place);
        if (edit === undefined) copyFileSync(path, place, constants.COPYFILE_FICLONE);
        else writeFileSync(place, edit);
        chmodSync(place, mode);
        touch(place);
      }
      this.entries[path] = { stamp, digest, placed: inputStamp(place) };
    } catch (error) {
      // A file that has just gone, or that the user cannot read, is not there for their build either.
      if (!isSystemError(error) || error.path !== path || !/^(ENOENT|EACCES)$/.test(error.code ?? '')) throw error;
      remove(place);
    }
  }
}

/** On macOS a copy keeps the time of its original. */
const touch = (path: string): void => utimesSync(path, new Date(), new Date());

/** Removes the copies of work folders that are gone, as after `cargo clean`. */
function removeOrphans(copies: string): void {
  for (const name of readdirSync(copies)) {
    const owner = join(copies, name, OWNER_NAME);
    const workFolder = existsSync(owner) ? readFileSync(owner, 'utf8') : '';
    if (workFolder && !existsSync(workFolder)) remove(join(copies, name));
  }
}
