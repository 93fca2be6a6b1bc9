import {
  type ArgumentId,
  type LocationId,
  NO_ARGUMENTS,
  NO_HOTNESS,
  NO_LOCATION,
  type StringId,
  type TypeId,
} from '../../model/ids.ts';
import { grown } from '../../model/int-list.ts';
import type { Pools } from '../../model/pools.ts';
import { KINDS } from '../../model/remark.ts';
import type { RemarkSink } from '../sink.ts';
import { Corrupt, type Cursor } from './cursor.ts';
import { type Abbreviation, Code, Encoding, Entry } from './layout.ts';

export const MISSING_STRING = new Corrupt('a remark names a string that is not in the table');

const { Fixed, Vbr } = Encoding;

/** The encodings that each record's direct path reads, at whatever widths the file gives them. */
const DIRECT_ENCODINGS: Record<number, number[]> = {
  [Code.Header]: [Fixed, Vbr, Vbr, Vbr],
  [Code.Location]: [Vbr, Fixed, Fixed],
  [Code.Hotness]: [Vbr],
  [Code.LocatedArgument]: [Vbr, Vbr, Vbr, Fixed, Fixed],
  [Code.Argument]: [Vbr, Vbr],
};
const PLAN_CELLS = 8;
const MAX_ABBREVIATIONS = 128;

/** For each abbreviation id, the record's code and its operands' widths; zeros where only the general path will do. */
function directPlans(abbreviations: readonly Abbreviation[]): Uint8Array {
  const plans = new Uint8Array(MAX_ABBREVIATIONS * PLAN_CELLS);
  abbreviations.slice(0, MAX_ABBREVIATIONS - Entry.FirstAbbreviated).forEach(([code, ...operands], i) => {
    const expected = code?.encoding === Encoding.Literal ? DIRECT_ENCODINGS[code.value] : undefined;
    const fits = operands.every(
      ({ encoding, value }, at) => encoding === expected?.[at] && (encoding === Fixed || value <= 25),
    );
    if (!fits || operands.length !== expected?.length) return;
    plans.set([code.value, ...operands.map(({ value }) => value)], (i + Entry.FirstAbbreviated) * PLAN_CELLS);
  });
  return plans;
}

/**
 * Decodes remark blocks. A string is nearly always used in the same way, a name with one pass and a value with
 * one key and location, so the id that it last led to is kept by its index, and most records need no hashing.
 */
export class RemarkDecoder {
  private readonly pools: Pools;
  private readonly plans: Uint8Array;
  /** By name: kind, pass, type id. */
  private readonly types: Int32Array;
  /** By value: key + 1, argument id. */
  private readonly plainArguments: Int32Array;
  /** By value: key + 1, file, line, column, argument id. */
  private readonly locatedArguments: Int32Array;
  /** By file name; 0 until it is resolved. */
  private readonly files: Int32Array;
  private args: Int32Array = new Int32Array(64);
  private readonly operands = new Int32Array(PLAN_CELLS);
  private hotness = NO_HOTNESS;

  constructor(
    private readonly cursor: Cursor,
    private readonly abbreviations: Abbreviation[],
    private readonly strings: readonly StringId[],
    private readonly sink: RemarkSink,
  ) {
    this.pools = sink.pools;
    this.plans = directPlans(abbreviations);
    this.types = new Int32Array(strings.length * 3);
    this.plainArguments = new Int32Array(strings.length * 2);
    this.locatedArguments = new Int32Array(strings.length * 5);
    this.files = new Int32Array(strings.length);
  }

