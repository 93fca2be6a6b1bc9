// Reads what clang, rustc and GCC write with -S or --emit=asm: x86-64 in both syntaxes and AArch64, ELF and Mach-O.

import { asIds, EMPTY_STRING, type StringId } from '../../model/ids.ts';
import type { AssemblyFile, MachineCall, MachineFunction } from '../../model/machine-code.ts';
import type { Unit } from '../../model/manifest.ts';
import { memo } from '../../model/memo.ts';
import { append } from '../../model/multimap.ts';
import type { ImageTarget } from '../dwarf/frames.ts';
import { annotatedBlocks, tracedBlocks } from './control-flow.ts';
import { dialectOf, isRegister } from './instruction-set.ts';
import type { Label } from './labels.ts';
import type { JumpTable, ListedFunction, Listing } from './listing.ts';
import { describeLoops } from './loops.ts';
import { Positions } from './positions.ts';
import { scan } from './scanner.ts';
import { unquoted } from './tokens.ts';

const DIALECT_SAMPLE = 200;
const THROUGH_GOT = /[\s*[]("[^"]*"|[\w.$]+)@GOTPCREL/;

export function readAssembly(bytes: Buffer, path: string, unit: Unit | null, target: ImageTarget): AssemblyFile {
  const listing = scan(bytes.subarray(bytes[0] === 0xef ? 3 : 0));
  const { labels, isMachO } = listing;
  const symbolNamed = memo((token: string): StringId => {
    const name = token.startsWith('"')
      ? Buffer.from(unquoted(Buffer.from(token).toString('latin1')), 'latin1').toString()
      : token;
    return target.pools.strings.intern(name.replace(isMachO ? /^l?_/ : /^\.L|\$local$|\.localalias$/g, ''));
  });
  const symbolOf = (label: Label): StringId => symbolNamed(labels.name(label));
  const sample = Array.from({ length: Math.min(DIALECT_SAMPLE, listing.offsets.length) }, (_, i) => listing.line(i));
  const file: AssemblyFile = {
    path,
    unit,
    dialect: dialectOf(sample.map((line) => line.replace(/\s(#+ |\/\/|;).*/, '')).join('\n')),
    isMachO,
    functions: [],
    aliases: new Map(listing.aliases.map(([alias, label]) => [symbolOf(alias), symbolOf(label)])),
    markers: [],
    frames: asIds(new Int32Array(0)),
    offsets: listing.offsets.values
      .slice(0, listing.offsets.length)
      .map((at) => at + bytes.length - listing.bytes.length),
  };

  const symbolInGot = (instruction: number): StringId =>
    symbolNamed(THROUGH_GOT.exec(listing.line(instruction))?.[1] ?? '');
  const tables = tablesByFunction(listing);
  file.functions = listing.functions.map((listed) => {
    const { start, end } = listed;
    const calls = callsIn(listing, listed, symbolOf, symbolInGot);
    const addressed = [...new Set(listed.gotReads.map(symbolInGot))];
    const code: MachineFunction = { symbol: symbolOf(listed.label), file, start, end, calls, addressed, loops: [] };
    const isAnnotated = listed.blocks.length > 0;
    const blocks = isAnnotated
      ? annotatedBlocks(listing, listed)
      : tracedBlocks(listing, listed, tables.get(listed) ?? []);
    code.loops = describeLoops(listing, listed, code, blocks);
    return code;
  });

  const positions = new Positions(listing, target);
  file.frames = positions.frames(file.functions);
  file.markers = listing.markers.map(({ position, function: index, ...marker }) => {
    const code = file.functions[index] ?? null;
    return { ...marker, function: code, frame: positions.frame(position, code?.symbol ?? EMPTY_STRING) };
  });
  return file;
}

/** A jump to a name outside the function is a tail call. An indirect jump could be a switch, so it is left out. */
function callsIn(
  { labels }: Listing,
  code: ListedFunction,
  symbolOf: (label: Label) => StringId,
  symbolInGot: (instruction: number) => StringId,
): MachineCall[] {
  const calls: MachineCall[] = [];
  for (const { instruction, flow, label } of code.transfers) {
    const isTail = flow !== 'call';
    const place = label && label !== code.label ? labels.instruction(label) : -1;
    if (flow === 'stop' || (isTail && place >= code.start && place < code.end)) continue;
    const name = label ? labels.name(label) : '';
    if (isTail && /^(\d|\.?L(BB|tmp)?\d)/.test(name)) continue;
    const target =
      label === null ? symbolInGot(instruction) : place < 0 && isRegister(name) ? EMPTY_STRING : symbolOf(label);
    if (!isTail || target !== EMPTY_STRING) calls.push({ target, instruction, isTail });
  }
  return calls;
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
