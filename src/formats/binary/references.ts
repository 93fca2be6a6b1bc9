import { memo } from '../../model/memo.ts';
import { countUpTo } from '../../model/sorted.ts';
import type { DecodedCode } from './decoded-code.ts';
import { REFERENCE } from './disassembly.ts';
import type { PlacedFunction } from './functions.ts';
import type { ObjectFile } from './object-file.ts';

/** How many instructions a stub has up to its jump, at most. */
const STUB_LENGTH = 5;
/** How many instructions after an `adrp` its page is looked for. */
const PAGE_REACH = 48;
/** What lld and binutils put between a call and a callee that is too far from it. */
const THUNK = /^__AArch64\w+?Thunk_(.+)$|^__(.+)_veneer$/;

export interface Reference {
  name: string;
  kind: number;
}

/** By instruction: the address that it uses, or NaN. On AArch64 that takes two, of which the second counts. */
export function usedAddresses(code: DecodedCode, files: readonly ObjectFile[]): Float64Array {
  const [{ isLinked, segments, isMachO }] = files;
  // An object's addresses start at 0, where any small constant would pass for one.
  const targets = new Set(files.flatMap(({ absoluteTargets }) => absoluteTargets));
  const mayBeAddress = (value: number): boolean => (isLinked ? value >= code.base : targets.has(value));
  const hasAbsoluteAddresses =
    code.architecture === 'x86-64' && !isMachO && (isLinked ? segments[0]?.address !== 0 : targets.size > 0);
  const used = new Float64Array(code.length).fill(Number.NaN);
  for (let at = 0; at < code.length; at++) {
    const named = code.named(at);
    if (Number.isNaN(named)) {
      const value = hasAbsoluteAddresses ? constantIn(code, at) : Number.NaN;
      if (mayBeAddress(value)) used[at] = value;
    } else if (code.architecture === 'aarch64' && code.opcode(at).mnemonic === 'adrp') addPageOffsets(code, at, used);
    else used[at] = named;
  }
  return used;
}

/** A constant, or the start of a table, that may well be an address. */
function constantIn(code: DecodedCode, instruction: number): number {
  if (code.flow(instruction) === 'next' && !code.opcode(instruction).mnemonic.startsWith('mov')) return Number.NaN;
  const { address, immediate } = code.operands(instruction);
  return address ? (address.base ? Number.NaN : address.offset) : immediate;
}

function addPageOffsets(code: DecodedCode, adrp: number, used: Float64Array): void {
  const [page] = code.operands(adrp).writes;
  for (let at = adrp + 1; at < Math.min(code.length, adrp + PAGE_REACH); at++) {
    if (code.flow(at) === 'jump' || code.flow(at) === 'return') return;
    const { address, reads, writes, immediate } = code.operands(at);
    if (address?.base === page && !address.index) used[at] = code.named(adrp) + address.offset;
    else if (reads[0] === page && code.opcode(at).mnemonic === 'add') used[at] = code.named(adrp) + immediate;
    if (writes.includes(page)) return;
  }
}

/** Names what lies at an address, looking through the PLT, the GOT and the linker's thunks. */
export class Names {
  private readonly exact = new Map<number, Reference>();
  private readonly slots = new Map<number, number | string>();
  private readonly starts: number[];
  private readonly parts: { start: number; end: number; name: string }[];

  constructor(
    private readonly code: DecodedCode,
    private readonly used: Float64Array,
    functions: readonly PlacedFunction[],
    files: readonly ObjectFile[],
  ) {
    for (const { symbols, slots } of files) {
      for (const { address, name, kind } of symbols)
        if (kind !== 'function')
          this.exact.set(address, { name, kind: kind === 'data' ? REFERENCE.data : REFERENCE.function });
      for (const [address, content] of slots) this.slots.set(address, content);
    }
    this.parts = functions
      .flatMap(({ names: [own], parts }) => {
        const name = THUNK.exec(own)?.slice(1).find(Boolean) ?? own;
        this.exact.set(parts[0].start, { name, kind: REFERENCE.function });
        return parts.map(({ start, end }) => ({ start, end, name }));
      })
      .sort((a, b) => a.start - b.start);
    this.starts = this.parts.map(({ start }) => start);
  }

  /** What an instruction names by the address that it uses. */
  usedBy(code: DecodedCode, instruction: number, address: number): Reference | null {
    if (Number.isNaN(address)) return null;
    return code.isTransfer(instruction) ? this.calleeAt(address) : this.at(address);
  }

  /** What an instruction that does not jump to the address finds there. */
  private readonly at = memo((address: number): Reference | null => {
    const content = this.slots.get(address);
    if (content === undefined) return this.exact.get(address) ?? null;
    const name = typeof content === 'string' ? content : this.exact.get(content)?.name;
    return name ? { name, kind: REFERENCE.slot } : null;
  });

  /** The function that a call or a jump to the address reaches. */
  private readonly calleeAt = memo((address: number): Reference | null => {
    const part = this.parts[countUpTo(this.starts, address) - 1];
    const name = this.exact.get(address)?.name ?? (address < part?.end ? part.name : this.behindStub(address));
    return name ? { name, kind: REFERENCE.function } : null;
  });

  private behindStub(address: number): string | undefined {
    const { code, used } = this;
    const first = code.at(address);
    for (let at = first; first >= 0 && at < Math.min(code.length, first + STUB_LENGTH); at++) {
      if (this.slots.has(used[at])) return this.at(used[at])?.name;
      if (code.flow(at) !== 'next') break;
    }
    return undefined;
  }
}
