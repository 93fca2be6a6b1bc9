import type { RemarkSet } from '../../model/build.ts';
import type { ChangeKind, FindingChange, Outcome } from '../../model/comparison.ts';
import type { TrackedKind } from '../../model/contents.ts';
import { type Finding, type Reason, TOPICS } from '../../model/finding.ts';
import type { Sources } from '../advice/facts/sources.ts';
import { adviceOf } from '../findings/advice-of.ts';
import { describeFinding } from '../findings/describe.ts';
import type { FindingRecord } from '../topics/finding-record.ts';
import { compareText } from '../words.ts';
import { matchSites } from './match.ts';
import type { Side } from './side.ts';
import { silencedSites } from './silenced.ts';
import { type Site, standingOf } from './site.ts';
import { kindsNewIn } from './tracked-contents.ts';

const SILENT: Reason = {
  name: 'NoRemark',
  cause: null,
  message: 'it is still in the source, but the optimizer says nothing about it: is the function still optimized?',
  at: null,
};

/** An old site, and the new build's record of the same loop or call. One of them can be missing. */
export interface Match {
  before: Site | null;
  after: FindingRecord | null;
  /** The contents that a loop has only after, and only before. */
  gained?: TrackedKind[];
  lost?: TrackedKind[];
  /** The site of `after`, where there is no old one. */
  added?: Site;
  /** Whether `after` stands in for a finding that the new build lacks. */
  isSilenced?: boolean;
}

export function kindOfChange({ before, after, gained, lost }: Match): ChangeKind | 'unchanged' {
  if (!before) return 'added';
  if (!after) return 'removed';
  const gain = standingOf(after.verdict) - standingOf(before.verdict);
  if (gain !== 0) return gain < 0 ? 'regressed' : 'improved';
  if (gained?.length || lost?.length) return gained?.length ? 'regressed' : 'improved';
  return before.verdict === after.verdict ? 'unchanged' : 'changed';
}

/** A match for every site of both sides. Silence says nothing where the optimizer has changed. */
export function matchAll(old: Site[], now: Side, sites: Site[], oldOptimizer = now.optimizer): Match[] {
  const { pairs, before, after } = matchSites(old, sites);
  const silenced = silencedSites(oldOptimizer === now.optimizer ? before : [], now, sites);
  return [
    ...Array.from(pairs, ([site, twin]) => ({
      before: site,
      after: now.records[twin.index],
      gained: kindsNewIn(twin, site),
      lost: kindsNewIn(site, twin),
    })),
    ...before.map((site) => ({ before: site, after: silenced.get(site) ?? null, isSilenced: silenced.has(site) })),
    ...after.map((site) => ({ before: null, after: now.records[site.index], added: site })),
  ];
}

/**
 * What needs no action comes last. The rest is hottest first where there is a profile; then loops before calls, the
 * longer step, and the findings' own rank.
 */
export function worstFirst(
  matches: Match[],
  set: RemarkSet,
  recordOf: (match: Match) => FindingRecord,
  shareOf = (match: Match): number | null => recordOf(match).share,
): Match[] {
  const { pools } = set.remarks;
  const keyed = matches.map((match) => {
    const { hotness, topic, score, depth, location } = recordOf(match);
    const [from, to] = [match.before, match.after].map((each) => (each ? standingOf(each.verdict) : 0));
    const step = match.before && match.after ? Math.abs(to - from) : 0;
    const isNotable = step > 0 || topic === 'loop' || score > 0;
    const weights = [
      Number(isNotable),
      shareOf(match) ?? 0,
      pools.roughHotness(hotness),
      -TOPICS.indexOf(topic),
      step,
      score,
      depth,
    ];
    return { match, weights, file: set.sources.get(pools.pathAt(location))?.name ?? '', line: pools.lineAt(location) };
  });
  keyed.sort((a, b) => {
    const first = a.weights.findIndex((weight, i) => weight !== b.weights[i]);
    return first >= 0 ? b.weights[first] - a.weights[first] : compareText(a.file, b.file) || a.line - b.line;
  });
  return keyed.map(({ match }) => match);
}

export function describeAfter(set: Sources, { after, isSilenced }: Match): Finding | null {
  const finding = after && describeFinding(set, after, adviceOf(set, after));
  return finding && isSilenced ? { ...finding, reasons: [SILENT] } : finding;
}

export function changeOf(
  before: Finding | null,
  after: Finding | null,
  { gained = [], lost = [] }: Match,
): FindingChange {
  const { verdict: _, reasons: __, ...place } = (after ?? before) as Finding;
  const outcome = (finding: Finding | null): Outcome | null =>
    finding && { verdict: finding.verdict, reasons: finding.reasons };
  // Another compiler version may have another name for one cause.
  const isNew = ({ name, cause }: Reason): boolean =>
    !before?.reasons.some((old) => old.name === name || (cause !== null && old.cause === cause));
  return {
    ...place,
    advice: after?.advice ?? [],
    before: outcome(before),
    after: outcome(after),
    gained,
    lost,
    newReasons: after?.reasons.filter(isNew) ?? [],
  };
}
