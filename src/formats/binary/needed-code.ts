import { Rows } from '../../model/columns.ts';
import { UNREAD } from '../../model/machine-code.ts';
import { append } from '../../model/multimap.ts';
import { countUpTo, firstAtOrAfter } from '../../model/sorted.ts';
import type { StringTable } from '../../model/string-table.ts';
import { MAX_SECTIONS } from './code-only-elf.ts';
import { DecodedCode } from './decoded-code.ts';
import { REFERENCE } from './disassembly.ts';
import type { PlacedFunction } from './functions.ts';
import type { ListedCode } from './objdump-listing.ts';
import type { CodeSection, ObjectFile } from './object-file.ts';
import { Names, usedAddresses } from './references.ts';

/**
 * What findings need to know of a function, least first. Of the user's, they need all. A callee has a size and may allocate,
 * and whether that is only on the way to a failure depends on which of its own callees return.
 */
const NEED = { nothing: 0, whetherItReturns: 1, instructions: 2, contents: 3, findings: 4 };

/** What a function's instructions lead to. */
interface Leads {
  /** Those that it calls, or loads the address of. */
  callees: PlacedFunction[];
  tailCallees: PlacedFunction[];
  /** A jump table ends where the next function's starts, and only that function tells where this is. */
  afterTables: PlacedFunction[];
  returns: boolean;
}

/** The bytes from one function's part up to the next. Those before a section's first function have no owner. */
interface Span extends CodeSection {
  owner: PlacedFunction | null;
  listed: ListedCode | null;
}

/** Chooses the code that findings on some functions depend on. That takes rounds, since only a disassembly shows callees. */
export class NeededCode {
  private readonly spans: Span[];
  private readonly starts: number[];
  private readonly byName = new Map<string, PlacedFunction[]>();
  private readonly needs = new Map<PlacedFunction, number>();
  /** Of the functions that have been read. */
  private readonly leads = new Map<PlacedFunction, Leads>();
  private round: Span[] = [];
  /** Of the first round, which has the linker's stubs. */
  private names?: Names;

  /** `base` is where the addresses of listings count from. */
  constructor(
    private readonly files: readonly ObjectFile[],
    private readonly functions: readonly PlacedFunction[],
    private readonly base: number,
  ) {
    this.spans = spansOf(files, functions);
    this.starts = this.spans.map(({ address }) => address);
    for (const placed of functions) for (const name of placed.names) append(this.byName, name, placed);
  }

  /** Asks for the functions in a range of addresses, and with `findings` for all that their findings depend on. */
  want(start: number, end: number, need: keyof typeof NEED): void {
    const { spans, starts } = this;
    for (let at = Math.max(0, countUpTo(starts, start) - 1); starts[at] < end; at++) {
      const { owner } = spans[at];
      if (owner) this.raise(owner, NEED[need]);
    }
  }

  /** Tells whether that is more than was needed of it before. */
  private raise(placed: PlacedFunction, need: number): boolean {
    const isMore = need > (this.needs.get(placed) ?? NEED.nothing);
    if (isMore) this.needs.set(placed, need);
    return isMore;
  }

  /** Passes each function's need on to those that it leads to. */
  private spread(): void {
    const pending = [...this.leads.keys()];
    for (const placed of pending) {
      const [leads, need] = [this.leads.get(placed), this.needs.get(placed) ?? NEED.nothing];
      if (!leads) continue;
      const pass = (others: PlacedFunction[], passed: number): void => {
        for (const other of others) if (this.raise(other, passed)) pending.push(other);
      };
      if (!leads.returns) pass(leads.tailCallees, NEED.whetherItReturns);
      if (need < NEED.contents) continue;
      for (const called of [leads.callees, leads.tailCallees])
        pass(called, need === NEED.findings ? NEED.contents : NEED.whetherItReturns);
      pass(leads.afterTables, NEED.instructions);
    }
  }

  /** What to disassemble next, and then `add`; nothing once all is there. */
  nextRound(): CodeSection[] {
    const isDue = ({ owner, listed }: Span): boolean => !listed && (!owner || this.needs.has(owner));
    this.round = this.spans.filter(isDue).slice(0, MAX_SECTIONS);
    const runs: CodeSection[] = [];
    for (const { address, bytes, isStubs } of this.round) {
      const last = runs.at(-1);
      const isNext =
        last?.bytes.buffer === bytes.buffer && last.bytes.byteOffset + last.bytes.length === bytes.byteOffset;
      if (isNext && last.address + last.bytes.length === address)
        last.bytes = Buffer.from(bytes.buffer, last.bytes.byteOffset, last.bytes.length + bytes.length);
      else runs.push({ address, bytes, isStubs });
    }
    return runs;
  }

  add(listed: ListedCode, texts: StringTable): void {
    const [file] = this.files;
    const code = new DecodedCode(file.architecture, this.base, listed, texts);
    const used = usedAddresses(code, this.files);
    this.names ??= new Names(code, used, this.functions, this.files);
    for (const span of this.round) {
      const { owner, address, bytes } = span;
      span.listed = listed;
      if (!owner) continue;
      const leads = this.leads.get(owner) ?? { callees: [], tailCallees: [], afterTables: [], returns: false };
      this.leads.set(owner, leads);
      const end = address + bytes.length;
      for (let at = code.from(address), last = code.from(end, at); at < last; at++) {
        const flow = code.flow(at);
        const reference = used[at] >= address && used[at] < end ? null : this.names.usedBy(code, at, used[at]);
        if (reference && reference.kind !== REFERENCE.data) {
          const list = flow === 'call' || flow === 'next' ? leads.callees : leads.tailCallees;
          list.push(...(this.byName.get(reference.name) ?? []));
        } else if (flow === 'return') leads.returns = true;
        else if (flow === 'jump' && !code.isTransfer(at)) {
          const next = this.spans[countUpTo(this.starts, address)]?.owner;
          if (next) leads.afterTables.push(next);
        }
      }
    }
    this.spread();
  }

  /** All rounds in order of address, with one instruction in place of each part that is not needed. That counts as returning. */
  joined(texts: StringTable): ListedCode {
    const rows = new Rows(['address', 'text', 'operand']);
    const unread = texts.intern(UNREAD);
    for (const { address: start, bytes, listed, owner } of this.spans) {
      const offset = start - this.base;
      const onlyReturns = owner && this.needs.get(owner) === NEED.whetherItReturns && this.leads.get(owner)?.returns;
      if (!listed || onlyReturns) rows.add(offset, unread);
      else {
        const { address, text, operand } = listed;
        for (let at = firstAtOrAfter(address, offset); address[at] < offset + bytes.length; at++)
          rows.add(address[at], text[at], operand[at]);
      }
    }
    return rows.columns();
  }
}

function spansOf(files: readonly ObjectFile[], functions: readonly PlacedFunction[]): Span[] {
  const parts = functions
    .flatMap((owner) => owner.parts.map(({ start }) => ({ start, owner })))
    .sort((a, b) => a.start - b.start);
  const spans: Span[] = [];
  let next = 0;
  for (const { address, bytes, isStubs } of files.flatMap(({ code }) => code)) {
    const end = address + bytes.length;
    for (let start = address; start < end; ) {
      const owner = parts[next]?.start === start ? parts[next++].owner : null;
      const stop = Math.min(parts[next]?.start ?? end, end);
      spans.push({
        address: start,
        bytes: bytes.subarray(start - address, stop - address),
        isStubs,
        owner,
        listed: null,
      });
      start = stop;
    }
  }
  return spans;
}
