import { type GccPass, type GccRecord, parseItem } from './record.ts';
import { JsonSplitter } from './splitter.ts';

function parsed(text: string): GccRecord | null {
  try {
    return parseItem(text);
  } catch (error) {
    if (error instanceof SyntaxError) return null;
    throw error;
  }
}

const hasSuccess = ({ kind, children = [] }: GccRecord): boolean => kind === 'success' || children.some(hasSuccess);

const firstNamed = (record: GccRecord): GccRecord | undefined =>
  record.kind === 'scope'
    ? record.children?.map(firstNamed).find(Boolean)
    : record.message.length > 0
      ? record
      : undefined;

/**
 * Leaves out the trace of the SLP vectorizer's failed attempts, which is most of an ordinary unit's record and explains
 * nothing. Its verdicts stay, and so does one note for each function, which ties its declaration to its linkage name.
 */
class SlpTraceFilter {
  private readonly passes: string[] = [];
  private readonly named = new Set<string | undefined>();

  addPass({ id, name, children = [] }: GccPass): void {
    if (name === 'slp') this.passes.push(id);
    for (const child of children) this.addPass(child);
  }

  /** What is kept of a record's JSON. */
  apply(text: string): string | null {
    if (!this.passes.some((id) => text.includes(id))) return text;
    const record = parsed(text);
    if (!record || !this.passes.includes(record.pass ?? '') || record.kind === 'failure' || hasSuccess(record))
      return text;
    const note = this.named.has(record.function) ? undefined : firstNamed(record);
    if (!note) return null;
    this.named.add(record.function);
    return JSON.stringify({ ...note, kind: 'note' });
  }
}

/** GCC's JSON with each record through `edit`, a piece at a time. What is damaged stays so, for its reader to report. */
export async function* rewriteGccJson(
  chunks: AsyncIterable<Buffer>,
  keepsSlpTrace: boolean,
  edit: (record: string) => string,
): AsyncGenerator<string> {
  const filter = new SlpTraceFilter();
  let head = Buffer.alloc(0);
  let [lastList, isDamaged, output] = [0, false, ''];
  const splitter = new JsonSplitter({
    damage: () => {
      isDamaged = true;
    },
    item(list, text, offset) {
      if (list === 1) filter.addPass(parseItem(text));
      const kept = list === 1 || keepsSlpTrace ? text : filter.apply(text);
      if (kept === null) return;
      output += (lastList === 0 ? head.toString('utf8', 0, offset) : list === lastList ? ', ' : '], [') + edit(kept);
      lastList = list;
    },
  });
  for await (const chunk of chunks) {
    if (lastList === 0) head = Buffer.concat([head, chunk]);
    splitter.push(chunk);
    yield output;
    output = '';
  }
  splitter.end();
  if (!isDamaged) yield lastList === 1 ? '], []]' : ']]';
}
