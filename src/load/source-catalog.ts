import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { externalPlace, RUST_LIBRARY } from '../model/external-code.ts';
import type { FileId, StringId } from '../model/ids.ts';
import type { Capture, CapturedSource } from '../model/manifest.ts';
import { memo } from '../model/memo.ts';
import { Pools } from '../model/pools.ts';
import { languageOf, type Owner, type SourceFile } from '../model/source-file.ts';
import { nameFrom, pathWithin, realFile } from '../system/paths.ts';
import { unitFile } from './capture.ts';
import type { SearchPlan } from './locate.ts';
import { fileResolver } from './locating-sink.ts';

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
  /** A binary also names the sources of the C runtime and of static libraries, which are not on this machine. */
  hasBinaries?: boolean;
}

const BUILD_SCRIPT_OUTPUT = /\/build\/[\w-]+-[\da-f]{16}\/out\/.*\.rs$/;
const TRANSLATION_UNIT = /\.(c|cc|cpp|cxx|c\+\+)$/i;

const rustSysroot = memo((program: string): string => {
  return spawnSync(program, ['--print', 'sysroot'], { encoding: 'utf8' }).stdout?.trim() ?? '';
});

/** Those of one input's recorded paths that lead to the user's files. */
export function ownFilesAmong(recorded: readonly string[], plan: SearchPlan, rules: SourceRules): Set<string> {
  const pools = new Pools();
  const resolve = fileResolver(pools, plan);
  const paths = recorded.map((name) => pools.pathOf(resolve(pools.strings.intern(name))));
  const catalog = new SourceCatalog(pools, rules);
  catalog.update();
  catalog.reviewGuess();
  return new Set(recorded.filter((_, i) => catalog.sources.get(paths[i])?.owner === 'user'));
}

/** Names each file that remarks refer to, says whose it is, and decides whether its text may be shown. */
export class SourceCatalog {
  readonly sources = new Map<StringId, SourceFile>();
  private readonly textPaths = new Map<SourceFile, string>();
  private readonly copies = new Map<string, { capture: Capture; source: CapturedSource }>();
  /** The findings and the report's writer each hold every source for a while, and share one copy. */
  private readonly textsInUse = new Map<string, WeakRef<Uint8Array>>();
  private filesSeen = 1;

  constructor(
    private readonly pools: Pools,
    private readonly rules: SourceRules,
  ) {
    for (const capture of rules.captures) {
      for (const source of capture.manifest.sources) this.copies.set(source.path, { capture, source });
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
    const isFoundInRoots = ({ owner, text, isOutsideRoots }: SourceFile): boolean =>
      owner === 'user' && text !== 'missing' && !isOutsideRoots;
    if (!this.rules.isGuess || sources.some(isFoundInRoots)) return;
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
    const place = externalPlace(path) ?? this.generatedByDependency(path);
    const holds = (root: string): boolean =>
      isAbsolute(path) && pathWithin(root, path) !== null && root.length >= (place?.prefixLength ?? 0);
    const root = rules.roots.find(holds);
    const captured = this.copies.get(path);
    const copy = captured && unitFile(captured.capture, captured.source.copy);
    const real = copy ? realFile(copy) : this.realPath(path);
    const isOutsideRoots = !root && !place && this.isUsersOutsideRoots(path, real);
    const isUsers = root !== undefined || isOutsideRoots;
    const owner: Owner = isUsers
      ? 'user'
      : (place?.owner ?? (real || rules.captures.length > 0 || rules.hasBinaries ? 'other' : 'user'));
    const language = languageOf(real && !copy ? real : path) ?? captured?.source.language;
    const isAllowed = isUsers
      ? copy !== undefined || (real === path && (isOutsideRoots || rules.trustedRoots.some(holds)))
      : rules.external && (copy !== undefined || (real !== null && externalPlace(real) !== null));
    const isWithheld = real !== null || (place !== null && !rules.external);
    const text = real && isAllowed && language ? 'available' : isWithheld ? 'withheld' : 'missing';
    const source: SourceFile = {
      name: root ? this.nameOf(path, root) : isOutsideRoots ? this.outsideName(path) : path,
      owner,
      language: language ?? 'other',
      text,
      ...(isOutsideRoots && { isOutsideRoots }),
    };
    if (real && text === 'available') this.textPaths.set(source, real);
    return source;
  }

  /** Cargo puts what every build script writes under `target`. A capture lists such files of the user's own crates. */
  private generatedByDependency(path: string): ReturnType<typeof externalPlace> {
    const isOthers =
      BUILD_SCRIPT_OUTPUT.test(path) &&
      !this.copies.has(path) &&
      this.rules.captures.some(({ manifest }) => manifest.project === 'cargo');
    return isOthers ? { owner: 'dependency', prefixLength: path.length } : null;
  }

  /**
   * A capture lists the user's files, and holds unless `--source-dir` has replaced its roots. Remark files do not say
   * which headers are a library's, but a file that is compiled by itself is the project's.
   */
  private isUsersOutsideRoots(path: string, real: string | null): boolean {
    const captureRoots = this.copies.get(path)?.capture.manifest.sourceRoots;
    if (captureRoots) return captureRoots.every((root) => this.rules.roots.includes(root));
    return this.rules.isGuess && real === path && TRANSLATION_UNIT.test(path);
  }

  /** Files that the build generates are named as if the capture were in its usual place. */
  private outsideName(path: string): string {
    const manifest = this.copies.get(path)?.capture.manifest;
    const generated = manifest && pathWithin(manifest.folder, path);
    if (generated) return `${manifest.project === 'cargo' ? 'target/remarks' : '.optlens'}/${generated}`;
    return nameFrom(this.rules.roots[0], path);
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
