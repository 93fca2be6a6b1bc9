// Finds where an indirect jump can lead, by following its register back to the table that it was read from.
import { type InstructionRange, instructionsOf } from '../../model/machine-code.ts';
import { append } from '../../model/multimap.ts';
import { countUpTo } from '../../model/sorted.ts';
import type { DecodedCode } from './decoded-code.ts';
import { readWord } from './object-file.ts';

/** How many instructions the searches in a function may look at, for each that it has. */
const EFFORT = 200;
/** How many instructions a value is followed through. */
const MAX_STEPS = 4;
/** How many instructions before a jump its range check, or the end of its frame, may be. */
const NEARBY = 8;
/** What a call writes. Code relies on another register after a call only if the callee keeps it. */
const RESULTS = ['a', 'd', 'x0', 'x1'];

/** A target is `origin + entry * scale`. */
interface Table {
  address: number;
  entryBytes: number;
  isSigned: boolean;
  origin: number;
  scale: number;
  maxLength: number;
}

const POINTERS = { entryBytes: 8, isSigned: false, origin: 0, scale: 1, maxLength: Infinity };

export interface TableContext {
  code: DecodedCode;
  /** By instruction, the address that it uses. */
  used: Float64Array;
  /** The same addresses, ascending. A table ends where other data starts. */
  starts: Float64Array;
  dataFrom(address: number): Buffer | null;
}

export class JumpTables {
  private readonly code: DecodedCode;
  private readonly sources = new Map<number, number[]>();
  private effort: number;

  /** `jumps` has the function's direct jumps and branches, as pairs of instruction and target. */
  constructor(
    private readonly context: TableContext,
    private readonly parts: readonly InstructionRange[],
    jumps: readonly number[],
  ) {
    this.code = context.code;
    for (let i = 0; i < jumps.length; i += 2) append(this.sources, jumps[i + 1], jumps[i]);
    this.effort = EFFORT * parts.reduce((sum, { start, end }) => sum + end - start, 0);
  }

  /** The targets of those that stay in the function; none where they are not known. The others are tail calls. */
  resolve(indirectJumps: readonly number[]): Map<number, number[]> {
    const found = new Map<number, number[]>();
    // A nested switch is reached only through the table of the one around it.
    for (let before = -1; found.size > before; ) {
      before = found.size;
      for (const jump of indirectJumps.filter((jump) => !found.has(jump))) {
        const targets = [...new Set(this.tablesOf(jump).flatMap((table) => this.entriesOf(table)))];
        if (targets.length > 0) found.set(jump, targets);
        for (const target of targets) append(this.sources, target, jump);
      }
    }
    const open = indirectJumps.filter((jump) => !found.has(jump) && !this.followsEpilogue(jump));
    if (open.length === 0) return found;
    // A computed goto whose table is out of sight can reach any label whose address the function takes.
    const { listed, isComputed } = this.takenLabels();
    for (const jump of open) {
      if (isComputed || this.sumsBefore(jump).length > 0) found.set(jump, []);
      else if (listed.length > 0 || (this.startsWithFrame() && this.isFromTable(jump))) found.set(jump, listed);
    }
    return found;
  }

  private holds(instruction: number): boolean {
    return this.parts.some(({ start, end }) => instruction >= start && instruction < end);
  }

  /** The instructions whose value of `register` can reach `user`. */
  private definitions(register: string | null | undefined, user: number): number[] {
    const { code } = this;
    const found: number[] = [];
    const seen = new Set<number>();
    const pending = register ? [user] : [];
    for (let at = pending.pop(); at !== undefined && this.effort-- > 0; at = pending.pop()) {
      const runsIn = this.holds(at - 1) && !['jump', 'return', 'trap'].includes(code.flow(at - 1));
      for (const before of [...(this.sources.get(at) ?? []), ...(runsIn ? [at - 1] : [])]) {
        if (seen.has(before)) continue;
        seen.add(before);
        const writes = code.flow(before) === 'call' ? RESULTS : code.operands(before).writes;
        (writes.includes(register as string) ? found : pending).push(before);
      }
    }
    return found;
  }

  /** The constant addresses that `register` can hold at `user`. */
  private addresses(register: string | null | undefined, user: number, steps = MAX_STEPS): number[] {
    const { code } = this;
    return this.definitions(register, user).flatMap((at) => {
      const { mnemonic, operation } = code.opcode(at);
      const { reads, loads, immediate } = code.operands(at);
      if (loads || steps === 0) return [];
      if (!Number.isNaN(code.named(at))) return code.named(at);
      if (operation === 'move') return reads.length === 1 ? this.addresses(reads[0], at, steps - 1) : immediate || [];
      return mnemonic === 'add' && immediate >= 0
        ? this.addresses(reads[0], at, steps - 1).map((page) => page + immediate)
        : [];
    });
  }

  /** The instructions that add two registers to make the jump's target. */
  private sumsBefore(jump: number): number[] {
    const { code } = this;
    return this.definitions(code.operands(jump).reads[0], jump).filter((at) => {
      const { reads, address } = code.operands(at);
      return address
        ? code.opcode(at).operation === 'address' && address.base && address.index
        : code.opcode(at).operation === 'add' && reads.length === 2;
    });
  }

  /** The instructions that read the jump's target from memory. */
  private loadsOf(jump: number): number[] {
    const { code } = this;
    const { address, reads } = code.operands(jump);
    return address ? [jump] : this.definitions(reads[0], jump).filter((at) => code.operands(at).loads);
  }

