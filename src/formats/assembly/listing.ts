import { IntList } from '../../model/int-list.ts';
import type { Flow, InstructionRange } from '../../model/machine-code.ts';
import type { DebugSection } from './debug-section.ts';
import { type Label, Labels } from './labels.ts';
import { lineEnd } from './tokens.ts';

/** An instruction after which control does not simply go on. */
export interface Transfer {
  instruction: number;
  flow: Flow;
  /** Its last operand, if that is a plain name. */
  label: Label | null;
}

/** A block as LLVM's comments describe it. Blocks are known by their number in the function. */
export interface AnnotatedBlock {
  start: number;
  number: number;
  label: Label | null;
  name: string;
  /** The header of the innermost loop that holds it, or -1. */
  header: number;
  /** For a header, the header of the loop around its loop, or -1. */
  outerHeader: number;
}

/** A run of data that holds code labels. */
export interface JumpTable {
  label: Label;
  /** How many instructions came before it. */
  position: number;
  targets: Label[];
}

export interface ListedFunction extends InstructionRange {
  label: Label;
  transfers: Transfer[];
  /** Empty unless it comes from LLVM with comments. */
  blocks: AnnotatedBlock[];
  /** Instructions that read the GOT. */
  gotReads: number[];
}

/** What one pass over an assembly file gathers, before labels and positions are resolved. */
export class Listing {
  readonly labels: Labels;
  readonly offsets = new IntList();
  /** By instruction, an index into `positions`. */
  readonly positionOf = new IntList();
  /** Triples of file number, line and column; the first stands for no position. */
  readonly positions = new IntList();
  /** By number, the quoted texts of a `.file` directive. */
  readonly files = new Map<number, string[]>();
  readonly functions: ListedFunction[] = [];
  readonly tables: JumpTable[] = [];
  readonly aliases: [alias: Label, target: Label][] = [];
  readonly markers: { isBegin: boolean; name: string; instruction: number; position: number; function: number }[] = [];
  readonly sections = new Map<string, DebugSection>();
  isMachO = false;

  constructor(readonly bytes: Buffer) {
    this.labels = new Labels(bytes);
    for (let field = 0; field < 3; field++) this.positions.push(0);
  }

  line(instruction: number): string {
    const start = this.offsets.at(instruction);
    return this.bytes.toString('utf8', start, lineEnd(this.bytes, start));
  }
}
