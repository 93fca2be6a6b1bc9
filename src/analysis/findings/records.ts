import type { Build } from '../../model/build.ts';
import type { MachineLoop } from '../../model/machine-code.ts';
import { memoPerObject } from '../../model/memo.ts';
import { type Program, programOf } from '../program/program.ts';
import type { Site } from '../program/site.ts';
import { rank } from '../rank/rank.ts';
import { isBusy } from '../samples/loop-time.ts';
import { CallFindings } from '../topics/calls.ts';
import type { FindingRecord } from '../topics/finding-record.ts';
import { loopFindings } from '../topics/loops.ts';
import { memoryFindings } from '../topics/memory.ts';
import { registerFindings } from '../topics/registers.ts';
import { identify } from './identity.ts';

const recordsOf = memoPerObject((program: Program): readonly FindingRecord[] => {
  const { evidence } = program;
  const calls = new CallFindings(program);
  const loops = loopFindings(program, calls, (site) => isBusy(program, site));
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

export const findingOfLoop = (build: Build, external: boolean, loop: MachineLoop): FindingRecord | null =>
  findingOfSite(build, external, programOf(build, external).siteOfLoop(loop));
