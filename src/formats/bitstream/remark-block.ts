import {
  EMPTY_STRING,
  type FileId,
  type LocationId,
  NO_HOTNESS,
  NO_LOCATION,
  type StringId,
  type TypeId,
} from '../../model/ids.ts';
import { grown, zeros } from '../../model/int-list.ts';
import type { Pools } from '../../model/pools.ts';
import { KINDS } from '../../model/remark.ts';
import type { RemarkSink } from '../sink.ts';
import { BLOCK_HEADER_BYTES } from './container.ts';
import { Corrupt, type Cursor } from './cursor.ts';
import { type Abbreviation, Code, Encoding, Entry } from './layout.ts';
import { RecentBlocks } from './recent-blocks.ts';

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
const NO_TYPE = 0 as TypeId;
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
  private readonly recent: RecentBlocks;

  // The remark that is being decoded, and the abbreviations that hold in its block.
  private local: Abbreviation[] = [];
  private remarkType = NO_TYPE;
  private symbol = EMPTY_STRING;
  private remarkLocation = NO_LOCATION;
  private args: Int32Array = new Int32Array(64);
  private count = 0;
  private hotness = NO_HOTNESS;

  constructor(
    private readonly cursor: Cursor,
    private readonly abbreviations: Abbreviation[],
    private readonly strings: readonly StringId[],
    private readonly sink: RemarkSink,
  ) {
    this.pools = sink.pools;
    this.recent = new RecentBlocks(cursor.words, sink);
    this.plans = directPlans(abbreviations);
    this.types = zeros(strings.length * 3);
    this.plainArguments = zeros(strings.length * 2);
    this.locatedArguments = zeros(strings.length * 5);
    this.files = zeros(strings.length);
  }

  /** Gives the sink the remark in the block between these offsets. */
  read(start: number, end: number, width: number): void {
    if (!this.recent.replay(start >> 2, end >> 2)) this.decode(start, end, width);
  }

  private decode(start: number, end: number, width: number): void {
    const { cursor, plans } = this;
    cursor.enter(start + BLOCK_HEADER_BYTES, end);
    this.local = this.abbreviations;
    this.remarkType = NO_TYPE;
    this.remarkLocation = NO_LOCATION;
    this.hotness = NO_HOTNESS;
    this.count = 0;
    for (let id = cursor.short(width); id !== Entry.EndBlock; id = cursor.short(width)) {
      const plan = id * PLAN_CELLS;
      const code = plans[plan];
      if (code === Code.Argument) this.plainArgument(cursor.vbr(plans[plan + 1]), cursor.vbr(plans[plan + 2]));
      else if (code === Code.LocatedArgument) this.readLocatedArgument(plan);
      else if (code === Code.Location) this.readLocation(plan);
      else if (code === Code.Header) this.readHeader(plan);
      else this.readOtherEntry(id);
      cursor.checkEnd();
    }
    if (((cursor.bit + 31) & ~31) !== cursor.endBit) throw new Corrupt('a remark does not end where its block does');
    if (this.remarkType === NO_TYPE) throw new Corrupt('a remark has no header');
    const args = this.pools.internArgumentList(this.args, this.count);
    this.recent.add(this.remarkType, this.symbol, this.remarkLocation, args, this.hotness);
  }

  private readHeader(plan: number): void {
    const { cursor, plans } = this;
    const kind = cursor.fixed(plans[plan + 1]);
    this.header(kind, cursor.vbr(plans[plan + 2]), cursor.vbr(plans[plan + 3]), cursor.vbr(plans[plan + 4]));
  }

  private readLocation(plan: number): void {
    const { cursor, plans } = this;
    const file = cursor.vbr(plans[plan + 1]);
    this.remarkLocation = this.location(file, cursor.fixed(plans[plan + 2]), cursor.fixed(plans[plan + 3]));
  }

  private readLocatedArgument(plan: number): void {
    const { cursor, plans } = this;
    const key = cursor.vbr(plans[plan + 1]);
    const value = cursor.vbr(plans[plan + 2]);
    const file = cursor.vbr(plans[plan + 3]);
    this.locatedArgument(key, value, file, cursor.fixed(plans[plan + 4]), cursor.fixed(plans[plan + 5]));
  }

  /** Hotness, which can take 64 bits, and whatever is encoded in a way that LLVM does not use. */
  private readOtherEntry(id: number): void {
    if (id === Entry.Define) {
      if (this.local.length >= MAX_ABBREVIATIONS) throw new Corrupt('too many abbreviations');
      this.local = [...this.local, this.cursor.abbreviation()];
      return;
    }
    const { code, operands } = this.cursor.record(id, this.local);
    if (operands.length !== DIRECT_ENCODINGS[code]?.length)
      throw new Corrupt(`a record of code ${code} does not fit a remark`);
    if (code === Code.Hotness) {
      this.hotness = this.pools.internHotness(operands[0]);
      return;
    }
    if (operands.some((operand) => operand >> 32n !== 0n)) throw new Corrupt('a number is too large');
    const [a, b, c, d, e] = operands.map(Number);
    if (code === Code.Header) this.header(a, b, c, d);
    else if (code === Code.Location) this.remarkLocation = this.location(a, b, c);
    else if (code === Code.Argument) this.plainArgument(a, b);
    else this.locatedArgument(a, b, c, d, e);
  }

  private string(index: number): StringId {
    if (index >= this.strings.length) throw MISSING_STRING;
    return this.strings[index];
  }

  private header(kind: number, name: number, pass: number, symbol: number): void {
    const { types } = this;
    const at = name * 3;
    if (this.remarkType !== NO_TYPE) throw new Corrupt('a remark has two headers');
    if (kind < 1 || kind > KINDS.length) throw new Corrupt(`unknown remark type ${kind}`);
    if (types[at] !== kind || types[at + 1] !== pass) {
      types[at + 2] = this.pools.internType(KINDS[kind - 1], this.string(pass), this.string(name));
      types[at] = kind;
      types[at + 1] = pass;
    }
    this.remarkType = types[at + 2] as TypeId;
    this.symbol = this.string(symbol);
  }

  private location(file: number, line: number, column: number): LocationId {
    this.files[file] ||= this.sink.resolveFile(this.string(file));
    return this.pools.internLocation(this.files[file] as FileId, line, column);
  }

  private plainArgument(key: number, value: number): void {
    const known = this.plainArguments;
    const at = value * 2;
    if (known[at] !== key + 1) {
      known[at + 1] = this.pools.internArgument(this.string(key), this.string(value), NO_LOCATION);
      known[at] = key + 1;
    }
    this.addArgument(known[at + 1]);
  }

  private locatedArgument(key: number, value: number, file: number, line: number, column: number): void {
    const known = this.locatedArguments;
    const at = value * 5;
    if (known[at] !== key + 1 || known[at + 1] !== file || known[at + 2] !== line || known[at + 3] !== column) {
      known[at + 4] = this.pools.internArgument(
        this.string(key),
        this.string(value),
        this.location(file, line, column),
      );
      known[at] = key + 1;
      known[at + 1] = file;
      known[at + 2] = line;
      known[at + 3] = column;
    }
    this.addArgument(known[at + 4]);
  }

  private addArgument(argument: number): void {
    if (this.count === this.args.length) this.args = grown(this.args, 0);
    this.args[this.count++] = argument;
  }
}
