// rustc calls a dependency's files `src/lib.rs` and so on, also where their code is instantiated or inlined in the user's
// crate. In loose remark files only the functions around a position, and the files themselves, tell whose it is.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { STANDARD_CRATES } from '../analysis/symbols/rust-name.ts';
import { rustPath } from '../analysis/symbols/rust-path.ts';
import { externalPlace } from '../model/external-code.ts';
import type { ArgumentId, ArgumentListId, FileId, LocationId, Row, StringId, TypeId } from '../model/ids.ts';
import { memo, memoById } from '../model/memo.ts';
import type { Pools } from '../model/pools.ts';
import type { RemarkTable } from '../model/remark-table.ts';
import { realFile, realFolder } from '../system/paths.ts';

/** The standard library's hash table is generic, and no lock file lists it. */
const BUILT_IN: [string, string] = ['hashbrown', '/rust/deps/hashbrown'];
const UNNAMED_CRATE = '/rust/deps/unknown';
/** A symbol names its defining crate within so many bytes. */
const NAME_START = 80;
/** Stands for the folder of the user's own crates. */
const OWN = '';

// What a kind of remark tells.
const [OTHER, INLINING, AT_DEFINITION, POINTS_ELSEWHERE] = [0, 1, 2, 3];

/** The crate that defines a function. For a legacy `<Type as Trait>`, that can be either's. */
function cratesIn(symbol: string): string[] {
  if (symbol.startsWith('_R')) return rustPath(symbol).slice(0, 1);
  const root = /^_ZN(\d+)(?!\d|_\$)/.exec(symbol);
  if (root) return [symbol.slice(root[0].length, root[0].length + Number(root[1]))];
  return Array.from(symbol.matchAll(/\$(\w+)\.\./g), ([, crate]) => crate);
}

const linesOf = (path: string): string[] | null => (realFile(path) ? readFileSync(path, 'latin1').split('\n') : null);

function startsToken(lines: readonly string[], line: number, column: number): boolean {
  const text = lines[line - 1];
  if (text === undefined || /^\s*\/\//.test(text)) return false;
  // rustc counts characters, and puts the end of a block just past its brace.
  const [before, at] = [text[column - 2] ?? ' ', text[column - 1] ?? ' '];
  return column === 0 || /[^ -~\s]/.test(text) || /[};)]/.test(before) || (/\S/.test(at) && !/\w\w/.test(before + at));
}

/** Whether the function that starts at `first` has ended before `line`. */
function endsBefore(lines: readonly string[], first: number, line: number): boolean {
  const head = lines[first - 1] ?? '';
  const brace = `${/^\s*/.exec(head)?.[0]}}`;
  return (
    line > first && (/\{.*\}\s*$/.test(head) || lines.slice(first, line - 1).some((text) => text.startsWith(brace)))
  );
}

class Relocation {
  private readonly pools: Pools;
  private readonly definitions = new Map<StringId, LocationId>();
  /** A list of each function's inlining remarks, as rows + 1: by symbol its last, and by row the one before. */
  private readonly lastInlining: Int32Array;
  private readonly earlierInlining: Int32Array;
  private readonly linesIn = memo(linesOf);
  private readonly namingKeys: StringId[];
  private readonly absentCrates: RegExp;
  private readonly symbolBytes: Buffer;
  /** By file. */
  private readonly contested: Uint8Array;
  /** Whether the user's sources are at hand. A file that they lack is then another's. */
  private hasOwnFiles = false;

  constructor(
    private readonly remarks: RemarkTable,
    private readonly dependencies: ReadonlyMap<string, string>,
    private readonly ownCrates: ReadonlySet<string>,
  ) {
    this.pools = remarks.pools;
    this.lastInlining = new Int32Array(this.pools.strings.length);
    this.earlierInlining = new Int32Array(remarks.length);
    const absent = [...dependencies].flatMap(([crate, folder]) => (existsSync(folder) ? [] : crate));
    this.absentCrates = new RegExp(absent.join('|'));
    const { buffer, byteOffset, length } = this.pools.strings.items;
    this.symbolBytes = Buffer.from(buffer, byteOffset, length);
    this.contested = new Uint8Array(this.pools.files.length);
    this.namingKeys = ['Callee', 'Caller'].map((key) => this.pools.strings.intern(key));
  }

  /** By file, the arguments that name a function which is defined in it. Only for the files that seem to be the user's. */
  private namingArguments(): Map<FileId, ArgumentId[]> {
    const { pools } = this;
    const folders = [...this.dependencies.values()].map((folder) => `${folder}/`);
    const byFile: (ArgumentId[] | null)[] = [null];
    for (let file = 1 as FileId; file < pools.files.length; file++) {
      const [name, path] = [pools.text(pools.recordedName(file)), pools.text(pools.pathOf(file))];
      const isPlaced =
        !name.endsWith('.rs') ||
        isAbsolute(name) ||
        externalPlace(path) ||
        folders.some((folder) => path.startsWith(folder));
      byFile.push(isPlaced ? null : []);
      this.hasOwnFiles ||= !isPlaced && isAbsolute(path);
    }
    const [callee, caller] = this.namingKeys;
    for (let argument = 1 as ArgumentId; argument < pools.arguments.length; argument++) {
      const key = pools.argumentKey(argument);
      if (key === callee || key === caller) byFile[pools.fileAt(pools.argumentLocation(argument))]?.push(argument);
    }
    return new Map(byFile.flatMap((named, file) => (named ? [[file as FileId, named]] : [])));
  }

