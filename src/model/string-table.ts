import type { StringId } from './ids.ts';
import { type ListData, ListTable } from './list-table.ts';

const encoder = new TextEncoder();
/** Saves an allocation for most texts. A UTF-16 unit takes at most three bytes. */
const scratch = new Uint8Array(1 << 14);
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** Strings kept as the compiler's bytes, which need not be valid UTF-8, and decoded on first use. */
export class StringTable extends ListTable<StringId, Uint8Array> {
  private redirections: Map<StringId, StringId> | null = null;
  private readonly formerIds = new Map<StringId, StringId>();
  private readonly texts = new Map<StringId, string>();

  constructor(data: ListData<Uint8Array> = { items: new Uint8Array(0), offsets: new Int32Array(2) }) {
    super(data);
  }

  /** From now on, the text of `from` gives the id `to`. */
  redirect(from: StringId, to: StringId): void {
    this.redirections ??= new Map();
    // An id that others lead to already stands for itself.
    if (from !== to && !this.formerIds.has(from)) this.redirections.set(from, to);
    if (!this.formerIds.has(to)) this.formerIds.set(to, from);
  }

  /** The first id that was redirected to this one, or else itself: the symbol that a binary really has. */
  former(id: StringId): StringId {
    return this.formerIds.get(id) ?? id;
  }

  override internRange(source: Uint8Array, start: number, end: number): StringId {
    const id = super.internRange(source, start, end);
    return this.redirections?.get(id) ?? id;
  }

  intern(text: string): StringId {
    const bytes = text.length * 3 <= scratch.length ? scratch : new Uint8Array(text.length * 3);
    return this.internRange(bytes, 0, encoder.encodeInto(text, bytes).written);
  }

  text(id: StringId): string {
    let text = this.texts.get(id);
    if (text === undefined) {
      text = decoder.decode(this.view(id));
      this.texts.set(id, text);
    }
    return text;
  }
}
