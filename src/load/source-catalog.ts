import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import type { FileId, StringId } from '../model/ids.ts';
import type { Capture } from '../model/manifest.ts';
import { memo } from '../model/memo.ts';
import type { Pools } from '../model/pools.ts';
import { languageOf, type Owner, type SourceFile } from '../model/source-file.ts';
import { pathWithin, realFile } from '../system/paths.ts';
import { unitFile } from './capture.ts';
import { externalPlace, RUST_LIBRARY } from './external-code.ts';

export interface SourceRules {
  roots: string[];
  /** The roots that files may be read from: a capture's own roots are only its claim. */
  trustedRoots: string[];
  /** Whether the roots are a guess from the working directory. */
  isGuess: boolean;
  captures: Capture[];
  /** Whether toolchain and dependency sources may be shown. */
  external: boolean;
  sysroot?: string;
}

const rustSysroot = memo((program: string): string => {
  return spawnSync(program, ['--print', 'sysroot'], { encoding: 'utf8' }).stdout?.trim() ?? '';
});

/** Names each file that remarks refer to, says whose it is, and decides whether its text may be shown. */
export class SourceCatalog {
  readonly sources = new Map<StringId, SourceFile>();
  private readonly textPaths = new Map<SourceFile, string>();
  private readonly copies = new Map<string, () => string>();
  /** The findings and the report's writer each hold every source for a while, and share one copy. */
  private readonly textsInUse = new Map<string, WeakRef<Uint8Array>>();
  private filesSeen = 1;

  constructor(
    private readonly pools: Pools,
    private readonly rules: SourceRules,
  ) {
    for (const capture of rules.captures) {
      for (const { path, copy } of capture.manifest.sources) this.copies.set(path, () => unitFile(capture, copy));
    }
  }

  /** Describes the files that the pools have gained since the last call. */
  update(): void {
    for (; this.filesSeen < this.pools.files.length; this.filesSeen++) {
      const path = this.pools.pathOf(this.filesSeen as FileId);
      if (!this.sources.has(path)) this.sources.set(path, this.describe(this.pools.text(path)));
    }
  }

  /** If the guessed roots hold none of the files, the guess was wrong, and must not hide the user's remarks. */
  reviewGuess(): void {
    const sources = [...this.sources.values()];
    if (!this.rules.isGuess || sources.some(({ owner, text }) => owner === 'user' && text !== 'missing')) return;
    for (const source of sources) if (source.owner === 'other') source.owner = 'user';
  }

  /** The user's files that are shown as they are now, and were saved after `time`. */
  savedAfter(time: number): string[] {
    if (time === Infinity) return [];
    return [...this.sources].flatMap(([id, source]) => {
      const path = this.textPaths.get(source);
      const isLive = path !== undefined && source.owner === 'user' && !this.copies.has(this.pools.text(id));
      return isLive && statSync(path).mtimeMs > time ? source.name : [];
    });
  }

  read(source: SourceFile): Uint8Array | null {
    const path = this.textPaths.get(source);
    if (!path) return null;
    const text = this.textsInUse.get(path)?.deref() ?? readFileSync(path);
    this.textsInUse.set(path, new WeakRef(text));
    return text;
  }

  private describe(path: string): SourceFile {
    const { rules } = this;
    const place = externalPlace(path);
    const holds = (root: string): boolean =>
      isAbsolute(path) && pathWithin(root, path) !== null && root.length >= (place?.prefixLength ?? 0);
    const root = rules.roots.find(holds);
    const copy = this.copies.get(path)?.();
    const real = copy ? realFile(copy) : this.realPath(path);
    const owner: Owner = root ? 'user' : (place?.owner ?? (real || rules.captures.length > 0 ? 'other' : 'user'));
    const language = languageOf(real && !copy ? real : path);
    const isAllowed = root
      ? copy !== undefined || (real === path && rules.trustedRoots.some(holds))
      : rules.external && (copy !== undefined || (real !== null && externalPlace(real) !== null));
    const isWithheld = real !== null || (place !== null && !rules.external);
    const text = real && isAllowed && language ? 'available' : isWithheld ? 'withheld' : 'missing';
    const source: SourceFile = {
      name: root ? this.nameOf(path, root) : path,
      owner,
      language: language ?? 'other',
      text,
    };
    if (real && text === 'available') this.textPaths.set(source, real);
    return source;
  }

  private realPath(path: string): string | null {
    if (isAbsolute(path)) return realFile(path);
    if (!this.rules.external || !RUST_LIBRARY.test(path)) return null;
    const sysroot = this.rules.sysroot ?? rustSysroot(process.env.RUSTC ?? 'rustc');
    return realFile(join(sysroot, 'lib/rustlib/src/rust', path));
  }

  /** Relative to its root, unless an earlier root has a file of that name. */
  private nameOf(path: string, root: string): string {
    const { roots } = this.rules;
    const name = pathWithin(root, path) ?? path;
    const isTaken = roots.slice(0, roots.indexOf(root)).some((earlier) => existsSync(join(earlier, name)));
    return isTaken ? relative(roots[0], path) : name;
  }
}
