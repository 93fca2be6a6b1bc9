import { BlockGraph } from '../../model/block-graph.ts';
import { asIds, EMPTY_STRING, type StringId } from '../../model/ids.ts';
import type { Flow } from '../../model/instructions/opcode.ts';
import { grown } from '../../model/int-list.ts';
import type {
  CodeImage,
  InstructionRange,
  MachineCall,
  MachineFunction,
  MachineLoop,
} from '../../model/machine-code.ts';
import type { StringTable } from '../../model/string-table.ts';
import { blockGraphOf, type Links } from './control-flow.ts';
import { InstructionList } from './instruction-list.ts';
import { findLoops } from './loops.ts';
import { markEndlessCalls } from './no-return.ts';
import { resolveRegisterCalls } from './register-calls.ts';

type FunctionRange = InstructionRange & { symbol: StringId };

/** Outside the builder, which a closure made in it would keep in memory. */
const addressNames = (addresses: Float64Array | null) => (instruction: number) =>
  `0x${(addresses?.[instruction] ?? instruction).toString(16)}`;

/** Most functions of a binary are a library's, and nobody asks for their loops. */
class LazyFunction implements MachineFunction {
  readonly symbol: StringId;
  readonly start: number;
  readonly end: number;
  private found: MachineLoop[] | null = null;

  constructor(
    range: FunctionRange,
    readonly file: CodeImage,
    readonly calls: MachineCall[],
    readonly addressed: StringId[],
    private readonly labelAt: (instruction: number) => string,
  ) {
    ({ symbol: this.symbol, start: this.start, end: this.end } = range);
  }

  get loops(): MachineLoop[] {
    this.found ??= findLoops(this, this.labelAt);
    return this.found;
  }
}

/**
 * Makes an image from the instructions of an assembly file or a disassembly. The reader says where jumps and calls
 * lead, in any order; blocks, calls and loops are worked out here.
 */
export class ImageBuilder {
  private readonly list: InstructionList;
  private addresses: Float64Array | null = null;
  /** How many instructions have an address. A prefix on a line of its own has the one that counts. */
  private addressed = 0;
  private readonly ranges: FunctionRange[] = [];
  private readonly links: Links = { targets: new Map(), deadEnds: new Set() };
  private readonly callees = new Map<number, StringId>();
  private readonly loadedSymbols = new Map<number, StringId>();

  constructor(
    private readonly origin: Pick<CodeImage, 'path' | 'unit' | 'dialect' | 'isMachO'>,
    private readonly strings: StringTable,
  ) {
    this.list = new InstructionList(origin.dialect);
  }

  /** The number that the next instruction will get. */
  get length(): number {
    return this.list.length;
  }

  /** Takes the text from the mnemonic on, and returns the instruction's number. A lone prefix joins the next text. */
  add(bytes: Uint8Array, start: number, end: number, address?: number): number {
    const instruction = this.list.length;
    if (address !== undefined && this.addressed === instruction) this.addAddress(address);
    this.list.add(bytes, start, end);
    return instruction;
  }

  /** Adds an instruction that has an earlier one's text. */
  repeat(instruction: number, address: number): void {
    this.addAddress(address);
    this.list.repeat(instruction);
  }

  private addAddress(address: number): void {
    this.addresses ??= new Float64Array(1024);
    if (this.addressed === this.addresses.length) this.addresses = grown(this.addresses, this.addressed + 1);
    this.addresses[this.addressed++] = address;
  }

  flow(instruction: number): Flow {
    return instruction < this.length ? this.list.flow(instruction) : 'next';
  }

  /** Functions come in the order of their instructions, each with its cold part. */
  addFunction(symbol: StringId, start: number, end: number): void {
    if (end > start) this.ranges.push({ symbol, start, end });
  }

  /** Control does not run on from the last instruction, since the next lies elsewhere. */
  endPart(): void {
    this.links.deadEnds.add(this.length - 1);
  }

  /** For a jump or branch within its function. No targets stand for a switch whose table is not known. */
  setTargets(instruction: number, targets: readonly number[]): void {
    this.links.targets.set(instruction, targets);
  }

  /** For a call, or for a jump or branch to another function. */
  setCallee(instruction: number, symbol: StringId): void {
    this.callees.set(instruction, symbol);
  }

  /** For an instruction that puts a function's address in a register, through which it may be called later. */
  setLoadedSymbol(instruction: number, symbol: StringId): void {
    this.loadedSymbols.set(instruction, symbol);
  }

  /** `labelAt` names a loop by its first instruction; by default, its address does. */
  finish(labelAt?: (instruction: number) => string): CodeImage {
    const { strings } = this;
    const none = new Int32Array(1);
    const addresses = this.addresses?.slice(0, this.length) ?? null;
    const image: CodeImage = {
      ...this.origin,
      functions: [],
      aliases: new Map(),
      markers: [],
      frames: asIds(new Int32Array(this.length)),
      addresses,
      binary: null,
      instructions: this.list.finish(),
      blocks: new BlockGraph(none, none, none),
      nameOf: strings.text.bind(strings),
    };
    const nameOf = labelAt ?? addressNames(addresses);
    image.functions = this.ranges.map((range) => this.functionOf(image, range, nameOf));
    markEndlessCalls(image, this.links);
    image.blocks = blockGraphOf(image, this.links);
    for (const code of image.functions) resolveRegisterCalls(code, this.loadedSymbols);
    return image;
  }

  private functionOf(file: CodeImage, range: FunctionRange, labelAt: (instruction: number) => string): MachineFunction {
    const calls: MachineCall[] = [];
    const addressed = new Set<StringId>();
    for (let instruction = range.start; instruction < range.end; instruction++) {
      const flow = this.list.flow(instruction);
      if (flow === 'next') {
        const symbol = this.loadedSymbols.get(instruction);
        if (symbol) addressed.add(symbol);
      } else if (flow === 'call' || ((flow === 'jump' || flow === 'branch') && !this.links.targets.has(instruction))) {
        const target = this.callees.get(instruction) ?? EMPTY_STRING;
        if (target || flow !== 'branch') calls.push({ target, instruction, isTail: flow !== 'call', returns: true });
      }
    }
    return new LazyFunction(range, file, calls, [...addressed], labelAt);
  }
}
