/** The basic blocks of an image, numbered in the order of their instructions, and the edges within each function. */
export class BlockGraph {
  constructor(
    /** By block, its first instruction; then the number of instructions. */
    private readonly starts: Int32Array,
    /** By block, where its successors start in `edges`; then the number of edges. */
    private readonly edgeStarts: Int32Array,
    private readonly edges: Int32Array,
  ) {}

  get length(): number {
    return this.starts.length - 1;
  }

  start(block: number): number {
    return this.starts[block];
  }

  end(block: number): number {
    return this.starts[block + 1];
  }

  range(block: number): { start: number; end: number } {
    return { start: this.starts[block], end: this.starts[block + 1] };
  }

  /** A block that ends in a branch has the block after it first. */
  successors(block: number): number[] {
    const first = this.edgeStarts[block];
    const successors = new Array<number>(this.edgeStarts[block + 1] - first);
    for (let i = 0; i < successors.length; i++) successors[i] = this.edges[first + i];
    return successors;
  }

  /** The block that holds an instruction. */
  at(instruction: number): number {
    let low = 0;
    let high = this.length;
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.starts[middle] <= instruction) low = middle;
      else high = middle;
    }
    return low;
  }

  /** The blocks that hold a range of instructions. */
  within({ start, end }: { start: number; end: number }): number[] {
    const blocks: number[] = [];
    for (let block = this.at(start); block < this.length && this.starts[block] < end; block++) blocks.push(block);
    return blocks;
  }

  /** The predecessors of some blocks, among those blocks. */
  predecessorsAmong(blocks: readonly number[]): Map<number, number[]> {
    const predecessors = new Map<number, number[]>();
    for (const block of blocks) predecessors.set(block, []);
    for (const block of blocks) for (const next of this.successors(block)) predecessors.get(next)?.push(block);
    return predecessors;
  }
}