  private readonly namesIn = memo((folder: string): string[] => (realFolder(folder) ? readdirSync(folder) : []));

  /** The dependencies' folders that have a file or folder of this name. */
  private readonly foldersWith = memo((name: string): string[] => {
    const [above, last] = [dirname(name), basename(name)];
    const folders = above === '.' ? [...this.dependencies.values()] : this.foldersWith(above);
    return folders.filter((folder) => this.namesIn(`${folder}/${above}`).includes(last));
  });

  /** Moves a file that is wholly one dependency's, which most are. One that several crates have becomes contested. */
  private settle(file: FileId, named: readonly ArgumentId[]): void {
    const { pools } = this;
    const name = pools.text(pools.recordedName(file));
    const isUsers = isAbsolute(pools.text(pools.pathOf(file)));
    const namesakes = this.foldersWith(name);
    // Of a dependency whose source is not at hand, only the functions that are called show the files.
    const telling =
      isUsers && namesakes.length === 0
        ? named.filter((argument) => this.isAbsent(pools.argumentValue(argument)))
        : named;
    const homes = new Set(telling.map((argument) => this.homeOf(pools.argumentValue(argument))));
    if (isUsers) homes.add(OWN);
    if (isUsers || homes.size === 0) for (const folder of namesakes) homes.add(folder);
    if (homes.size === 0 && this.hasOwnFiles && name.startsWith('src/')) homes.add(UNNAMED_CRATE);
    if (homes.size <= 1) {
      const [home = OWN] = homes;
      if (home !== OWN) pools.files.correct(file, 1, pools.strings.intern(join(home, name)));
      return;
    }
    this.contested[file] = 1;
    for (const argument of named) {
      const [symbol, location] = [pools.argumentValue(argument), pools.argumentLocation(argument)];
      this.definitions.set(symbol, location);
      pools.arguments.correct(argument, 2, this.inFolder(this.homeOf(symbol), location));
    }
  }

  /** Whether a function's name starts with a crate whose source is not at hand. It decodes only that start. */
  private isAbsent(symbol: StringId): boolean {
    const { strings } = this.pools;
    const start = strings.offsets[symbol];
    return this.absentCrates.test(
      this.symbolBytes.toString('latin1', start, Math.min(start + NAME_START, strings.offsets[symbol + 1])),
    );
  }

  private isDoubtful(location: LocationId): boolean {
    return location !== 0 && this.contested[this.pools.fileAt(location)] === 1;
  }

  private readonly homeOf = memo((symbol: StringId): string => {
    const crates = cratesIn(this.pools.text(symbol));
    // Not every crate of the user's need have remark files.
    const isOwn = (crate: string): boolean =>
      this.ownCrates.has(crate) || !(this.dependencies.has(crate) || STANDARD_CRATES.has(crate));
    if (crates.some(isOwn)) return OWN;
    return crates.map((crate) => this.dependencies.get(crate)).find(Boolean) ?? OWN;
  });

  /** The rows with a position in doubt. Notes the inlinings, and the definitions that rows stand at. */
  private surveyRows(): Row[] {
    const { remarks, pools, lastInlining, earlierInlining } = this;
    const { items, offsets } = pools.argumentLists;
    const roleOf = memoById((type: TypeId) => {
      const [pass, name] = [pools.text(pools.passOf(type)), pools.text(pools.nameOf(type))];
      if (pass.endsWith('inline')) return pools.kindOf(type) === 'passed' ? INLINING : OTHER;
      return pass === 'gvn' ? POINTS_ELSEWHERE : /^(StackSize|InstructionCount)$/.test(name) ? AT_DEFINITION : OTHER;
    });
    const doubtful: Row[] = [];
    for (let row = 0 as Row; row < remarks.length; row++) {
      const role = roleOf(remarks.type(row));
      let isDoubtful = this.isDoubtful(remarks.location(row));
      if (role === INLINING) {
        earlierInlining[row] = lastInlining[remarks.function(row)];
        lastInlining[remarks.function(row)] = row + 1;
      } else if (role === AT_DEFINITION && isDoubtful)
        this.definitions.set(remarks.function(row), remarks.location(row));
      else if (role === POINTS_ELSEWHERE) {
        const list = remarks.arguments(row);
        for (let at = offsets[list]; at < offsets[list + 1] && !isDoubtful; at++)
          isDoubtful = this.isDoubtful(pools.argumentLocation(items[at] as ArgumentId));
      }
      if (isDoubtful) doubtful.push(row);
    }
    return doubtful;
  }

