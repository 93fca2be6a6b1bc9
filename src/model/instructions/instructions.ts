import { StringTable } from '../string-table.ts';
import { DECODERS, type Dialect } from './dialect.ts';
import type { Decoder, Flow, Opcode, Operands } from './opcode.ts';

const utf8 = new TextDecoder();

/** A mnemonic, with the opcodes that it has been seen to spell. */
export class Mnemonic {
  readonly flow: Flow;
  /** Its one opcode, if the operands make no difference. */
  readonly plain: Opcode | null;
  readonly byShape = new Map<string, Opcode>();

  constructor(
    readonly name: string,
    decoder: Decoder,
  ) {
    this.flow = decoder.flowOf(name);
    this.plain = decoder.isPlain(name) ? decoder.opcodeOf(name, '') : null;
  }
}

/** The instructions of an image, as columns. Each is decoded when it is first asked about. */
export class Instructions {
  readonly length: number;
  private readonly decoder: Decoder;
  /** The texts that were asked about. Few are distinct, so what each means is worked out once. */
  private readonly distinct = new StringTable();
  /** By instruction, its text in `distinct`; 0 until it is asked about. */
  private readonly textIds: Int32Array;
  private readonly opcodes: Opcode[] = [];
  private readonly parsed: Operands[] = [];

  constructor(
    dialect: Dialect,
    private readonly mnemonics: readonly Mnemonic[],
    private readonly mnemonicIds: Int32Array,
    private readonly texts: Uint8Array,
    /** One more than there are instructions. */
    private readonly textStarts: Int32Array,
  ) {
    this.length = mnemonicIds.length;
    this.textIds = new Int32Array(this.length);
    this.decoder = DECODERS[dialect];
  }

  flow(instruction: number): Flow {
    return this.mnemonics[this.mnemonicIds[instruction]].flow;
  }

  /** With single spaces, and without its comment. */
  text(instruction: number): string {
    return utf8.decode(this.texts.subarray(this.textStarts[instruction], this.textStarts[instruction + 1]));
  }

  opcode(instruction: number): Opcode {
    const mnemonic = this.mnemonics[this.mnemonicIds[instruction]];
    if (mnemonic.plain) return mnemonic.plain;
    const id = this.textId(instruction);
    this.opcodes[id] ??= this.shaped(mnemonic, this.decoder.shapeOf(this.text(instruction)));
    return this.opcodes[id];
  }

  /** Instructions with the same text share the result, so it is not to be changed. */
  operands(instruction: number): Operands {
    const id = this.textId(instruction);
    this.parsed[id] ??= this.decoder.operandsOf(this.opcode(instruction), this.text(instruction));
    return this.parsed[id];
  }

  private textId(instruction: number): number {
    const { textIds, textStarts } = this;
    textIds[instruction] ||= this.distinct.internRange(
      this.texts,
      textStarts[instruction],
      textStarts[instruction + 1],
    );
    return textIds[instruction];
  }

  private shaped({ name, byShape }: Mnemonic, shape: string): Opcode {
    const opcode = byShape.get(shape) ?? this.decoder.opcodeOf(name, shape);
    byShape.set(shape, opcode);
    return opcode;
  }
}
