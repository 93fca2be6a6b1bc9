import type { StringId } from '../../model/ids.ts';
import { instructionsOf } from '../../model/machine-code.ts';
import { append } from '../../model/multimap.ts';
import type { Label } from './labels.ts';
import type { JumpTable, ListedFunction, Listing, Transfer } from './listing.ts';

const THROUGH_GOT = /[\s*[]("[^"]*"|[\w.$]+)@GOTPCREL/;
const INTEL_REGISTER = /^(r[abcd]x|r[sd]i|r[sb]p|r\d\d?)$/;
const AARCH64_INDIRECT = /^bl?r/;
/** The first of two registers in an address. */
const TABLE_BASE = /[([]%?([rx]\w+)(?:,| \+) ?(?:%|[wxr]|\d\*)/;
/** How many instructions before an indirect jump its table may be named. */
const TABLE_REACH = 8;

/** Tells the builder where each jump and call leads. Returns the labels of the instructions that are jumped to. */
export function linkTransfers(listing: Listing, symbolNamed: (token: string) => StringId): Map<number, string> {
  const { labels, code: builder, dialect } = listing;
  const jumpLabels = new Map<number, string>();
  const symbolInGot = (instruction: number): StringId =>
    symbolNamed(THROUGH_GOT.exec(listing.line(instruction))?.[1] ?? '');
  for (const instruction of listing.gotReads) builder.setLoadedSymbol(instruction, symbolInGot(instruction));

  function namesRegister({ instruction }: Transfer, label: Label): boolean {
    if (dialect === 'aarch64') return AARCH64_INDIRECT.test(listing.line(instruction));
    return dialect === 'x86-intel' && INTEL_REGISTER.test(labels.name(label));
  }

  function placeOf(label: Label, from: number): number {
    const place = labels.instruction(label);
    const found = place >= 0 ? place : listing.numberedLabel(labels.name(label), from);
    if (!jumpLabels.has(found)) jumpLabels.set(found, labels.name(label));
    return found;
  }

  const tables = tablesByFunction(listing);
  for (const code of listing.functions) {
    const indirectJumps: number[] = [];
    for (const transfer of code.transfers) {
      const { instruction, flow, label } = transfer;
      if (label === null || namesRegister(transfer, label)) {
        const callee = symbolInGot(instruction);
        if (callee) builder.setCallee(instruction, callee);
        else if (flow === 'jump') indirectJumps.push(instruction);
        continue;
      }
      // A jump to the function's own name is a tail call. One to a local label past its end is never taken.
      const place = flow === 'call' || label === code.label ? -1 : placeOf(label, instruction);
      const isLocal =
        place >= 0 &&
        (place < code.end && place >= code.start ? true : /^(\d|\.?L(BB|tmp)?\d)/.test(labels.name(label)));
      if (isLocal) builder.setTargets(instruction, [place]);
      else builder.setCallee(instruction, symbolNamed(labels.name(label)));
    }
    for (const [jump, targets] of switchTargets(listing, code, indirectJumps, tables.get(code) ?? []))
      builder.setTargets(
        jump,
        targets.map((label) => placeOf(label, jump)).filter((place) => place >= 0),
      );
  }
  return jumpLabels;
}

/** GCC puts a table right after its jump, and LLVM names it shortly before. Any other jump may use any other table. */
function switchTargets(
  listing: Listing,
  code: ListedFunction,
  jumps: number[],
  tables: JumpTable[],
): [number, Label[]][] {
  if (tables.length === 0) return [];
  const byPosition = new Map(tables.map((table) => [table.position, table]));
  const byName = new Map(tables.map((table) => [listing.labels.name(table.label), table]));
  const namedAt = (instruction: number): JumpTable | undefined =>
    byName.get(/\.?L(JTI\d+_)?\d+/.exec(listing.line(instruction))?.[0] ?? '');

  /** In a loop, the table's address is put in a register beforehand. The latest such load into that register counts. */
  function hoistedTable(jump: number): JumpTable | undefined {
    let base: string | undefined;
    for (let at = jump; !base && at >= Math.max(code.start, jump - TABLE_REACH); at--)
      base = TABLE_BASE.exec(listing.line(at))?.[1];
    const setsBase = new RegExp(`^\\w+\\s+${base},|, %${base}\\s*$`);
    loads ??= instructionsOf([code]).filter(namedAt);
    const candidates = loads.filter((at) => setsBase.test(listing.line(at)));
    const load = candidates.findLast((at) => at < jump) ?? candidates[0];
    return load === undefined ? undefined : namedAt(load);
  }

  let loads: number[] | undefined;
  const own = jumps.map((jump) => {
    let table = jump + 1 < code.end ? byPosition.get(jump + 1) : undefined;
    for (let at = jump; !table && at >= Math.max(code.start, jump - TABLE_REACH); at--) table = namedAt(at);
    return table ?? hoistedTable(jump);
  });
  const claimed = new Set(own);
  const unclaimed = tables.filter((table) => !claimed.has(table)).flatMap(({ targets }) => targets);
  return jumps
    .map((jump, i): [number, Label[]] => [jump, own[i]?.targets ?? unclaimed])
    .filter(([, targets]) => targets.length > 0);
}

function tablesByFunction({ tables, functions, labels, offsets }: Listing): Map<ListedFunction, JumpTable[]> {
  const owners = new Int32Array(offsets.length);
  functions.forEach(({ start, end }, i) => void owners.fill(i, start, end));
  const byFunction = new Map<ListedFunction, JumpTable[]>();
  for (const table of tables) {
    const owner = functions[owners[labels.instruction(table.targets[0])]];
    if (owner) append(byFunction, owner, table);
  }
  return byFunction;
}