  private isFromTable(jump: number): boolean {
    return this.loadsOf(jump).some((load) => this.code.operands(load).address?.index);
  }

  /** A function with a frame must give it up before a tail call. */
  private startsWithFrame(): boolean {
    const { code } = this;
    for (let at = this.parts[0].start; this.holds(at) && code.flow(at) === 'next'; at++) {
      const { writes, address } = code.operands(at);
      if (
        code.opcode(at).mnemonic.startsWith('push') ||
        writes.includes('sp') ||
        (address?.base === 'sp' && address.advance)
      )
        return true;
    }
    return false;
  }

  private tablesOf(jump: number): Table[] {
    const { code } = this;
    return [
      ...this.loadsOf(jump).flatMap((load) => this.pointerTables(load)),
      ...this.sumsBefore(jump).flatMap((sum) =>
        code.architecture === 'x86-64' ? this.x86Tables(sum) : this.aarch64Tables(sum),
      ),
    ];
  }

  /** Of whole addresses, as for a computed goto or in code that is not position-independent. */
  private pointerTables(load: number): Table[] {
    const { address } = this.code.operands(load);
    if (!address?.index) return [];
    const starts = address.base ? this.addresses(address.base, load) : [0];
    return starts.map((start) => ({ ...POINTERS, address: start + address.offset }));
  }

  /** Entries are distances from the table. */
  private x86Tables(sum: number): Table[] {
    const { address, reads } = this.code.operands(sum);
    return (address ? [address.base, address.index] : reads)
      .flatMap((register) => this.addresses(register, sum))
      .map((start) => ({
        address: start,
        entryBytes: 4,
        isSigned: true,
        origin: start,
        scale: 1,
        maxLength: Infinity,
      }));
  }

  /** As in `ldrb w1, [table, index]` and `add x0, origin, x1, lsl #2`. GCC's entries are signed. */
  private aarch64Tables(sum: number): Table[] {
    const { code } = this;
    const { reads, texts } = code.operands(sum);
    const [extension = '', shift = '#0'] = texts[3]?.split(' ') ?? [];
    const origins = this.addresses(reads[0], sum);
    return this.definitions(reads[1], sum).flatMap((load) => {
      const { address } = code.operands(load);
      if (!address?.index || origins.length === 0 || address.bytes < 1 || address.bytes > 4) return [];
      return this.addresses(address.base, load).map((start) => ({
        address: start,
        entryBytes: address.bytes,
        isSigned: extension.startsWith('s') || code.opcode(load).mnemonic.startsWith('ldrs'),
        origin: origins[0],
        scale: 2 ** Number(shift.slice(1)),
        maxLength: this.checkedLength(load, address.index as string),
      }));
    });
  }

  /** Nearly any byte is a possible entry, so a table of bytes needs the range check to tell its end. */
  private checkedLength(load: number, index: string): number {
    const { code } = this;
    let branch = load - 1;
    while (branch > load - NEARBY && this.holds(branch) && code.flow(branch) === 'next') branch--;
    if (!this.holds(branch) || code.opcode(branch).mnemonic !== 'b.hi') return Infinity;
    const checks = this.definitions('flags', branch).map((at) => code.operands(at));
    const isOfIndex = checks.length === 1 && checks[0].reads[0] === index;
    return (
      (isOfIndex && this.definitions(index, load).every((at) => at < branch) && checks[0].immediate + 1) || Infinity
    );
  }

  private entriesOf({ address, entryBytes, isSigned, origin, scale, maxLength }: Table): number[] {
    const { code, starts, dataFrom } = this.context;
    const data = dataFrom(address);
    const size = Math.min(
      data?.length ?? 0,
      (starts[countUpTo(starts, address)] ?? Infinity) - address,
      maxLength * entryBytes,
    );
    const targets: number[] = [];
    for (let at = 0; data && at + entryBytes <= size; at += entryBytes) {
      const entry =
        entryBytes === 8
          ? readWord(data, at)
          : isSigned
            ? data.readIntLE(at, entryBytes)
            : data.readUIntLE(at, entryBytes);
      const target = code.at(origin + entry * scale, this.parts[0].start);
      // LLVM points the cases that cannot occur at the function's end. A table of functions is no switch.
      if (this.holds(target) && target !== this.parts[0].start) targets.push(target);
      else if (!this.parts.some(({ end }) => end === target)) break;
    }
    return targets;
  }

  private followsEpilogue(jump: number): boolean {
    const { code } = this;
    for (let at = jump - 1; at > jump - NEARBY && this.holds(at) && code.flow(at) === 'next'; at--) {
      const { writes, address } = code.operands(at);
      if (/^(pop|leave)/.test(code.opcode(at).mnemonic) || (address?.base === 'sp' && address.advance)) return true;
      if (writes.includes('sp') && code.opcode(at).mnemonic.startsWith('add')) return true;
    }
    return false;
  }

  /** The labels in the tables that it uses, and whether it also works with a label's address itself. */
  private takenLabels(): { listed: number[]; isComputed: boolean } {
    const { code, used } = this.context;
    const addresses = new Set(instructionsOf(this.parts).flatMap((at) => (code.flow(at) === 'next' && used[at]) || []));
    const entry = this.parts[0].start;
    return {
      listed: [...new Set([...addresses].flatMap((address) => this.entriesOf({ ...POINTERS, address })))],
      isComputed: [...addresses].some(
        (address) => this.holds(code.at(address, entry)) && address !== code.address(entry),
      ),
    };
  }
}
