import type { Dialect } from '../../model/instructions/dialect.ts';
import type { Flow } from '../../model/instructions/opcode.ts';
import { IntList } from '../../model/int-list.ts';
import type { InstructionRange } from '../../model/machine-code.ts';
import type { ImageBuilder } from '../code/image-builder.ts';
import type { DebugSection } from './debug-section.ts';
import { type Label, Labels } from './labels.ts';
import { lineEnd } from './tokens.ts';

/** A jump, a branch or a call. */
export interface Transfer {
  instruction: number;
  flow: Flow;
  /** Its last operand, if that is a plain name. */
  label: Label | null;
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
  /** Instructions that load from the GOT. */
  readonly gotReads: number[] = [];
  /** Inline assembly defines labels such as `1:` many times. By name, the instructions that they stand before. */
  readonly numberedLabels = new Map<string, number[]>();

  constructor(
    readonly bytes: Buffer,
    readonly code: ImageBuilder,
    readonly dialect: Dialect,
    readonly isMachO: boolean,
  ) {
    this.labels = new Labels(bytes);
    for (let field = 0; field < 3; field++) this.positions.push(0);
  }

  /** Where `1f` or `1b` leads from an instruction; -1 for any other name. */
  numberedLabel(reference: string, from: number): number {
    const places = this.numberedLabels.get(reference.slice(0, -1)) ?? [];
    const place = reference.endsWith('f') ? places.find((at) => at > from) : places.findLast((at) => at <= from);
    return place ?? -1;
  }

  line(instruction: number): string {
    const start = this.offsets.at(instruction);
    return this.bytes.toString('utf8', start, lineEnd(this.bytes, start));
  }
}
