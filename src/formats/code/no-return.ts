// Machine code does not say which calls never return. The code after one would seem to follow from it, and make up loops.
import type { StringId } from '../../model/ids.ts';
import { type CodeImage, isUnread, type MachineCall, type MachineFunction } from '../../model/machine-code.ts';
import { append } from '../../model/multimap.ts';
import { neverReturns } from '../../model/runtime-symbols.ts';
import type { Links } from './control-flow.ts';

/** Clears `returns` on the calls that never do, and adds them to the dead ends. */
export function markEndlessCalls(image: CodeImage, links: Links): void {
  const callsTo = new Map<StringId, { call: MachineCall; caller: MachineFunction }[]>();
  const definitions = new Map<StringId, MachineFunction[]>();
  for (const caller of image.functions) {
    append(definitions, caller.symbol, caller);
    for (const call of caller.calls) if (call.target) append(callsTo, call.target, { call, caller });
  }

  const pending = new Set(image.functions.filter(({ symbol }) => callsTo.has(symbol)));
  const endless = new Set<StringId>();
  function markCall(call: MachineCall): void {
    call.returns = false;
    if (!call.isTail) links.deadEnds.add(call.instruction);
  }
  function mark(symbol: StringId): void {
    endless.add(symbol);
    for (const { call, caller } of callsTo.get(symbol) ?? []) {
      markCall(call);
      if (callsTo.has(caller.symbol)) pending.add(caller);
    }
  }

  const jumpedTo = new Uint8Array(image.instructions.length + 1);
  for (const list of links.targets.values()) for (const target of list) jumpedTo[target] = 1;
  /** What comes after a call, past any padding: nothing, a block that a jump reaches, or code that only it leads to. */
  function sequelOf({ instruction }: MachineCall, { end }: MachineFunction): 'nothing' | 'block' | 'code' {
    for (let at = instruction + 1; at < end && !links.deadEnds.has(at - 1); at++) {
      if (jumpedTo[at]) return 'block';
      const { operation, mnemonic } = image.instructions.opcode(at);
      if (operation !== 'nop' && mnemonic !== 'int3') return 'code';
    }
    return 'nothing';
  }

  const external: StringId[] = [];
  for (const [symbol, sites] of callsTo) {
    if (neverReturns(image.nameOf(symbol))) external.push(symbol);
    else if (!definitions.has(symbol)) {
      // A function from elsewhere, such as `die`, shows itself by ending a caller, and by having no code after any call.
      const sequels = sites.map(({ call, caller }) => (call.isTail ? 'code' : sequelOf(call, caller)));
      if (sequels.includes('nothing') && !sequels.includes('code')) external.push(symbol);
    }
  }
  for (const symbol of external) mark(symbol);
  for (const code of pending) {
    pending.delete(code);
    if (endless.has(code.symbol)) continue;
    if (!definitions.get(code.symbol)?.some((definition) => canReturn(definition, links))) mark(code.symbol);
  }
  for (const code of image.functions) {
    const last = code.calls.at(-1);
    if (last && !last.isTail && sequelOf(last, code) === 'nothing') markCall(last);
  }
}

/** Any return counts, also one that seems out of reach: an exception handler may lead to it. */
function canReturn(code: MachineFunction, { deadEnds }: Links): boolean {
  const { start, end, calls } = code;
  const { instructions } = code.file;
  if (isUnread(code) || calls.some(({ isTail, returns }) => isTail && returns)) return true;
  for (let at = end - 1; at >= start; at--) if (instructions.flow(at) === 'return') return true;
  // Hand-written code can run on into the next function.
  let last = end - 1;
  while (last > start && instructions.opcode(last).operation === 'nop') last--;
  return instructions.flow(last) === 'next' && !deadEnds.has(last);
}
