import { findingRecords } from '../analysis/findings/records.ts';
import type { Bottlenecks } from '../analysis/hot/summary.ts';
import { shareOfSubject } from '../analysis/throughput/heat.ts';
import { selectSubjects } from '../analysis/throughput/select.ts';
import type { Subject } from '../analysis/throughput/subject.ts';
import type { FindingRecord } from '../analysis/topics/finding-record.ts';
import { storedThroughput } from '../load/stored-throughput.ts';
import type { Build } from '../model/build.ts';
import { memoPerObject } from '../model/memo.ts';
import type { Region } from '../model/throughput.ts';
import { UserError } from '../model/user-error.ts';
import type { SimulationOptions } from '../toolchain/mca/simulate.ts';

const MIN_SHARE = 0.01;

const storedRegions = memoPerObject(({ captures }: Build): Region[] =>
  captures.flatMap((capture) => storedThroughput(capture)?.regions ?? []),
);

/** Those of the hottest machine loop of each hot source loop. */
const predicted = new WeakMap<Build, Region[]>();

/** What llvm-mca says of each loop: from `predictBottlenecks`, or else from the capture. */
export const bottlenecksOf =
  (build: Build): Bottlenecks =>
  (id) => {
    const region = [...(predicted.get(build) ?? []), ...storedRegions(build)].find(({ finding }) => finding?.id === id);
    return region?.modelApplies && region.bottleneck ? region : null;
  };

/** Simulates the loops that a profile shows to be hot, so that hot spots and findings can say what bounds them. */
export async function predictBottlenecks(
  build: Build,
  options: SimulationOptions & { external?: boolean } = {},
): Promise<void> {
  const isHotLoop = ({ topic, share }: FindingRecord): boolean => topic === 'loop' && (share ?? 0) >= MIN_SHARE;
  if (!build.profile || !findingRecords(build, options.external ?? false).some(isHotLoop)) return;
  const shareOf = (subject: Subject): number => shareOfSubject(build, subject) ?? 0;
  const seen = new Set<Subject['finding']>();
  const hottest = selectSubjects(build, options)
    .loops.filter(([{ finding }]) => finding && isHotLoop(finding) && !seen.has(finding) && seen.add(finding))
    .map((subjects) => subjects.reduce((best, subject) => (shareOf(subject) > shareOf(best) ? subject : best)));
  if (hottest.length === 0) return;
  const { simulate } = await import('../toolchain/mca/simulate.ts');
  try {
    predicted.set(
      build,
      await simulate(build, hottest, options, { deadline: Infinity, earlier: storedRegions(build) }),
    );
  } catch (error) {
    // Without llvm-mca there is no prediction, and `optlens mca` says why.
    if (!(error instanceof UserError)) throw error;
  }
}
