const AS_BEFORE = 0;
const NEW = 1;
const FIRST_ID = 2;
const CONTEXTS = 1 << 14;

/**
 * Codes a sequence of ids that are numbered in order of first use. Arguments follow each other in fixed patterns, so
 * most take one byte: an id is the one that came after the last two before, or it is the next new one.
 */
export class ItemCoder {
  private readonly successors = new Int32Array(CONTEXTS);
  private context = 0;
  private last = 0;
  private highest = 0;

  encode(id: number): number {
    const code = id === this.successors[this.context] ? AS_BEFORE : id === this.highest + 1 ? NEW : id + FIRST_ID;
    this.advance(id);
    return code;
  }

  decode(code: number): number {
    const id = code === AS_BEFORE ? this.successors[this.context] : code === NEW ? this.highest + 1 : code - FIRST_ID;
    this.advance(id);
    return id;
  }

  private advance(id: number): void {
    this.successors[this.context] = id;
    this.context = (Math.imul(this.last, 0x9e5) + id) & (CONTEXTS - 1);
    this.last = id;
    if (id > this.highest) this.highest = id;
  }
}
