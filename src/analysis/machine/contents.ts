// What is left in a loop or a function: checks, divisions, allocations, calls and the like.
import type { ContentKind } from '../../model/contents.ts';
import { EMPTY_STRING, type StringId } from '../../model/ids.ts';
import type { OperationClass } from '../../model/instructions/opcode.ts';
import type { FrameId, MachineCall, MachineCode, MachineFunction, MachineLoop } from '../../model/machine-code.ts';
import { memoPerObject } from '../../model/memo.ts';
import { groupBy } from '../../model/multimap.ts';
import type { RuntimeJob } from '../../model/runtime-symbols.ts';
import { definitionOf, jobOf } from './callees.ts';
import { callsByInstruction, failingBlocks, failureAfter, isBoundsCheck } from './checks.ts';
import { functionPaths, isUnavoidable, iterationPaths, type Paths } from './paths.ts';
import { spillSlots } from './spills.ts';

export interface Content {
  kind: ContentKind;
  /** For a check, its branch. */
  instruction: number;
  frame: FrameId;
  /** For a check, the call to its handler, or its trap: that keeps the position where the branch has lost it. */
  handler: number | null;
  /** What is called, also by a failed check; EMPTY_STRING if nothing is, or if the call is indirect. */
  callee: StringId;
  /** Whether the instruction is a call that returns. */
  isCall: boolean;
  /** `always` is on each iteration, or each call. `cold` is where a container grows, or on the way to a panic. */
  when: 'always' | 'conditional' | 'cold';
}

const KIND_OF_OPERATION: Partial<Record<OperationClass, ContentKind>> = {
  divide: 'division',
  'square-root': 'division',
  atomic: 'atomic',
  gather: 'gather',
  scatter: 'gather',
};

const KIND_OF_JOB: Record<RuntimeJob, ContentKind | null> = {
  growth: 'allocation',
  allocation: 'allocation',
  deallocation: 'call',
  division: 'division',
  atomic: 'atomic',
  library: 'library-call',
  bookkeeping: null,
};

/** Without what is in nested loops. */
export function loopContents(code: MachineCode, loop: MachineLoop): Content[] {
  const { blocks } = loop.function.file;
  return contentsOf(
    code,
    loop.function,
    loop.ownBlocks.flatMap((range) => blocks.within(range)),
    iterationPaths(loop),
    true,
  );
}

/** With what is in its loops, but without spills: outside a loop, they tell nothing. */
export const functionContents = (code: MachineCode, machine: MachineFunction): Content[] =>
  contentsOf(code, machine, machine.file.blocks.within(machine), functionPaths(machine), false);

function contentsOf(
  code: MachineCode,
  machine: MachineFunction,
  own: number[],
  paths: Paths,
  hasSpills: boolean,
): Content[] {
  const { blocks, instructions, frames } = machine.file;
  const [calls, failing, reached] = [callsByInstruction(machine), failingBlocks(machine), new Set(paths.order)];
  const contents: Content[] = [];
  for (const block of own) {
    const isCold = failing.has(block) || !reached.has(block);
    const when = isCold ? 'cold' : paths.unavoidable.has(block) ? 'always' : 'conditional';
    const add = (kind: ContentKind, instruction: number, fields?: Partial<Content>): void => {
      const frame = frames[instruction];
      contents.push({ kind, instruction, frame, handler: null, callee: EMPTY_STRING, isCall: false, when, ...fields });
    };
    for (let at = blocks.start(block); at < blocks.end(block); at++) {
      const call = instructions.flow(at) === 'next' ? undefined : calls.get(at);
      const kind = KIND_OF_OPERATION[instructions.opcode(at).operation];
      if (kind) add(kind, at);
      else if (call?.returns) {
        for (const [callKind, atMost] of kindsOfCall(code, machine, call))
          add(callKind, at, { callee: call.target, isCall: true, when: rarer(when, atMost) });
      } else if (hasSpills && isSpill(machine, at)) add('spill', at);
    }
    const isEntry = blocks.start(block) === machine.start;
    const failure = reached.has(block) && (failureAfter(machine, block) ?? (isEntry && failing.get(block)));
    if (failure) {
      const branch = blocks.end(block) - 1;
      const kind = isBoundsCheck(code.frames, machine, branch, failure) ? 'bounds-check' : 'panic';
      add(kind, branch, { handler: failure.instruction, callee: failure.callee, ...(isEntry && { when: 'always' }) });
    }
  }
  joinErrnoCalls(machine, contents, paths);
  // One operation can have a version on each path, as a 64-bit division has where the operands fit in 32 bits.
  const conditional = contents.filter(
    ({ when, kind }) => when === 'conditional' && kind !== 'spill' && kind !== 'allocation',
  );
  for (const versions of groupBy(conditional, ({ kind, frame, callee }) => `${kind} ${frame} ${callee}`).values()) {
    if (
      versions.length > 1 &&
      isUnavoidable(blocks, paths, new Set(versions.map(({ instruction }) => blocks.at(instruction))))
    )
      for (const content of versions) content.when = 'always';
  }
  return contents;
}

