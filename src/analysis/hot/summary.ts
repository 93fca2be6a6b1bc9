import type { RemarkSet } from '../../model/build.ts';
import type { Finding } from '../../model/finding.ts';
import type { Spot } from '../../model/hot-spots.ts';
import type { Limit, Region } from '../../model/throughput.ts';
import { describeFinding } from '../findings/describe.ts';
import { type FindingRecord, idOf } from '../topics/finding-record.ts';

/** Gives the simulation that says what bounds a loop, by its finding's id. */
export type Bottlenecks = (id: string) => Region | null;

const LIMITS: Partial<Record<Limit, string>> = {
  port: 'ports',
  dependency: 'dependency chain',
  dispatch: 'dispatch width',
};

/** llvm-mca does not see a value pass from one iteration to the next through memory, and would name another limit. */
export function bottleneckOf(
  bottlenecks: Bottlenecks,
  { id, reasons }: Pick<Finding, 'id' | 'reasons'>,
): Region | null {
  const region = bottlenecks(id);
  return reasons[0]?.cause === 'dependence' && region?.limit !== 'dependency' ? null : region;
}

export const bottleneckNote = (region: Region | null): string | null =>
  region && `predicted limit${region.sumsPaths ? ', over all its paths' : ''}: ${region.bottleneck}`;

/** What a spot says of its loop's finding. */
export function verdictOf(
  set: RemarkSet,
  record: FindingRecord,
  bottlenecks: Bottlenecks,
): Pick<Spot, 'finding' | 'summary' | 'inRemainder'> {
  const { headline, reasons } = describeFinding(set, record);
  const inRemainder = record.shareKind === 'remainder';
  const verdict = headline + (reasons.length > 0 && reasons[0].name !== 'NoRemark' ? `: ${reasons[0].message}` : '');
  const limit = LIMITS[bottleneckOf(bottlenecks, { id: idOf(record), reasons })?.limit ?? 'mixed'];
  const bound = inRemainder ? 'most time is in its scalar remainder' : limit && `predicted limit: ${limit}`;
  return {
    finding: { id: idOf(record), verdict: record.verdict },
    summary: bound ? `${verdict}; ${bound}` : verdict,
    inRemainder,
  };
}
