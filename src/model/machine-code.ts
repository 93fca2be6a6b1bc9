import type { BlockGraph } from './block-graph.ts';
import { type Ids, type LocationId, NO_LOCATION, type StringId } from './ids.ts';
import type { Dialect } from './instructions/dialect.ts';
import type { Instructions } from './instructions/instructions.ts';
import { grown } from './int-list.ts';
import type { Unit } from './manifest.ts';
import { append } from './multimap.ts';
import { TupleTable } from './tuple-table.ts';

declare const frameBrand: unique symbol;
export type FrameId = number & { readonly [frameBrand]: true };
export const NO_FRAME = 0 as FrameId;

/** Source positions with the calls through which they were inlined. Equal ids mean equal chains. */
export class FrameTable extends TupleTable<FrameId> {
  private declarations = new Int32Array(64);

  internFrame(location: LocationId, inFunction: StringId, caller: FrameId, declaration = NO_LOCATION): FrameId {
    const frame = this.intern(location, inFunction, caller);
    if (frame >= this.declarations.length) this.declarations = grown(this.declarations, frame + 1);
    this.declarations[frame] ||= declaration;
    return frame;
  }
  /** The file and line on which the frame's function is declared. Bare line tables from LLVM do not record it. */
  declaration(frame: FrameId): LocationId {
    return this.declarations[frame] as LocationId;
  }
  /** Its line is 0 where the compiler merged several lines, or made the instruction up. */
  location(frame: FrameId): LocationId {
    return this.get(frame, 0) as LocationId;
  }
  /** The function whose text holds the location: its linkage name if recorded, else its plain name. */
  function(frame: FrameId): StringId {
    return this.get(frame, 1) as StringId;
  }
  /** The call that was inlined to bring this frame here; NO_FRAME in the machine function's own text. */
  caller(frame: FrameId): FrameId {
    return this.get(frame, 2) as FrameId;
  }
  /** The frame and its callers, innermost first. */
  chain(frame: FrameId): FrameId[] {
    const chain: FrameId[] = [];
    for (let at = frame; at !== NO_FRAME; at = this.caller(at)) chain.push(at);
    return chain;
  }
}

/** Instructions are numbered through their file. A range holds `start` up to, but not including, `end`. */
export interface InstructionRange {
  start: number;
  end: number;
}

export function instructionsOf(ranges: readonly InstructionRange[]): number[] {
  const instructions: number[] = [];
  for (const { start, end } of ranges) for (let at = start; at < end; at++) instructions.push(at);
  return instructions;
}

export const holds = (ranges: readonly InstructionRange[], instruction: number): boolean =>
  ranges.some(({ start, end }) => instruction >= start && instruction < end);

export const innermostLoopAt = ({ loops }: MachineFunction, instruction: number): MachineLoop | null =>
  loops.findLast((loop) => holds(loop.blocks, instruction)) ?? null;

export interface MachineCall {
  /** The linkage name; EMPTY_STRING for a call through a register or a table. */
  target: StringId;
  instruction: number;
  isTail: boolean;
  /** False where the callee is known to panic, throw or exit. */
  returns: boolean;
}

export interface MachineLoop {
  function: MachineFunction;
  /** Its header's label, such as `.LBB0_6`, or in a binary its address. */
  label: string;
  /** The first instruction of an iteration. */
  header: number;
  parent: MachineLoop | null;
  /** 1 for an outermost loop. */
  depth: number;
  isInner: boolean;
  /** In the file's order, with the blocks of nested loops. */
  blocks: InstructionRange[];
  /** Without the blocks of nested loops. */
  ownBlocks: InstructionRange[];
  instructionCount: number;
  /** The last instruction of each block that leads back to the header. */
  latches: number[];
  /** The conditional branches that can leave it, without those of nested loops. */
  exits: number[];
  /** How many of its conditional branches stay inside it either way. */
  forks: number;
}

export interface MachineFunction extends InstructionRange {
  /** The linkage name as remarks spell it, without Mach-O's underscore. */
  symbol: StringId;
  file: CodeImage;
  calls: MachineCall[];
  /** Symbols whose address it loads from the GOT. rustc calls through such a register when a callee is used often. */
  addressed: StringId[];
  /** Outer loops come before the loops in them. They are found when first asked for. */
  readonly loops: MachineLoop[];
}

/** The text of the one instruction that stands for a library's function which was not disassembled. */
export const UNREAD = '(unread)';

export const isUnread = ({ file, start }: MachineFunction): boolean =>
  file.instructions.opcode(start).mnemonic === UNREAD;

/** An `LLVM-MCA-BEGIN` or `LLVM-MCA-END` comment. */
export interface Marker {
  isBegin: boolean;
  name: string;
  /** The instruction that follows it. */
  instruction: number;
  function: MachineFunction | null;
  frame: FrameId;
}

/** A part of the file that is loaded into memory. */
export interface Segment {
  offset: number;
  address: number;
  size: number;
}

/** A name that an instruction uses. A `slot` is the GOT's entry for it. */
export interface Reference {
  symbol: StringId;
  kind: 'data' | 'function' | 'slot';
}

/** What a binary's image has beyond that of an assembly file. */
export interface BinaryFacts {
  /** The target's name, or else the file's. */
  name: string;
  /** False for an object or an archive. */
  isLinked: boolean;
  /** GNU's build id or Mach-O's UUID, in hexadecimal. */
  buildId: string | null;
  segments: Segment[];
  /** The size of its code, with the padding between functions and without the linker's stubs. */
  textBytes: number;
  /** By instruction, in bytes. */
  sizes: Int32Array;
  referenceOf(instruction: number): Reference | null;
  /** DWARF's own name for a function, such as `sum<u32>`. Rust's legacy symbols leave the type arguments out. */
  sourceNameOf(code: MachineFunction): string;
}

/** The machine code of one assembly file or binary. */
export interface CodeImage {
  path: string;
  unit: Unit | null;
  dialect: Dialect;
  isMachO: boolean;
  functions: MachineFunction[];
  /** Other names of its functions, as when identical ones were merged. */
  aliases: Map<StringId, StringId>;
  markers: Marker[];
  /** By instruction: its source position. */
  frames: Ids<FrameId>;
  /** By instruction; null for an assembly file. */
  addresses: Float64Array | null;
  /** Null for an assembly file. */
  binary: BinaryFacts | null;
  instructions: Instructions;
  blocks: BlockGraph;
  /** The text of a linkage name. */
  nameOf(symbol: StringId): string;
}

/** The machine code of a build. Its ids belong to the pools of the build's remarks. */
export class MachineCode {
  readonly frames = new FrameTable();
  readonly files: CodeImage[] = [];
  private readonly bySymbol = new Map<StringId, MachineFunction[]>();

  add(file: CodeImage): void {
    this.files.push(file);
    const name = (symbol: StringId, code: MachineFunction): void => {
      append(this.bySymbol, symbol, code);
    };
    for (const code of file.functions) name(code.symbol, code);
    for (const [alias, symbol] of file.aliases) {
      const code = this.functionsNamed(symbol).at(-1);
      if (code?.file === file) name(alias, code);
    }
  }

  /** One for each unit that has code for it: none if it was inlined everywhere. */
  functionsNamed(symbol: StringId): readonly MachineFunction[] {
    return this.bySymbol.get(symbol) ?? [];
  }
}