  run(): void {
    const { remarks } = this;
    for (const [file, named] of this.namingArguments()) this.settle(file, named);
    if (!this.contested.includes(1)) return;
    for (const row of this.surveyRows()) {
      const holder = remarks.function(row);
      remarks.relocate(row, this.placed(remarks.location(row), holder), this.relocated(remarks.arguments(row), holder));
    }
  }

  private relocated(list: ArgumentListId, holder: StringId): ArgumentListId {
    const { pools } = this;
    const { items, offsets } = pools.argumentLists;
    let moved: Int32Array | null = null;
    for (let at = offsets[list]; at < offsets[list + 1]; at++) {
      const argument = items[at] as ArgumentId;
      const location = pools.argumentLocation(argument);
      if (!this.isDoubtful(location) || this.namingKeys.includes(pools.argumentKey(argument))) continue;
      const placed = this.placed(location, holder);
      if (placed === location) continue;
      moved ??= items.slice(offsets[list], offsets[list + 1]);
      moved[at - offsets[list]] = pools.internArgument(
        pools.argumentKey(argument),
        pools.argumentValue(argument),
        placed,
      );
    }
    return moved ? pools.internArgumentList(moved, moved.length) : list;
  }

  /** A contested file as it would be in each folder. */
  private readonly versionsOf = memo((file: FileId) =>
    memo((folder: string): { file: FileId; lines: () => string[] | null } => {
      const { pools } = this;
      const name = pools.recordedName(file);
      const path = folder === OWN ? pools.text(pools.pathOf(file)) : join(folder, pools.text(name));
      return { file: pools.internFile(name, pools.strings.intern(path)), lines: () => this.linesIn(path) };
    }),
  );

  private inFolder(folder: string, location: LocationId): LocationId {
    if (folder === OWN) return location;
    const { pools } = this;
    const { file } = this.versionsOf(pools.fileAt(location))(folder);
    return pools.internLocation(file, pools.lineAt(location), pools.columnAt(location));
  }

  private placed(location: LocationId, holder: StringId): LocationId {
    if (!this.isDoubtful(location)) return location;
    return this.inFolder(this.placesIn(holder)(location), location);
  }

  private readonly placesIn = memo((holder: StringId) => {
    const functions = new Set([holder]);
    const { pools, remarks } = this;
    for (const symbol of functions) {
      for (let next = this.lastInlining[symbol]; next > 0; next = this.earlierInlining[next - 1]) {
        const callee = pools.findArgument(remarks.arguments((next - 1) as Row), this.namingKeys[0]);
        if (callee !== null) functions.add(pools.argumentValue(callee));
      }
    }
    const defined = [...functions].filter((symbol) => this.definitions.has(symbol));
    return memo((location: LocationId) => this.folderOf(location, holder, defined));
  });

  /** `functions` are the holder and what was inlined into it. In doubt, a position stays the user's. */
  private folderOf(location: LocationId, holder: StringId, functions: readonly StringId[]): string {
    const { pools } = this;
    const [file, line, column] = [pools.fileAt(location), pools.lineAt(location), pools.columnAt(location)];
    const versionIn = this.versionsOf(file);
    const linesIn = (folder: string): string[] | null => versionIn(folder).lines();
    const fits = (folder: string): boolean => startsToken(linesIn(folder) ?? [], line, column);
    const around = functions.flatMap((symbol) => {
      const definition = this.definitions.get(symbol) as LocationId;
      const first = pools.lineAt(definition);
      if (pools.fileAt(definition) !== file || first > line) return [];
      const folder = this.homeOf(symbol);
      const lines = linesIn(folder);
      return !lines || (fits(folder) && !endsBefore(lines, first, line)) ? { folder, first } : [];
    });
    if (around.some(({ folder }) => folder === OWN && linesIn(OWN))) return OWN;
    if (
      around.length > 0 &&
      (around.some(({ folder }) => linesIn(folder)) || !fits(OWN) || this.homeOf(holder) !== OWN)
    )
      return around.sort((a, b) => b.first - a.first)[0].folder;

    // rustc inlines small functions before LLVM, without a remark.
    const home = this.homeOf(holder);
    if (home !== OWN && (fits(home) || !fits(OWN))) return home;
    if (fits(OWN)) return OWN;
    const found = [...functions.map(this.homeOf), ...this.usedIn(file)].find(fits);
    return found ?? (this.hasOwnFiles && !linesIn(OWN) ? UNNAMED_CRATE : OWN);
  }

  /** The folders of the dependencies that have a file of this name, and that the user's own names, if there is one. */
  private readonly usedIn = memo((file: FileId): string[] => {
    const versionIn = this.versionsOf(file);
    const text = versionIn(OWN).lines()?.join();
    return [...this.dependencies].flatMap(([crate, folder]) =>
      (text?.includes(`${crate}::`) ?? true) && versionIn(folder).lines() ? folder : [],
    );
  });
}

/** Moves the positions that are a dependency's into its folder. `dependencies` has those folders by crate name. */
export function relocateDependencies(
  remarks: RemarkTable,
  dependencies: ReadonlyMap<string, string>,
  ownCrates: ReadonlySet<string>,
): void {
  new Relocation(remarks, new Map([BUILT_IN, ...dependencies]), ownCrates).run();
}
