// Without a profile, a finding's time is guessed from its shape. docs/findings.md lists the weights.
import { holds } from '../../model/machine-code.ts';
import { memo } from '../../model/memo.ts';
import type { Evidence } from '../program/evidence.ts';
import type { FindingRecord } from '../topics/finding-record.ts';
import type { Nesting } from './nesting.ts';

/** A loop's time grows with this power of its lines: programs do their work in long loops, and set up in short ones. */
const LINES_POWER = 0.7;
const PER_DEPTH = 1.5;
const MAX_DEPTH = 3;
/** For a loop that calls into another binary, which mostly reads, prints or allocates. */
const CALLING_OUT = 0.2;
/** What a call, a load or a spill has of the time of a short loop around it. In a longer one it has less. */
const IN_LOOP = { call: 0.1, memory: 0.01, registers: 0.03 };
/** The time of code outside loops, where that of a loop of one line is 1. */
const OUTSIDE_LOOPS = 0.03;
const SHORT_LOOP_LINES = 5;
const REPEATED_CALLEE = 0.1;
/** Of a callee with more instructions than this, the call itself is a smaller part of the cost. */
const SMALL_FUNCTION = 30;
/** The part of its time that a finding could save even with no known fix. */
const LEAST_GAIN = 0.1;
const SCORE_SCALE = 1e5;
/** Beside formatting a message, or on the way out with an error, a call runs as seldom as one outside loops. */
const REPORTING =
  /\b(e?print(ln)?|writeln|format|bail|warn|error|debug|trace|\w*message)!|\bErr\(|printf\s*\(|\bc(err|out)\s*<</;

function linesOf({ site }: FindingRecord): number {
  const range = site?.kind === 'loop' ? site.source?.range : undefined;
  return range ? range.endLine - range.line + 1 : 1;
}

/** Scores the findings that someone can act on. */
export function scoreByGuess(
  evidence: Evidence,
  nesting: Nesting,
  records: FindingRecord[],
  fixabilityOf: (record: FindingRecord) => number,
): void {
  const { functions, syntax } = evidence;

  function callsOut({ site }: FindingRecord): boolean {
    const loop = site?.kind === 'loop' ? site.copies[0]?.loops[0]?.loop : undefined;
    return Boolean(
      loop?.function.calls.some(
        ({ target, instruction }) => target && holds(loop.ownBlocks, instruction) && !functions.hasCode(target),
      ),
    );
  }

  const timeOfLoop = memo((loop: FindingRecord): number => {
    return (
      linesOf(loop) ** LINES_POWER *
      PER_DEPTH ** (Math.min(loop.depth, MAX_DEPTH) - 1) *
      (callsOut(loop) ? CALLING_OUT : 1)
    );
  });

  function timeOf(record: FindingRecord): number {
    const { topic, depth, callee, location } = record;
    if (topic === 'loop') return timeOfLoop(record);
    const loop = depth > 0 ? nesting.loopAround(record) : null;
    const around =
      depth === 0 ? OUTSIDE_LOOPS : loop ? timeOfLoop(loop) * Math.min(1, SHORT_LOOP_LINES / linesOf(loop)) : 1;
    if (topic !== 'call') return around * IN_LOOP[topic];
    const overhead = Math.min(1, SMALL_FUNCTION / functions.workOf(callee));
    return around * IN_LOOP.call * overhead * (REPORTING.test(syntax.lineAt(location)) ? OUTSIDE_LOOPS : 1);
  }

  const hottestCalls = new Map<number, FindingRecord>();
  const calls: FindingRecord[] = [];
  for (const record of records) {
    const fixability = fixabilityOf(record);
    if (fixability === 0) continue;
    record.score = Math.ceil(SCORE_SCALE * timeOf(record) * (LEAST_GAIN + (1 - LEAST_GAIN) * fixability));
    if (record.topic !== 'call') continue;
    calls.push(record);
    if (record.score > (hottestCalls.get(record.callee)?.score ?? 0)) hottestCalls.set(record.callee, record);
  }
  // One change to a callee mends all calls to it, so the others tell the reader little.
  for (const call of calls)
    if (hottestCalls.get(call.callee) !== call) call.score = Math.ceil(call.score * REPEATED_CALLEE);
}
