import type { Build } from '../../model/build.ts';
import { memoPerObject } from '../../model/memo.ts';
import { CallSites } from './calls.ts';
import { Context } from './context.ts';
import { identify } from './identity.ts';
import { loopFindings } from './loops.ts';
import { memoryFindings } from './memory.ts';
import { rank } from './rank.ts';
import type { FindingRecord } from './record.ts';
import { registerFindings } from './registers.ts';

const resultsOf = memoPerObject((_: Build) => new Map<boolean, FindingRecord[]>());

/**
 * Every finding of a build, successes included. Those that rank come first, in their order.
 * Without `external`, those outside the user's code are there to be counted, but have no id, function or score.
 */
export function findingRecords(build: Build, external = true): readonly FindingRecord[] {
  const results = resultsOf(build);
  const records = results.get(true) ?? results.get(external) ?? analyse(new Context(build, external));
  results.set(results.has(true) || external, records);
  return records;
}

function analyse(context: Context): FindingRecord[] {
  const calls = new CallSites(context);
  const loops = loopFindings(context, calls);
  const all = loops.records.concat(calls.records, memoryFindings(context, calls), registerFindings(context));
  const wanted = context.external ? all : all.filter(({ isUser }) => isUser);
  identify(context, wanted);
  return rank(context, wanted, loops, calls).concat(all.filter(({ score }) => score === 0));
}
