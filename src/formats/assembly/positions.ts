import { EMPTY_STRING, type Ids, NO_LOCATION, type StringId } from '../../model/ids.ts';
import { type FrameId, type InstructionRange, NO_FRAME } from '../../model/machine-code.ts';
import { memo } from '../../model/memo.ts';
import { StringTable } from '../../model/string-table.ts';
import { FrameMaker, type ImageTarget } from '../dwarf/frames.ts';
import { joinedPath } from '../dwarf/line-table.ts';
import { Scopes } from '../dwarf/scopes.ts';
import { DebugInfo, debugSections } from '../dwarf/units.ts';
import type { Listing } from './listing.ts';
import { unquoted } from './tokens.ts';

/** In assembly, a code label's value is its instruction's number plus one. */
const LABEL_VALUES = { base: 1, instructions: 0, holds: (address: number): boolean => address > 0 };

/** Joins `.loc` directives with DWARF's inlined calls. Only clang 22 and later also print those in comments. */
export class Positions {
  private readonly strings = new StringTable();
  private readonly scopes = new Scopes(this.strings, LABEL_VALUES, (_, number) => this.pathOf(number));
  private readonly maker: FrameMaker;
  /** File 0 gives the compile directory. */
  private readonly pathOf = memo((number: number): StringId => {
    const { files } = this.listing;
    const file = files.get(number);
    if (!file) return EMPTY_STRING;
    const home = number === 0 ? [] : (files.get(0)?.slice(0, -1) ?? []);
    return this.strings.intern(Buffer.from(joinedPath([...home, ...file].map(unquoted)), 'latin1').toString());
  });

  constructor(
    private readonly listing: Listing,
    target: ImageTarget,
  ) {
    const info = new DebugInfo(debugSections((name) => listing.sections.get(name)?.finish()));
    for (const unit of info.units) this.scopes.read(unit);
    this.maker = new FrameMaker(this.strings, this.scopes.tables(), target);
  }

  /** The frame of each instruction. */
  frames(functions: readonly (InstructionRange & { symbol: StringId })[]): Ids<FrameId> {
    const { positionOf, positions } = this.listing;
    const [numbers, file, line, column] = [0, 1, 2, 3].map(() => new Int32Array(positionOf.length));
    for (let at = 0; at < numbers.length; at++) numbers[at] = at;
    for (const { start, end } of functions) {
      // A function without debug information must not inherit the last position of the one before it.
      const inherited = start > 0 ? positionOf.at(start - 1) : 0;
      for (let at = start; at < end; at++) {
        const position = positionOf.at(at);
        if (position === inherited) continue;
        file[at] = this.pathOf(positions.at(position));
        line[at] = positions.at(position + 1);
        column[at] = positions.at(position + 2);
      }
    }
    return this.maker.frames({ scope: this.scopes.at(numbers), file, line, column }, functions);
  }

  /** The frame of a position in the machine function's own text. */
  frame(position: number, symbol: StringId): FrameId {
    const { positions } = this.listing;
    const path = position === 0 ? EMPTY_STRING : this.pathOf(positions.at(position));
    const location = this.maker.location(path, positions.at(position + 1), positions.at(position + 2));
    return location === NO_LOCATION ? NO_FRAME : this.maker.frame(location, 0, symbol);
  }
}
