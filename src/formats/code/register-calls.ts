import { EMPTY_STRING, type StringId } from '../../model/ids.ts';
import type { MachineFunction } from '../../model/machine-code.ts';

/** What a call leaves as it was, on x86-64 and on AArch64. */
const CALLEE_SAVED = /^(b|bp|r1[2-5]|x(19|2\d))$/;
/** How many instructions the search for one function's callees may look at, for each that the function has. */
const EFFORT = 50;

/**
 * rustc loads the address of a function that it calls often into a register, and calls through that. Such a call gets
 * its callee if every path to it has loaded the same symbol.
 */
export function resolveRegisterCalls(code: MachineFunction, loadedSymbols: ReadonlyMap<number, StringId>): void {
  const open = code.addressed.length > 0 ? code.calls.filter(({ target }) => target === EMPTY_STRING) : [];
  if (open.length === 0) return;
  const { instructions, blocks } = code.file;
  const predecessors = blocks.predecessorsAmong(blocks.within(code));
  const resolved = new Map<number, StringId>();
  let effort = EFFORT * (code.end - code.start);

  function symbolIn(called: string, call: number): StringId {
    let found = EMPTY_STRING;
    const seen = new Set<string>();
    const searches = [{ register: called, block: blocks.at(call), from: call }];
    for (let search = searches.pop(); search; search = searches.pop()) {
      let { register } = search;
      let symbol: StringId | undefined;
      for (let at = search.from - 1; at >= blocks.start(search.block) && !symbol; at--) {
        if (effort-- < 0) return EMPTY_STRING;
        if (instructions.flow(at) === 'call') {
          if (!CALLEE_SAVED.test(register)) return EMPTY_STRING;
          if (resolved.has(at) && instructions.operands(at).reads[0] === register) symbol = resolved.get(at);
          continue;
        }
        const { writes, reads, address } = instructions.operands(at);
        if (!writes.includes(register)) continue;
        symbol = loadedSymbols.get(at);
        if (symbol) break;
        if (instructions.opcode(at).operation !== 'move' || address || reads.length !== 1) return EMPTY_STRING;
        register = reads[0];
      }
      if (symbol && found && symbol !== found) return EMPTY_STRING;
      if (symbol) found = symbol;
      else if (blocks.start(search.block) === code.start) return EMPTY_STRING;
      else {
        for (const block of predecessors.get(search.block) ?? []) {
          if (!seen.has(`${register} ${block}`)) searches.push({ register, block, from: blocks.end(block) });
          seen.add(`${register} ${block}`);
        }
      }
    }
    return found;
  }

  for (const call of open) {
    const { reads, address } = instructions.operands(call.instruction);
    if (address || reads.length === 0) continue;
    call.target = symbolIn(reads[0], call.instruction);
    if (call.target) resolved.set(call.instruction, call.target);
  }
}
