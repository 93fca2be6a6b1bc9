import { EMPTY_STRING, type LocationId, type StringId } from '../../model/ids.ts';
import {
  type FrameId,
  holds,
  instructionsOf,
  type MachineCode,
  type MachineFunction,
  type MachineLoop,
  NO_FRAME,
} from '../../model/machine-code.ts';
import { append } from '../../model/multimap.ts';
import type { SourceLoop } from '../../model/source-index.ts';
import { blockOperationOf, mayBeBlockOperation } from '../machine/block-operations.ts';
import { type LoopWork, rangeWork } from '../machine/loop-work.ts';
import type { LoopEvent } from '../remarks/loop-event.ts';
import type { Evidence } from './evidence.ts';
import type { LoopEvents } from './loop-events.ts';
import type { Scope, Scopes } from './scopes.ts';
import type { LoopCopy, LoopFate, LoopSite } from './site.ts';

const LOOP_IDIOM = /^(mem(set|cpy|move|chr)|bzero|(str|wcs)len)$/;

/** The instructions that are left of a source loop which has no machine loop. */
interface Remains {
  /** A frame in the loop's own function. */
  frame: FrameId;
  byFunction: Map<MachineFunction, number[]>;
}

/** Sites for the user's loop statements that have instructions but no machine loop: unrolled, or replaced. */
export function vanishedLoops(
  evidence: Evidence,
  scopes: Scopes,
  events: LoopEvents,
  code: MachineCode,
  others: readonly LoopSite[],
): LoopSite[] {
  const surviving = new Set(others.map(({ source }) => source));
  const taken = new Set(others.flatMap(({ copies }) => copies.map(({ event }) => event)));
  return Array.from(remainsOf(scopes, code, surviving), ([source, { frame, byFunction }]): LoopSite => {
    const copies = Array.from(byFunction, ([machine, instructions]) =>
      vanishedCopy(
        evidence,
        scopes,
        events.about(source).filter((event) => !taken.has(event)),
        source,
        machine,
        instructions,
      ),
    );
    const location = evidence.syntax.keywordOf(source, scopes.locationOf(frame));
    const holder = copies[0].function;
    return {
      kind: 'loop',
      location,
      function: holder,
      frame,
      isUser: true,
      basis: 'machine-code',
      source,
      within: EMPTY_STRING,
      parent: null,
      copies,
    };
  });
}

function remainsOf(
  scopes: Scopes,
  code: MachineCode,
  surviving: ReadonlySet<SourceLoop | null>,
): Map<SourceLoop, Remains> {
  const found = new Map<SourceLoop, Remains>();
  for (const { functions, frames } of code.files) {
    for (const machine of functions) {
      for (let instruction = machine.start; instruction < machine.end; instruction++) {
        const frame = scopes.userFrame(frames[instruction]);
        if (frame === NO_FRAME) continue;
        for (let scope = scopes.of(frame).loopScope; scope; scope = scope.parent?.loopScope ?? null) {
          const loop = scope.loop as SourceLoop;
          if (surviving.has(loop)) continue;
          if (!found.has(loop)) found.set(loop, { frame: scopes.frameIn(scope, frame), byFunction: new Map() });
          append((found.get(loop) as Remains).byFunction, machine, instruction);
        }
      }
    }
  }
  return found;
}

function vanishedCopy(
  evidence: Evidence,
  scopes: Scopes,
  all: readonly LoopEvent[],
  source: SourceLoop,
  machine: MachineFunction,
  instructions: number[],
): LoopCopy {
  const { symbol, file } = machine;
  const own = all.filter((event) => evidence.functions.isSame(event.function, symbol));
  const eventWith = (fate: LoopEvent['fate']): LoopEvent | null =>
    own.find((event) => event.fate === fate) ?? all.find((event) => event.fate === fate) ?? null;
  const copy = (
    fate: LoopFate,
    event: LoopEvent | null,
    work: LoopWork | null = null,
    replacement = EMPTY_STRING,
  ): LoopCopy => ({
    function: symbol,
    fate,
    loops: [],
    work,
    event,
    replacement,
  });
  const locationIn = (instruction: number): LocationId => {
    const frame = file.frames[instruction];
    let scope: Scope | null = scopes.of(frame).loopScope;
    while (scope && scope.loop !== source) scope = scope.parent?.loopScope ?? null;
    return scopes.locationOf(scope ? scopes.frameIn(scope, frame) : NO_FRAME);
  };

  const vectorized = eventWith('vectorized');
  if (vectorized) {
    const work = file.dialect === 'other' ? null : rangeWork(file, instructions);
    if (work?.inLanes ?? true) return copy('vectorized', vectorized, work);
  }
  const unrolled = eventWith('unrolled') ?? all.find(({ unrolledBy }) => unrolledBy !== null) ?? null;
  const replaced = eventWith('replaced');
  const inside = new Set(instructions);
  const replacement =
    (replaced || !unrolled ? libraryCallAmong(evidence, machine, inside, source) : EMPTY_STRING) ||
    (unrolled ? EMPTY_STRING : blockOperationAmong(evidence, machine, instructions, source));
  // A macro in the body can hide a `memset`. The loop's other calls, or its cycle, are then still there.
  const isStillThere = (): boolean =>
    machine.calls.some(
      ({ instruction, target, returns }) => returns && inside.has(instruction) && target !== replacement,
    ) || stillCycles(scopes, machine, inside, true);
  if (replacement !== EMPTY_STRING && (replaced || !isStillThere()))
    return copy('replaced', replaced, null, replacement);
  if (unrolled || replaced) return copy(unrolled ? 'unrolled' : 'replaced', unrolled ?? replaced);

  // Only a counted loop is likely to have been unrolled unseen. Others lose their shape to the jumps of a state machine.
  const isCounted = source.kind === 'for' || source.kind === 'range-for';
  const isShared = machine.loops.some(
    ({ latches, ownBlocks }) => latches.length > 1 && instructions.some((at) => holds(ownBlocks, at)),
  );
  // Once its own test is gone, a way round through the step of the loop around it is that loop's.
  const mayShareStep =
    !isCounted ||
    instructions.some(
      (at) => file.instructions.flow(at) === 'branch' && evidence.syntax.holds(source.header, locationIn(at)),
    );
  if ((!isCounted && isShared) || stillCycles(scopes, machine, inside, mayShareStep))
    return copy(holdsMachineLoop(machine, inside) ? 'outer' : 'scalar', eventWith('scalar'));
  const hasBody = instructions.some((at) => evidence.syntax.holds(source.body, locationIn(at)));
  return copy(hasBody ? 'unrolled' : 'replaced', null);
}

