import type { RemarkSet } from '../model/build.ts';
import { type LocationId, NO_LOCATION } from '../model/ids.ts';
import { type FrameTable, type MachineFunction, NO_FRAME } from '../model/machine-code.ts';
import { isLegacyRust } from './symbols/symbol-path.ts';

/** A machine function's readable name. A legacy Rust symbol has no type arguments, so those come from DWARF. */
export function functionName({ remarks, demangle }: RemarkSet, code: MachineFunction): string {
  const symbol = remarks.pools.text(code.symbol);
  const name = demangle(symbol);
  const own = isLegacyRust(symbol) && !name.endsWith('>') ? (code.file.binary?.sourceNameOf(code) ?? '') : '';
  return own.includes('<') ? `${name}::${own.slice(own.indexOf('<'))}` : name;
}

/** Where a function is declared, or else where its first instruction is. */
export function homeOf(frames: FrameTable, { file, start, end }: MachineFunction): LocationId {
  let first = start;
  while (first < end && file.frames[first] === NO_FRAME) first++;
  const outermost = first < end ? frames.chain(file.frames[first]).at(-1) : undefined;
  return outermost ? frames.declaration(outermost) || frames.location(outermost) : NO_LOCATION;
}
