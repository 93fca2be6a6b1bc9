import { describeContent } from '../../analysis/findings/describe.ts';
import { programOf } from '../../analysis/program/program.ts';
import { matchersOf } from '../../analysis/selection.ts';
import { shareOfSubject } from '../../analysis/throughput/heat.ts';
import { selectSubjects } from '../../analysis/throughput/select.ts';
import type { Subject } from '../../analysis/throughput/subject.ts';
import { idOf } from '../../analysis/topics/finding-record.ts';
import { SiteContents } from '../../analysis/topics/loop-contents.ts';
import { storedThroughput } from '../../load/stored-throughput.ts';
import type { Build } from '../../model/build.ts';
import type { Contained } from '../../model/contents.ts';
import type { MachineCode } from '../../model/machine-code.ts';
import type { LoopsSection, ReportedRegion } from '../../model/report/loops-section.ts';
import type { Region } from '../../model/throughput.ts';
import { constantFilterOf } from '../../output/private-constants.ts';
import { simulateWithin } from '../throughput.ts';
import type { SectionMaker } from './section-maker.ts';

/** For assembly that no build has simulated. */
const BUDGET_MS = 1000;

/** Adds what the build knows of a region's loop, and a stored simulation does not. */
function withEvidence(build: Build, external?: boolean): (region: Region) => ReportedRegion {
  const contents = new SiteContents(programOf(build, external).evidence, build.code as MachineCode);
  const subjects = new Map(
    selectSubjects(build, { external })
      .loops.flat()
      .map((subject) => {
        const { function: machine, name, finding } = subject;
        return [`${build.remarks.pools.text(machine.symbol)} ${name} ${finding ? idOf(finding) : undefined}`, subject];
      }),
  );
  function contentsIn({ function: machine, name, finding }: Subject): Contained[] {
    const loop = machine.loops.find(({ label }) => label === name);
    if (!loop || finding?.site?.kind !== 'loop' || machine.file.dialect === 'other') return [];
    const records = contents.inCopy(finding.site, { loops: [{ loop, role: 'scalar' }] });
    const distinct = new Map(records.map((record) => [`${record.kind} ${record.location} ${record.callee}`, record]));
    return Array.from(distinct.values(), (record) => describeContent(build, record));
  }
  const filter = constantFilterOf(build);
  return (region) => {
    const subject = subjects.get(`${region.symbol} ${region.name} ${region.finding?.id}`);
    return {
      ...region,
      assembly: filter(region.assembly),
      share: subject ? shareOfSubject(build, subject) : null,
      contains: subject ? contentsIn(subject) : [],
    };
  };
}

export const loopsData: SectionMaker = async (build, options) => {
  const stored = build.captures.flatMap((capture) => storedThroughput(capture) ?? []);
  const isComplete =
    build.captures.every(({ manifest }, i) => stored[i] && stored[i].fingerprint === manifest.fingerprint) &&
    build.code?.files.every(({ unit }) => unit);
  const earlier = stored.flatMap(({ regions }) => regions);
  const parts =
    isComplete && !stored.some(({ problem }) => problem)
      ? stored
      : [await simulateWithin(build, { ...options, budgetMs: BUDGET_MS }, earlier)];
  const keeps = matchersOf(options.selection ?? {}, build.demangle);
  const data: LoopsSection = {
    regions: parts
      .flatMap(({ regions }) => regions)
      .filter(({ symbol, file }) => (keeps.function?.(symbol) ?? true) && (keeps.file?.(file ?? '') ?? true))
      .map(withEvidence(build, options.external)),
    unsimulated: parts.reduce((sum, { unsimulated }) => sum + unsimulated, 0),
    problem: parts[0].problem,
  };
  return data.regions.length > 0 || data.problem ? { data, count: data.regions.length } : null;
};
