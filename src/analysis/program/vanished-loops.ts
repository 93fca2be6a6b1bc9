import { EMPTY_STRING, type LocationId, type StringId } from '../../model/ids.ts';
import {
  type FrameId,
  holds,
  innermostLoopAt,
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
import type { LoopsFromCode } from './loops-from-code.ts';
import type { Scope, Scopes } from './scopes.ts';
import { lastOfHeader, repeatedHeader } from './shared-headers.ts';
import type { LoopCopy, LoopFate, LoopSite } from './site.ts';

const LOOP_IDIOM = /^(mem(set|cpy|move|chr)|bzero|(str|wcs)len)$/;

/** The instructions that are left of a source loop which has no machine loop. */
interface Remains {
  /** A frame in the loop's own function. */
  frame: FrameId;
  byFunction: Map<MachineFunction, number[]>;
}

/**
 * Sites for the user's loop statements that have instructions but no machine loop: unrolled, replaced, or run by the
 * machine loop of the statement around them. `judged` gets the copies of that last kind whose statement has a site.
 */
export function vanishedLoops(
  evidence: Evidence,
  scopes: Scopes,
  events: LoopEvents,
  code: MachineCode,
  judged: LoopsFromCode,
): LoopSite[] {
  const surviving = new Map(judged.sites.map((site) => [site.source, site]));
  const taken = new Set(judged.sites.flatMap(({ copies }) => copies.map(({ event }) => event)));
  const copyOf = (source: SourceLoop, machine: MachineFunction, instructions: number[]): LoopCopy => {
    const free = events.about(source).filter((event) => !taken.has(event));
    return vanishedCopy(evidence, scopes, judged, free, source, machine, instructions);
  };
  for (const loop of judged.byMachineLoop.keys()) {
    if (loop.latches.length < 2) continue;
    const sourceAt = (at: number): SourceLoop | null =>
      scopes.of(loop.function.file.frames[at]).loopScope?.loop ?? null;
    const source = sourceAt(lastOfHeader(loop));
    const site = source && surviving.get(source);
    if (!site || !judged.liesAround(loop, source)) continue;
    const block = repeatedHeader(loop, (at) => sourceAt(at) === source);
    if (block) site.copies.push(copyOf(source, loop.function, block));
  }
  return Array.from(remainsOf(scopes, code, surviving), ([source, { frame, byFunction }]): LoopSite => {
    const copies = Array.from(byFunction, ([machine, instructions]) => copyOf(source, machine, instructions));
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
  surviving: ReadonlyMap<SourceLoop | null, LoopSite>,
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
  judged: LoopsFromCode,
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

  const inside = new Set(instructions);
  const isHost = ({ ownBlocks }: MachineLoop): boolean => instructions.some((at) => holds(ownBlocks, at));
  const sharedHosts = machine.loops.filter((loop) => loop.latches.length > 1 && isHost(loop));
  const survive = (survivor: LoopCopy): LoopCopy => {
    for (const host of machine.loops.filter(isHost)) judged.markOuter(host, source, survivor.event !== null);
    return survivor;
  };

  const vectorized = eventWith('vectorized');
  const repeated = sharedHosts.flatMap((host) => repeatedHeader(host, (at) => inside.has(at)) ?? []);
  const repeatedWork = repeated.length > 0 && file.dialect !== 'other' ? rangeWork(file, repeated) : null;
  // Without a remark, a copy in lanes may as well be that of one structure.
  if (repeatedWork?.inLanes && (vectorized || repeatedWork.kind !== 'copy'))
    return survive(copy('vectorized', vectorized, repeatedWork));
  if (vectorized) {
    const work = file.dialect === 'other' ? null : rangeWork(file, instructions);
    if (work?.inLanes ?? true) return copy('vectorized', vectorized, work);
  }
  if (repeated.length > 0) return survive(copy('scalar', eventWith('scalar')));
  const unrolled = eventWith('unrolled') ?? all.find(({ unrolledBy }) => unrolledBy !== null) ?? null;
  const replaced = eventWith('replaced');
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
  const mayBeShared = !isCounted && sharedHosts.length > 0;
  // Code that it has in common with a statement outside it can give its machine loop to the loop around it.
  const isMisplaced =
    !isCounted && machine.loops.some((loop) => liesIn(loop, inside) && isHost(loop) && judged.isSplit(loop));
  // Once its own test is gone, a way round through the step of the loop around it is that loop's.
  const mayShareStep =
    !isCounted ||
    instructions.some(
      (at) => file.instructions.flow(at) === 'branch' && evidence.syntax.holds(source.header, locationIn(at)),
    );
  const cycles = isMisplaced || stillCycles(scopes, machine, inside, mayShareStep);
  if (cycles || mayBeShared) {
    const isOuter = machine.loops.some((loop) => isWhollyIn(loop, inside) && !judged.liesAround(loop, source));
    const left = copy(isOuter ? 'outer' : 'scalar', eventWith('scalar'));
    return cycles ? survive(left) : left;
  }
  const hasBody = instructions.some((at) => evidence.syntax.holds(source.body, locationIn(at)));
  return copy(hasBody ? 'unrolled' : 'replaced', null);
}

/**
 * Whether a source loop's instructions still form a cycle, though no machine loop is theirs alone. Nested loops that start
 * at one instruction share a machine loop, and so do the loops of a state machine once its jumps are threaded.
 */
function stillCycles(
  scopes: Scopes,
  machine: MachineFunction,
  inside: ReadonlySet<number>,
  mayShareStep: boolean,
): boolean {
  const { file, loops } = machine;
  const { blocks, frames, instructions } = file;
  const isUnknown = (at: number): boolean => scopes.of(frames[at]).isUnknown;
  // Where another loop's test is what leaves the machine loop, a way round that avoids it is this loop's.
  const isLeftElsewhere = (loop: MachineLoop | null): boolean =>
    mayShareStep && loop?.exits.some((at) => !inside.has(at) && !isUnknown(at)) === true;
  /** A block without a line, or without a test, can close the cycle. */
  const isNeutral = (last: number): boolean =>
    isUnknown(last) || (instructions.flow(last) !== 'branch' && isLeftElsewhere(innermostLoopAt(machine, last)));
  const isOwn = (block: number): boolean => {
    const last = blocks.end(block) - 1;
    const around = innermostLoopAt(machine, last);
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

const isWhollyIn = (loop: MachineLoop, inside: ReadonlySet<number>): boolean =>
  liesIn(loop, inside) && loop.exits.every((at) => inside.has(at));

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