/**
 * Whether a source loop's instructions still form a cycle, though no machine loop is theirs alone. Nested loops that start
 * at one instruction share a machine loop, and so do the loops of a state machine once its jumps are threaded.
 */
function stillCycles(
  scopes: Scopes,
  { file, loops }: MachineFunction,
  inside: ReadonlySet<number>,
  mayShareStep: boolean,
): boolean {
  const { blocks, frames, instructions } = file;
  const isUnknown = (at: number): boolean => scopes.of(frames[at]).isUnknown;
  // Where another loop's test is what leaves the machine loop, a way round that avoids it is this loop's.
  const isLeftElsewhere = (loop?: MachineLoop): boolean =>
    mayShareStep && loop?.exits.some((at) => !inside.has(at) && !isUnknown(at)) === true;
  const loopAt = (at: number): MachineLoop | undefined => loops.findLast((loop) => holds(loop.blocks, at));
  /** A block without a line, or without a test, can close the cycle. */
  const isNeutral = (last: number): boolean =>
    isUnknown(last) || (instructions.flow(last) !== 'branch' && isLeftElsewhere(loopAt(last)));
  const isOwn = (block: number): boolean => {
    const last = blocks.end(block) - 1;
    const around = loopAt(last);
    const mayShare = !around || around.latches.length > 1 || !around.isInner || isLeftElsewhere(around);
    return mayShare && (inside.has(last) || isNeutral(last));
  };
  const touched = new Set(Array.from(inside, (instruction) => blocks.at(instruction)));
  for (const block of touched) {
    for (const next of blocks.successors(block)) if (isNeutral(blocks.end(next) - 1)) touched.add(next);
  }
  const left = new Set([...touched].filter(isOwn));
  const nested = loops.filter((loop) => liesIn(loop, inside) && !isLeftElsewhere(loop));
  const isNestedLatch = (block: number, next: number): boolean =>
    nested.some(({ header, latches }) => header === blocks.start(next) && latches.includes(blocks.end(block) - 1));
  // What remains once every block without a successor among them is gone lies on a cycle.
  for (let size = 0; size !== left.size; ) {
    size = left.size;
    for (const block of [...left].reverse())
      if (!blocks.successors(block).some((next) => left.has(next) && !isNestedLatch(block, next))) left.delete(block);
  }
  return [...left].some((block) => inside.has(blocks.end(block) - 1));
}

const liesIn = ({ latches }: MachineLoop, inside: ReadonlySet<number>): boolean =>
  latches.every((latch) => inside.has(latch));

const holdsMachineLoop = ({ loops }: MachineFunction, inside: ReadonlySet<number>): boolean =>
  loops.some((loop) => liesIn(loop, inside) && loop.exits.every((at) => inside.has(at)));

/** A call such as `memset` that the loop's text does not have, and so took the loop's place. */
function libraryCallAmong(
  evidence: Evidence,
  machine: MachineFunction,
  inside: Set<number>,
  source: SourceLoop,
): StringId {
  const calls = machine.calls.filter(
    ({ instruction, target }) => inside.has(instruction) && LOOP_IDIOM.test(evidence.pools.text(target)),
  );
  // Each place where the loop was inlined has a call of its own.
  return new Set(calls.map(({ target }) => target)).size !== 1 || callsBlockFunction(source)
    ? EMPTY_STRING
    : calls[0].target;
}

/** The same where the compiler wrote the function's work in place. */
function blockOperationAmong(
  { pools }: Evidence,
  { file, loops }: MachineFunction,
  instructions: number[],
  source: SourceLoop,
): StringId {
  if (!file.dialect.startsWith('x86')) return EMPTY_STRING;
  const own = [
    ...instructions.filter((at) => /^rep.*(stos|movs)/.test(file.instructions.opcode(at).mnemonic)),
    ...loops
      .filter((loop) => instructions.includes(loop.header) && mayBeBlockOperation(loop))
      .flatMap(({ ownBlocks }) => instructionsOf(ownBlocks)),
  ];
  if (own.length === 0 || callsBlockFunction(source)) return EMPTY_STRING;
  return pools.strings.intern(`__builtin_${blockOperationOf(file, own)}`);
}

const callsBlockFunction = ({ function: { calls }, body }: SourceLoop): boolean =>
  calls.some(
    ({ callee, range }) =>
      range.start >= body.start && range.end <= body.end && /^(mem|str|copy|fill|clone|extend)/.test(callee),
  );
