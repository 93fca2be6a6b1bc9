import { type Columns, Rows } from '../../model/columns.ts';
import { IntList } from '../../model/int-list.ts';
import type { InstructionRange } from '../../model/machine-code.ts';
import { memo } from '../../model/memo.ts';
import { countUpTo } from '../../model/sorted.ts';
import type { StringTable } from '../../model/string-table.ts';
import type { Lines } from '../dwarf/lines.ts';
import type { Scopes } from '../dwarf/scopes.ts';
import type { DecodedCode } from './decoded-code.ts';
import { type Disassembly, REFERENCE } from './disassembly.ts';
import { type Part, type PlacedFunction, placeFunctions } from './functions.ts';
import { JumpTables, type TableContext } from './jump-tables.ts';
import type { ObjectFile, ObjectSymbol } from './object-file.ts';
import { Names, type Reference, usedAddresses } from './references.ts';

type Tables = Disassembly['tables'];

/** What DWARF says of the code. Its names and paths are in `strings`. */
export interface DebugFacts {
  strings: StringTable;
  scopes: Scopes;
  lines: Lines;
}

/** The functions that a binary's symbols or its DWARF tell of. `base` is where the addresses of `facts` count from. */
export function functionsOf(
  files: readonly ObjectFile[],
  base: number,
  { strings, scopes }: DebugFacts,
): PlacedFunction[] {
  const described = scopes.functions().map(({ start, end, name }): ObjectSymbol => {
    return { name: strings.text(name), address: base + start, size: end - start, kind: 'function', file: 0 };
  });
  return placeFunctions(
    files.flatMap((file) => file.code),
    files.flatMap((file) => file.symbols),
    described.filter(({ name }) => name !== ''),
  );
}

/** Joins a binary's instructions with its symbols, its data and its DWARF. `files` are in order of address. */
export function tabulate(
  files: readonly ObjectFile[],
  code: DecodedCode,
  placed: readonly PlacedFunction[],
  { strings, scopes, lines }: DebugFacts,
): Tables {
  const ranges = placed.map(({ parts }) => parts.map((part) => instructionsOf(code, part)));

  const [order, sizes] = [new Int32Array(code.length), new Int32Array(code.length)];
  let count = 0;
  const [functions, aliases] = [new Rows(['name', 'end']), new Rows(['name', 'function'])];
  placed.forEach(({ names, parts }, i) => {
    ranges[i].forEach(({ start, end }, part) => {
      for (let at = start; at < end; at++) {
        order[count] = at;
        sizes[count++] =
          (at + 1 < code.length ? Math.min(code.address(at + 1), parts[part].end) : parts[part].end) - code.address(at);
      }
    });
    functions.add(strings.intern(names[0]), count);
    for (const alias of names.slice(1)) aliases.add(strings.intern(alias), i);
  });

  const { address, text, operand } = code.columns;
  const distance = operand.map((named, at) => (Number.isNaN(code.named(at)) ? 0 : named - address[at]));
  const byAddress = { address, text, operand: distance, scope: scopes.at(address), ...lines.at(address) };
  const sources = order.subarray(0, count);
  const instructions = { ...gathered(byAddress, sources), size: sizes.subarray(0, count) };
  return {
    ...scopes.tables(),
    instructions,
    functions: functions.columns(),
    aliases: aliases.columns(),
    ...links(files, code, placed, ranges, sources, strings),
  };
}

function instructionsOf(code: DecodedCode, { start, end, isPadded }: Part): InstructionRange {
  const range = { start: code.from(start), end: code.from(end) };
  const isPadding = (at: number): boolean =>
    code.opcode(at).operation === 'nop' || /^(int3|udf)$/.test(code.opcode(at).mnemonic);
  while (isPadded && range.end > range.start + 1 && isPadding(range.end - 1)) range.end--;
  return range;
}

function gathered<Name extends string>(columns: Columns<Name>, rows: Int32Array): Columns<Name> {
  const gather = (column: Int32Array): Int32Array => {
    const result = new Int32Array(rows.length);
    for (let i = 0; i < rows.length; i++) result[i] = column[rows[i]];
    return result;
  };
  return Object.fromEntries(
    Object.entries<Int32Array>(columns).map(([name, column]) => [name, gather(column)]),
  ) as Columns<Name>;
}

/** Where each instruction leads, and what it names. `order` lists the instructions as the tables number them. */
function links(
  files: readonly ObjectFile[],
  code: DecodedCode,
  placed: readonly PlacedFunction[],
  ranges: readonly InstructionRange[][],
  order: Int32Array,
  strings: StringTable,
): Pick<Tables, 'jumps' | 'switches' | 'references'> {
  const numberOf = new Int32Array(code.length);
  for (let i = 0; i < order.length; i++) numberOf[order[i]] = i;
  const [{ isLinked }] = files;
  const used = usedAddresses(code, files);
  const names = new Names(code, used, placed, files);
  const ends = files.map(({ end }) => end);
  const context: TableContext = {
    code,
    used,
    starts: used.filter((address, at) => address >= 0 && !code.isTransfer(at)).sort(),
    dataFrom: (address) => files[isLinked ? 0 : countUpTo(ends, address)]?.dataFrom(address) ?? null,
  };
  const nameOf = memo(({ name }: Reference) => strings.intern(name));
  const [jumps, references] = [new Rows(['instruction', 'distance']), new Rows(['instruction', 'name', 'kind'])];
  const switches = new IntList();
  const addJump = (from: number, to: number): number => jumps.add(numberOf[from], numberOf[to] - numberOf[from]);

  for (const parts of ranges) {
    const direct: number[] = [];
    const indirect: number[] = [];
    for (const { start, end } of parts) {
      for (let at = start; at < end; at++) {
        const flow = code.flow(at);
        const address = used[at];
        const isJump = flow === 'jump' || flow === 'branch';
        const isTransfer = code.isTransfer(at);
        const target = isJump && isTransfer ? code.at(address, at) : -1;
        if (target >= 0 && parts.some((part) => target >= part.start && target < part.end)) {
          direct.push(at, target);
          addJump(at, target);
          continue;
        }
        const reference = names.usedBy(code, at, address);
        if (reference) references.add(numberOf[at], nameOf(reference), reference.kind);
        if (flow === 'jump' && !isTransfer && reference?.kind !== REFERENCE.slot) indirect.push(at);
      }
    }
    if (indirect.length === 0) continue;
    for (const [jump, targets] of new JumpTables(context, parts, direct).resolve(indirect)) {
      if (targets.length === 0) switches.push(numberOf[jump]);
      for (const target of targets) addJump(jump, target);
    }
  }
  return {
    jumps: jumps.columns(),
    switches: { instruction: switches.values.subarray(0, switches.length) },
    references: references.columns(),
  };
}
