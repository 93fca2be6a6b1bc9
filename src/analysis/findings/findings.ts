import type { Build } from '../../model/build.ts';
import { memoPerObject } from '../../model/memo.ts';
import { Evidence } from '../program/evidence.ts';
import { rank } from '../rank/rank.ts';
import { CallSites } from '../topics/calls.ts';
import { loopFindings } from '../topics/loops.ts';
import { memoryFindings } from '../topics/memory.ts';
import { registerFindings } from '../topics/registers.ts';
import { identify } from './identity.ts';
import type { FindingRecord } from './record.ts';

const resultsOf = memoPerObject((_: Build) => new Map<boolean, FindingRecord[]>());

/**
 * Every finding of a build, successes included. Those that rank come first, in their order.
 * Without `external`, those outside the user's code are there to be counted, but have no id, function or score.
 */
export function findingRecords(build: Build, external = true): readonly FindingRecord[] {
  const results = resultsOf(build);
  const records = results.get(true) ?? results.get(external) ?? analyse(new Evidence(build, external));
  results.set(results.has(true) || external, records);
  return records;
}

function analyse(evidence: Evidence): FindingRecord[] {
  const calls = new CallSites(evidence);
  const loops = loopFindings(evidence, calls);
  const all = loops.records.concat(calls.records, memoryFindings(evidence, calls), registerFindings(evidence));
  const wanted = evidence.external ? all : all.filter(({ isUser }) => isUser);
  identify(evidence, wanted);
  return rank(evidence, wanted, loops, calls).concat(all.filter(({ score }) => score === 0));
}
