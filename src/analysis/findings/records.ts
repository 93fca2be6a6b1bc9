import type { Build } from '../../model/build.ts';
import { memo, memoPerObject } from '../../model/memo.ts';
import { groupBy } from '../../model/multimap.ts';
import { type Program, programOf } from '../program/program.ts';
import type { LoopSite, Site } from '../program/site.ts';
import { rank } from '../rank/rank.ts';
import { isBusy } from '../samples/loop-time.ts';
import { CallFindings } from '../topics/calls.ts';
import type { FindingRecord } from '../topics/finding-record.ts';
import { loopFindings } from '../topics/loops.ts';
import { memoryFindings } from '../topics/memory.ts';
import { registerFindings } from '../topics/registers.ts';
import { identify, idScopes } from './identity.ts';

const topicsOf = memoPerObject((program: Program) => {
  const calls = new CallFindings(program);
  return { calls, findingOf: loopFindings(program.evidence, calls, (site) => isBusy(program, site)) };
});

const recordsOf = memoPerObject((program: Program): readonly FindingRecord[] => {
  const { evidence } = program;
  const { calls, findingOf } = topicsOf(program);
  const loops = program.loops.map(findingOf);
  const all = loops.concat(calls.records, memoryFindings(evidence, calls), registerFindings(evidence));
  const wanted = evidence.external ? all : all.filter(({ isUser }) => isUser);
  identify(evidence, wanted);
  return rank(program, wanted, loops).concat(all.filter(({ score }) => score === 0));
});

/**
 * Every finding of a build, successes included. Those that rank come first, in their order.
 * Without `external`, those outside the user's code are there to be counted, but have no id, function or score.
 */
export const findingRecords = (build: Build, external = true): readonly FindingRecord[] =>
  recordsOf(programOf(build, external));

const recordsBySite = memoPerObject(
  (program: Program) => new Map<Site | null, FindingRecord>(recordsOf(program).map((record) => [record.site, record])),
);

export function findingOfSite(build: Build, external: boolean, site: Site | null): FindingRecord | null {
  return (site && recordsBySite(programOf(build, external)).get(site)) ?? null;
}

/** The verdict and the id of a loop, but not its rank. This judges only the loops of its file, so one listing is quick. */
export const loopVerdicts = memoPerObject((program: Program): ((site: LoopSite) => FindingRecord) => {
  const { evidence } = program;
  const { findingOf } = topicsOf(program);
  const scopeOf = idScopes(evidence);
  const sites = groupBy(program.loops, ({ location }) => scopeOf(location));
  const identifyIn = memo((scope: number): boolean => {
    const records = (sites.get(scope) ?? []).map(findingOf);
    identify(evidence, evidence.external ? records : records.filter(({ isUser }) => isUser));
    return true;
  });
  return (site) => {
    identifyIn(scopeOf(site.location));
    return findingOf(site);
  };
});
