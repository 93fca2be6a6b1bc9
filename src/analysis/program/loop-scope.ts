import { type FrameId, holds, type MachineLoop } from '../../model/machine-code.ts';
import type { SourceLoop } from '../../model/source-index.ts';
import type { Evidence } from './evidence.ts';
import type { Scope, Scopes } from './scopes.ts';

/** With this share of a loop's instructions, a scope holds the loop even if one exit has a position outside it. */
const NEARLY_ALL = 0.85;

/** Instructions of a machine loop that have one inline chain. */
export interface Vote {
  frame: FrameId;
  scope: Scope;
  count: number;
}

/** The scope that a machine loop lies in, with the instructions and branches that lie in that too. */
export interface LoopScope {
  scope: Scope;
  body: Vote[];
  /** Latches first, then exits. */
  branches: Vote[];
}

export function votesOf(scopes: Scopes, { function: { file } }: MachineLoop, instructions: Iterable<number>): Vote[] {
  const votes = new Map<FrameId, Vote>();
  for (const instruction of instructions) {
    const frame = file.frames[instruction];
    const vote = votes.get(frame);
    if (vote) vote.count++;
    else votes.set(frame, { frame, scope: scopes.of(frame), count: 1 });
  }
  return [...votes.values()];
}

/** GCC gives the counters and addresses that it makes no position. At a loop's top, they seem to be the statement before it. */
export function withoutInherited({ function: { file }, blocks: [{ start, end }] }: MachineLoop, votes: Vote[]): Vote[] {
  const frame = file.frames[start - 1];
  let inherited = 0;
  while (start + inherited < end && file.frames[start + inherited] === frame) inherited++;
  const own = votes
    .map((vote) => (vote.frame === frame ? { ...vote, count: vote.count - inherited } : vote))
    .filter(({ count }) => count > 0);
  return own.length > 0 ? own : votes;
}

/**
 * A loop can fall into its header after it copies or steps a variable. Such an instruction has the position where the variable
 * was first set, or none, and so that of the statement before the loop.
 */
function tellingLatches({ function: { file }, latches, exits }: MachineLoop): readonly number[] {
  return exits.length === 0 ? latches : latches.filter((at) => file.instructions.opcode(at).flow !== 'next');
}

/**
 * Finds the innermost scope that holds a machine loop, by descending the scope tree while the next scope has the loop's
 * branches and most of its instructions. Neither is enough alone. An inner loop that was fully unrolled has nearly all
 * of its outer loop's instructions, and an iterator's `next` has all the branches of the `for` that calls it.
 *
 * `around` is the source loop of the machine loop around it. `staysIn` can stop the descent on other evidence.
 */
export function findLoopScope(
  evidence: Evidence,
  scopes: Scopes,
  loop: MachineLoop,
  all: Vote[],
  around: SourceLoop | null,
  staysIn: (scope: Scope, next: Scope) => boolean,
): LoopScope {
  let scope = scopes.root;
  let body = all;
  let branches = votesOf(scopes, loop, [...tellingLatches(loop), ...loop.exits]);
  const latches = new Set(loop.latches.map((latch) => loop.function.file.frames[latch]));
  for (;;) {
    const here = scope;
    const stepOf = (vote: Vote): Scope | null => vote.scope.ancestorAt(here.depth + 1);
    const isPlaced = (vote: Vote): boolean => !stepOf(vote)?.isUnknown;
    body = body.filter(isPlaced);
    branches = branches.filter(isPlaced);
    const [next, share] = heaviest(body, stepOf);
    if (!next || staysIn(here, next)) return { scope, body, branches };

    const inside = branches.filter((vote) => stepOf(vote) === next);
    const isInHeader = (vote: Vote): boolean =>
      here.loop !== null &&
      evidence.syntax.holds(here.loop.header, scopes.locationOf(scopes.frameIn(here, vote.frame)));
    let descends: boolean;
    if (here.depth === 0) descends = true;
    else if (share <= 0.5) descends = next.loop !== null && !here.loop && inside.length > 0;
    else if (inside.length === branches.length) {
      // Without a branch to go by, the counter's increment shows whose loop this is. An outer loop's only placed
      // branch can be the guard of its inner loop, unless the machine loop around this one is that outer loop.
      const isTaken = here.loop !== null && here.loop === around && next.loop !== null && share >= NEARLY_ALL;
      const needsMore = branches.length === 0 || (!loop.isInner && !isTaken);
      // A loop without a condition, such as `for (;;)`, can have all its branches in a function that it calls.
      const hasOwnWork = here.loop !== null && next.loop === null && share < NEARLY_ALL;
      descends = !(needsMore && (hasOwnWork || body.some((vote) => stepOf(vote) !== next && isInHeader(vote))));
    } else if (!here.loopScope) descends = inside.length > 0 || next.loop !== null;
    else {
      const hasLatches = branches.every(
        (vote) => stepOf(vote) === next || !(latches.has(vote.frame) || isInHeader(vote)),
      );
      descends = inside.length > 0 && share >= NEARLY_ALL && next.loop !== null && hasLatches;
      descends &&= !callsBeside(scopes, loop, here, next);
    }
    if (!descends) return { scope, body, branches };

    scope = next;
    body = body.filter((vote) => stepOf(vote) === next);
    branches = inside;
  }
}

/** Whether a machine loop makes a call of the source loop `here` that lies outside `next`. No compiler moves a call into a loop. */
function callsBeside(
  scopes: Scopes,
  { function: { calls, file }, ownBlocks }: MachineLoop,
  here: Scope,
  next: Scope,
): boolean {
  return calls.some(({ instruction }) => {
    const scope = holds(ownBlocks, instruction) ? scopes.of(file.frames[instruction]) : null;
    return scope && !scope.isUnknown && scope.isWithin(here) && !scope.isWithin(next);
  });
}

/** The child scope with the most instructions, and its share of all. */
function heaviest(votes: Vote[], stepOf: (vote: Vote) => Scope | null): [Scope | null, number] {
  const counts = new Map<Scope, number>();
  let best: Scope | null = null;
  let [most, total] = [0, 0];
  for (const vote of votes) {
    total += vote.count;
    const step = stepOf(vote);
    if (!step) continue;
    const count = (counts.get(step) ?? 0) + vote.count;
    counts.set(step, count);
    if (count > most) [best, most] = [step, count];
  }
  return [best, most / total];
}