/** C's `sqrt` is an instruction, with a branch beside it to the library for operands that must set `errno`. */
function joinErrnoCalls({ file }: MachineFunction, contents: Content[], { order, unavoidable }: Paths): void {
  const { blocks, instructions } = file;
  const roots = contents.filter(({ instruction }) => instructions.opcode(instruction).operation === 'square-root');
  if (roots.length === 0) return;
  const predecessors = blocks.predecessorsAmong(order);
  for (const call of contents.filter(({ kind, isCall }) => kind === 'division' && isCall)) {
    const [test] = predecessors.get(blocks.at(call.instruction)) ?? [];
    if (test === undefined || !file.nameOf(call.callee).startsWith('sqrt')) continue;
    const beside = [test, ...blocks.successors(test)];
    const root = roots.findLast(({ instruction }) => beside.includes(blocks.at(instruction)));
    if (!root) continue;
    // The instruction often has no column of its own.
    Object.assign(root, { frame: call.frame, when: unavoidable.has(test) ? 'always' : root.when });
    Object.assign(call, { kind: 'library-call', when: 'cold' });
  }
}

const isSpill = (machine: MachineFunction, instruction: number): boolean =>
  /[sb]p\b|x29/.test(machine.file.instructions.text(instruction)) && spillSlots(machine).has(instruction);

const FREQUENCIES: Content['when'][] = ['always', 'conditional', 'cold'];
const rarer = (a: Content['when'], b: Content['when']): Content['when'] =>
  FREQUENCIES.indexOf(a) > FREQUENCIES.indexOf(b) ? a : b;

/** Each kind with how often it happens at most, when the call is made. A call to a function that allocates is both. */
function kindsOfCall(
  code: MachineCode,
  caller: MachineFunction,
  { target }: MachineCall,
): [ContentKind, Content['when']][] {
  if (target === EMPTY_STRING) return [['indirect-call', 'always']];
  const job = jobOf(caller.file, target);
  if (job) {
    const kind = KIND_OF_JOB[job];
    return kind ? [[kind, job === 'growth' ? 'cold' : 'always']] : [];
  }
  const callee = definitionOf(code, caller.file, target);
  const allocation = callee && allocationIn(callee);
  return allocation
    ? [
        ['call', 'always'],
        ['allocation', allocation],
      ]
    : [['call', 'always']];
}

/** How often a function's own code calls an allocator, other than to fail; null if it never does. */
const allocationIn = memoPerObject((machine: MachineFunction): Content['when'] | null => {
  const { file } = machine;
  const found = machine.calls.flatMap(({ target, instruction }): Content['when'][] => {
    const job = jobOf(file, target);
    if (job !== 'allocation' && job !== 'growth') return [];
    const [block, { order, unavoidable }] = [file.blocks.at(instruction), functionPaths(machine)];
    if (failingBlocks(machine).has(block) || !order.includes(block)) return [];
    return [job === 'growth' ? 'cold' : unavoidable.has(block) ? 'always' : 'conditional'];
  });
  return FREQUENCIES.find((when) => found.includes(when)) ?? null;
});
