import { damaged } from '../formats/binary/object-file.ts';
import type { DebugFacts } from '../formats/binary/tabulate.ts';
import { Lines } from '../formats/dwarf/lines.ts';
import { type CodeSpace, Scopes } from '../formats/dwarf/scopes.ts';
import type { DebugInfo, Unit } from '../formats/dwarf/units.ts';
import type { StringId } from '../model/ids.ts';
import { memo } from '../model/memo.ts';
import { StringTable } from '../model/string-table.ts';
import { type DebugFile, debugInfoOf, splitUnitFinder } from './debug-files.ts';

/** Source files, by the ids of their recorded paths. */
export type Files = ReadonlySet<StringId>;

/** What the DWARF of a binary's debug files says of its code. */
export class BinaryDwarf implements DebugFacts {
  readonly strings = new StringTable();
  readonly lines: Lines;
  readonly scopes: Scopes;
  private readonly infoOf = memo(debugInfoOf);

  constructor(
    private readonly path: string,
    private readonly debugFiles: readonly DebugFile[],
    private readonly space: CodeSpace,
  ) {
    this.lines = new Lines(this.strings, space);
    this.scopes = new Scopes(this.strings, space, this.lines.pathOf);
  }

  private get infos(): DebugInfo[] {
    return this.debugFiles.map(this.infoOf);
  }

  /** The files that `choose` picks from all recorded paths, and the size of the units that have code from them. */
  survey(choose: (paths: string[]) => Set<string>): { files: Files; codeBytes: number } {
    const { strings, lines, space } = this;
    const units = this.infos.flatMap((info) => info.units);
    const paths = [...new Set(units.flatMap((unit) => lines.pathsOf(unit)))].filter(Boolean);
    const chosen = choose(paths.map((path) => strings.text(path)));
    const files = new Set(paths.filter((path) => chosen.has(strings.text(path))));
    let codeBytes = 0;
    for (const unit of units.filter((unit) => this.names(unit, files))) {
      unit.ownRanges((start, end) => {
        if (space.holds(start)) codeBytes += end - start;
      });
    }
    return { files, codeBytes };
  }

  private names(unit: Unit, files: Files): boolean {
    return this.lines.pathsOf(unit).some((path) => files.has(path));
  }

  /** With `files`, it leaves out the inlined calls of the units that have nothing from those. */
  read(files: Files | null): void {
    const { lines, scopes } = this;
    const splitUnitOf = splitUnitFinder(this.path);
    for (const info of this.infos) {
      for (const unit of info.units) {
        lines.read(unit);
        scopes.read(unit.splitName ? splitUnitOf(unit) : unit, !files || this.names(unit, files));
      }
      if (info.isDamaged || lines.isDamaged || scopes.isDamaged) throw damaged('its debug information');
    }
  }

  /** Reports each range of addresses that has one of `files` in its inline chain. */
  rangesIn(files: Files, report: (start: number, end: number) => void): void {
    this.lines.rangesIn(files, report);
    this.scopes.rangesIn(files, report);
  }
}