  /** Reads the block that the cursor has entered, and gives the sink its remark. */
  read(width: number): void {
    const { cursor, plans, operands } = this;
    const shared = this.abbreviations.length;
    let local: Abbreviation[] | null = null;
    let type = 0 as TypeId;
    let symbol = 0 as StringId;
    let location = NO_LOCATION;
    let count = 0;
    this.hotness = NO_HOTNESS;
    for (let id = cursor.short(width); id !== Entry.EndBlock; id = cursor.short(width)) {
      const plan = id * PLAN_CELLS;
      let code = plans[plan];
      if (count === this.args.length) this.args = grown(this.args, count);
      if (code === Code.Argument) {
        this.args[count++] = this.plainArgument(cursor.vbr(plans[plan + 1]), cursor.vbr(plans[plan + 2]));
        cursor.checkEnd();
        continue;
      }
      if (code !== 0 && code !== Code.Hotness) this.readOperands(code, plan);
      else if (id !== Entry.Define) code = this.readAnyRecord(id, local ?? this.abbreviations);
      else if (shared < MAX_ABBREVIATIONS) {
        local ??= [...this.abbreviations];
        local.push(cursor.abbreviation());
      } else throw new Corrupt('too many abbreviations');
      cursor.checkEnd();

      if (code === Code.LocatedArgument) this.args[count++] = this.locatedArgument();
      else if (code === Code.Location) location = this.location(operands[0], operands[1], operands[2]);
      else if (code === Code.Argument) this.args[count++] = this.plainArgument(operands[0], operands[1]);
      else if (code === Code.Header) {
        if (type !== 0) throw new Corrupt('a remark has two headers');
        type = this.type(operands[0], operands[1], operands[2]);
        symbol = this.string(operands[3]);
      }
    }
    if (((cursor.bit + 31) & ~31) !== cursor.endBit) throw new Corrupt('a remark does not end where its block does');
    if (type === 0) throw new Corrupt('a remark has no header');
    this.sink.add(type, symbol, location, this.pools.internArgumentList(this.args, count), this.hotness, NO_ARGUMENTS);
  }

  private readOperands(code: number, plan: number): void {
    const { cursor, plans, operands } = this;
    const encodings = DIRECT_ENCODINGS[code];
    for (let i = 0; i < encodings.length; i++) {
      const width = plans[plan + 1 + i];
      operands[i] = encodings[i] === Vbr ? cursor.vbr(width) : cursor.fixed(width);
    }
  }

  private readAnyRecord(id: number, abbreviations: Abbreviation[]): number {
    const { code, operands } = this.cursor.record(id, abbreviations);
    if (operands.length !== DIRECT_ENCODINGS[code]?.length)
      throw new Corrupt(`a remark has a bad record of code ${code}`);
    if (code === Code.Hotness) this.hotness = this.pools.internHotness(operands[0]);
    else if (operands.some((operand) => operand >> 32n !== 0n)) throw new Corrupt('a number is too large');
    else this.operands.set(operands.map(Number));
    return code;
  }

  private string(index: number): StringId {
    if (index < 0 || index >= this.strings.length) throw MISSING_STRING;
    return this.strings[index];
  }

  private type(kind: number, name: number, pass: number): TypeId {
    const { types } = this;
    const at = name * 3;
    if (kind < 1 || kind > KINDS.length) throw new Corrupt(`unknown remark type ${kind}`);
    if (types[at] !== kind || types[at + 1] !== pass) {
      types[at + 2] = this.pools.internType(KINDS[kind - 1], this.string(pass), this.string(name));
      types[at] = kind;
      types[at + 1] = pass;
    }
    return types[at + 2] as TypeId;
  }

  private location(file: number, line: number, column: number): LocationId {
    this.files[file] ||= this.sink.resolveFile(this.string(file));
    return this.pools.locations.intern(this.files[file], line, column);
  }

  private plainArgument(key: number, value: number): ArgumentId {
    const known = this.plainArguments;
    const at = value * 2;
    if (known[at] !== key + 1 || key < 0) {
      known[at + 1] = this.pools.internArgument(this.string(key), this.string(value), NO_LOCATION);
      known[at] = key + 1;
    }
    return known[at + 1] as ArgumentId;
  }

  private locatedArgument(): ArgumentId {
    const { operands, locatedArguments: known } = this;
    const key = operands[0];
    const file = operands[2];
    const line = operands[3];
    const column = operands[4];
    const at = operands[1] * 5;
    if (
      known[at] !== key + 1 ||
      known[at + 1] !== file ||
      known[at + 2] !== line ||
      known[at + 3] !== column ||
      key < 0
    ) {
      const location = this.location(file, line, column);
      known[at + 4] = this.pools.internArgument(this.string(key), this.string(operands[1]), location);
      known[at] = key + 1;
      known[at + 1] = file;
      known[at + 2] = line;
      known[at + 3] = column;
    }
    return known[at + 4] as ArgumentId;
  }
}
