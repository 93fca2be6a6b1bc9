// rustc calls a dependency's files `src/lib.rs` and so on, also where their code is instantiated or inlined in the user's
// crate. In loose remark files only the functions around a position, and the files themselves, tell whose it is.
import { readFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { externalPlace } from '../model/external-code.ts';
import type { ArgumentId, ArgumentListId, FileId, LocationId, Row, StringId, TypeId } from '../model/ids.ts';
import { memo, memoById } from '../model/memo.ts';
import { append } from '../model/multimap.ts';
import type { Pools } from '../model/pools.ts';
import type { RemarkTable } from '../model/remark-table.ts';
import { realFile } from '../system/paths.ts';

/** The standard library's hash table is generic, and no lock file lists it. */
const BUILT_IN: [string, string] = ['hashbrown', '/rust/deps/hashbrown'];
const UNNAMED_CRATE = '/rust/deps/unknown';
/** Stands for the folder of the user's own crates. */
const OWN = '';

/** The first crate in a symbol holds its definition, except in a legacy `<Type as Trait>`, where either's crate can. */
function cratesIn(symbol: string): string[] {
  const root = /^_R.*?C(?:s\w*?_)?(\d+)_?|^_ZN(\d+)(?!\d|_\$)/.exec(symbol);
  if (root) return [symbol.slice(root[0].length, root[0].length + Number(root[1] ?? root[2]))];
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
  private readonly inlined = new Map<StringId, StringId[]>();
  private readonly linesIn = memo(linesOf);
  private readonly namingKeys: StringId[];
  /** Whether the user's sources are at hand. A file that they lack is then another's. */
  private hasOwnFiles = false;

  constructor(
    private readonly remarks: RemarkTable,
    private readonly dependencies: ReadonlyMap<string, string>,
    private readonly ownCrates: ReadonlySet<string>,
  ) {
    this.pools = remarks.pools;
    this.namingKeys = ['Callee', 'Caller'].map((key) => this.pools.strings.intern(key));
  }

  /** A file with a relative name that was not found in a dependency, and that one of them has too. */
  private readonly isContested = memoById((file: FileId) => {
    const [name, path] = [this.pools.recordedName(file), this.pools.pathOf(file)].map((id) => this.pools.text(id));
    if (!name.endsWith('.rs') || isAbsolute(name) || externalPlace(path)) return false;
    const folders = [...this.dependencies.values()];
    if (folders.some((folder) => path.startsWith(`${folder}/`))) return false;
    return name.startsWith('src/') || folders.some((folder) => realFile(join(folder, name)));
  });

  private isDoubtful(location: LocationId): boolean {
    return location !== 0 && this.isContested(this.pools.fileAt(location)) === 1;
  }

  private readonly homeOf = memo((symbol: StringId): string => {
    const crates = cratesIn(this.pools.text(symbol));
    if (crates.some((crate) => this.ownCrates.has(crate))) return OWN;
    return crates.map((crate) => this.dependencies.get(crate)).find(Boolean) ?? OWN;
  });

  run(): void {
    const { remarks, pools } = this;
    const files = Array.from({ length: pools.files.length - 1 }, (_, i) => (i + 1) as FileId);
    if (!files.some((file) => this.isContested(file))) return;
    this.hasOwnFiles = files.some((file) => this.isContested(file) && realFile(this.pathIn(OWN, file)));
    const { items, offsets } = pools.argumentLists;
    const isInlining = memoById(
      (type: TypeId) => pools.kindOf(type) === 'passed' && /inline$/.test(pools.text(pools.passOf(type))),
    );
    const isAtDefinition = memoById((type: TypeId) =>
      /^(StackSize|InstructionCount)$/.test(pools.text(pools.nameOf(type))),
    );
    const doubtful: Row[] = [];
    for (let row = 0 as Row; row < remarks.length; row++) {
      const [type, list] = [remarks.type(row), remarks.arguments(row)];
      let isDoubtful = this.isDoubtful(remarks.location(row));
      if (isDoubtful && isAtDefinition(type)) this.definitions.set(remarks.function(row), remarks.location(row));
      for (let at = offsets[list]; at < offsets[list + 1]; at++) {
        const argument = items[at] as ArgumentId;
        const [key, location] = [pools.argumentKey(argument), pools.argumentLocation(argument)];
        if (key === this.namingKeys[0] && isInlining(type))
          append(this.inlined, remarks.function(row), pools.argumentValue(argument));
        if (!this.isDoubtful(location)) continue;
        isDoubtful = true;
        if (this.namingKeys.includes(key)) this.definitions.set(pools.argumentValue(argument), location);
      }
      if (isDoubtful) doubtful.push(row);
    }
    for (const row of doubtful) {
      const place = this.placerIn(remarks.function(row));
      remarks.relocate(row, place(remarks.location(row)), this.relocated(remarks.arguments(row), place));
    }
  }

  private relocated(list: ArgumentListId, place: (location: LocationId) => LocationId): ArgumentListId {
    const { pools } = this;
    const moved = Int32Array.from(pools.argumentsIn(list), (argument) => {
      const [key, value, location] = [
        pools.argumentKey(argument),
        pools.argumentValue(argument),
        pools.argumentLocation(argument),
      ];
      if (!this.isDoubtful(location)) return argument;
      return pools.internArgument(
        key,
        value,
        this.namingKeys.includes(key) ? this.inFolder(this.homeOf(value), location) : place(location),
      );
    });
    return pools.internArgumentList(moved, moved.length);
  }

  private pathIn(folder: string, file: FileId): string {
    const { pools } = this;
    return folder === OWN ? pools.text(pools.pathOf(file)) : join(folder, pools.text(pools.recordedName(file)));
  }

  private inFolder(folder: string, location: LocationId): LocationId {
    if (folder === OWN) return location;
    const { pools } = this;
    const file = pools.fileAt(location);
    const moved = pools.internFile(pools.recordedName(file), pools.strings.intern(this.pathIn(folder, file)));
    return pools.internLocation(moved, pools.lineAt(location), pools.columnAt(location));
  }

  private readonly placerIn = memo((holder: StringId) => {
    const functions = new Set([holder]);
    for (const symbol of functions) for (const callee of this.inlined.get(symbol) ?? []) functions.add(callee);
    const defined = [...functions].filter((symbol) => this.definitions.has(symbol));
    return memo((location: LocationId) =>
      this.isDoubtful(location) ? this.inFolder(this.folderOf(location, holder, defined), location) : location,
    );
  });

  /** `functions` are the holder and what was inlined into it. In doubt, a position stays the user's. */
  private folderOf(location: LocationId, holder: StringId, functions: readonly StringId[]): string {
    const { pools } = this;
    const [file, line, column] = [pools.fileAt(location), pools.lineAt(location), pools.columnAt(location)];
    const linesIn = (folder: string): string[] | null => this.linesIn(this.pathIn(folder, file));
    const fits = (folder: string): boolean => startsToken(linesIn(folder) ?? [], line, column);
    const around = functions.flatMap((symbol) => {
      const [definition, folder] = [this.definitions.get(symbol) as LocationId, this.homeOf(symbol)];
      const first = pools.lineAt(definition);
      if (pools.fileAt(definition) !== file || first > line) return [];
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
    const found = [...functions.map(this.homeOf), ...this.usedIn(this.pathIn(OWN, file))].find(fits);
    return found ?? (this.hasOwnFiles && !linesIn(OWN) ? UNNAMED_CRATE : OWN);
  }

  /** The folders of the dependencies that one of the user's files names; of all of them, if the user has no such file. */
  private readonly usedIn = memo((path: string): string[] => {
    const text = this.linesIn(path)?.join();
    return [...this.dependencies].flatMap(([crate, folder]) => ((text?.includes(`${crate}::`) ?? true) ? folder : []));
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
