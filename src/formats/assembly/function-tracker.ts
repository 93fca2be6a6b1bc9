import type { Label } from './labels.ts';
import type { AnnotatedBlock, ListedFunction, Listing } from './listing.ts';

const BLOCK_NOTE = /^[#/;\s]+(?:%bb\.(\d+):[#/;\s]*)?(?:%(\S+)|(in Loop: Header=|Parent Loop )BB\d+_(\d+)|(=>))?/;

/** Follows which function and which of LLVM's blocks the scan is in. */
export class FunctionTracker {
  /** Symbols that a directive has made global or given a type. */
  readonly declared = new Set<Label>();
  current: ListedFunction | null = null;
  /** A label that starts a function, if an instruction follows. */
  private entry: ListedFunction | null = null;
  /** Between `.cfi_startproc` and `.cfi_endproc`, where no label starts a function. */
  isInFrame = false;
  hasEnded = false;
  private block: AnnotatedBlock | null = null;

  constructor(private readonly listing: Listing) {}

  symbol(label: Label): void {
    const { listing } = this;
    const isInside =
      this.isInFrame || (this.current && !this.hasEnded && !listing.isMachO && !this.declared.has(label));
    if (isInside || /\.cold(\.\d+)?$/.test(this.current && !listing.isMachO ? listing.labels.name(label) : '')) return;
    const start = listing.offsets.length;
    this.entry = { label, start, end: start, transfers: [], blocks: [], gotReads: [] };
    this.current = null;
  }

  startBlock(number: number, label: Label | null): void {
    const blocks = (this.current ?? this.entry)?.blocks;
    // Comments, if there are any, begin with the entry block, which has no label.
    if (!blocks || (label !== null && blocks.length === 0)) return;
    this.block = { start: this.listing.offsets.length, number, label, name: '', header: -1, outerHeader: -1 };
    blocks.push(this.block);
  }

  /** Takes in a comment, which may describe the block that it leads. */
  note(text: string): void {
    const note = BLOCK_NOTE.exec(text);
    if (note?.[1]) this.startBlock(Number(note[1]), null);
    const { block } = this;
    if (!note || !block) return;
    if (note[2]) block.name = note[2];
    else if (note[5]) block.header = block.number;
    else if (note[3] === 'Parent Loop ') block.outerHeader = Number(note[4]);
    else if (note[3]) block.header = Number(note[4]);
  }

  forInstruction(): ListedFunction {
    this.block = null;
    return this.current ?? this.openFunction();
  }

  private openFunction(): ListedFunction {
    const start = this.listing.offsets.length;
    this.current = this.entry ?? { label: 0 as Label, start, end: start, transfers: [], blocks: [], gotReads: [] };
    this.entry = null;
    this.hasEnded = false;
    this.listing.functions.push(this.current);
    return this.current;
  }
}
