import {
  type ArgumentId,
  type ArgumentListId,
  type HotnessId,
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
import { BATCH_BYTES, type Emit, type Loss, type RemarkWriter } from '../writer.ts';
import { BitWriter } from './bit-writer.ts';
import {
  FUNCTION_WIDTH,
  HOTNESS_WIDTH,
  KIND_WIDTH,
  NAME_WIDTH,
  REMARK_ID_SHIFT,
  REMARK_WIDTH,
  STRING_WIDTH,
} from './frame.ts';
import { Block, Code } from './layout.ts';

/** Writes remark blocks, and gathers their strings in the order in which LLVM would. */
export class BitstreamWriter implements RemarkWriter {
  private readonly bits = new BitWriter();
  /** Each string's position in the table, plus one. */
  private positions: Int32Array = new Int32Array(1024);
  private readonly table: StringId[] = [];

  constructor(
    private readonly pools: Pools,
    private readonly emit: Emit,
    private readonly lose: (loss: Loss) => void,
  ) {}

  add(
    type: TypeId,
    symbol: StringId,
    location: LocationId,
    args: ArgumentListId,
    hotness: HotnessId,
    inlining: ArgumentListId,
  ): void {
    const { bits, pools } = this;
    if (inlining !== NO_ARGUMENTS) this.lose('inlining');
    if (pools.changeOf(type)) this.lose('change');
    bits.enterBlock(Block.Remark, REMARK_WIDTH);
    bits.entry(Code.Header + REMARK_ID_SHIFT);
    bits.fixed(KINDS.indexOf(pools.kindOf(type)) + 1, KIND_WIDTH);
    this.string(pools.nameOf(type), NAME_WIDTH);
    this.string(pools.passOf(type), NAME_WIDTH);
    this.string(symbol, FUNCTION_WIDTH);
    if (location !== NO_LOCATION) {
      bits.entry(Code.Location + REMARK_ID_SHIFT);
      this.location(location);
    }
    if (hotness !== NO_HOTNESS) {
      bits.entry(Code.Hotness + REMARK_ID_SHIFT);
      bits.wideVbr(pools.exactHotness(hotness) ?? 0n, HOTNESS_WIDTH);
    }
    const { items, offsets } = pools.argumentLists;
    for (let at = offsets[args]; at < offsets[args + 1]; at++) this.argument(items[at] as ArgumentId);
    bits.endBlock();
    if (bits.byteLength >= BATCH_BYTES) this.flush();
  }

  flush(): void {
    this.emit(this.bits.take());
  }

  /** The table of all strings so far. A NUL would end its string early and shift all the others, so it is replaced. */
  strings(): Uint8Array {
    const texts = this.table.map((id) => {
      const text = Buffer.from(this.pools.strings.view(id)).toString('latin1');
      if (text.includes('\0')) this.lose('nul');
      return Buffer.from(`${text.replaceAll('\0', '\xEF\xBF\xBD')}\0`, 'latin1');
    });
    return Buffer.concat(texts);
  }

  private argument(argument: ArgumentId): void {
    const { pools } = this;
    const location = pools.argumentLocation(argument);
    this.bits.entry((location === NO_LOCATION ? Code.Argument : Code.LocatedArgument) + REMARK_ID_SHIFT);
    this.string(pools.argumentKey(argument), STRING_WIDTH);
    this.string(pools.argumentValue(argument), STRING_WIDTH);
    if (location !== NO_LOCATION) this.location(location);
  }

  private location(location: LocationId): void {
    const { bits, pools } = this;
    this.string(pools.recordedName(pools.fileAt(location)), STRING_WIDTH);
    bits.fixed(pools.lineAt(location), 32);
    bits.fixed(pools.columnAt(location), 32);
  }

  private string(id: StringId, width: number): void {
    if (id >= this.positions.length) this.positions = grown(this.positions, id + 1);
    if (this.positions[id] === 0) this.positions[id] = this.table.push(id);
    this.bits.vbr(this.positions[id] - 1, width);
  }
}
