import type { VNode } from 'preact';
import type { FindingRecord } from '../../src/analysis/topics/finding-record.ts';
import type { RemarkSet } from '../../src/model/build.ts';
import { type Advice, type Finding, type Reason, TOPICS, type Topic, type Verdict } from '../../src/model/finding.ts';
import { index } from '../data/scripts.ts';
import { type Counts, ToggleGroup } from '../ui/controls.tsx';
import { FunctionName } from '../ui/function-name.tsx';
import { Badge, Hotness, Share, type Tone } from '../ui/parts.tsx';
import { type Place, SourceLink } from '../ui/places.tsx';
import { Prose } from '../ui/text.tsx';
import { ContentLines } from './contents.tsx';
import { ProvenFixes } from './proven-fix.tsx';

export interface FindingProps {
  set: RemarkSet;
  record: FindingRecord;
}

export const VERDICT_TONES: Record<Verdict, Tone> = {
  vectorized: 'good',
  replaced: 'info',
  unrolled: 'special',
  inlined: 'good',
  'partly-vectorized': 'warn',
  'partly-inlined': 'warn',
  'not-vectorized': 'bad',
  'not-inlined': 'bad',
  missed: 'bad',
  outer: 'neutral',
  deferred: 'neutral',
  unknown: 'neutral',
};

export const TOPIC_TITLES: Record<Topic, string> = {
  loop: 'Loops',
  call: 'Calls',
  memory: 'Memory',
  registers: 'Registers',
};

export const verdictLabel = (verdict: Verdict): string => verdict.replace('-', ' ');

export const VerdictBadge = ({ topic, verdict }: Pick<Finding, 'topic' | 'verdict'>): VNode => (
  <Badge tone={VERDICT_TONES[verdict]}>{verdict === 'missed' ? topic : verdictLabel(verdict)}</Badge>
);

const hasTopic = (topic: Topic): boolean => Object.keys(index.findings.tally[topic]).length > 0;

export const TopicToggles = ({
  topics = TOPICS.filter(hasTopic),
  counts,
}: {
  topics?: Topic[];
  counts?: Counts;
}): VNode => <ToggleGroup param="topic" options={topics.map((value) => ({ value }))} counts={counts} />;

/** Where the source view unfolds this finding, whichever others share its line. */
export const placeOfFinding = ({
  id,
  file,
  line,
  column,
}: Pick<Finding, 'id' | 'file' | 'line' | 'column'>): Place => ({
  file,
  line,
  column,
  params: { finding: id },
  isNoted: true,
});

/** Its share of the samples or, without those, the compiler's own count. */
export const Heat = ({ share, hotness }: Pick<Finding, 'share' | 'hotness'>): VNode =>
  share === null ? <Hotness value={hotness} /> : <Share value={share || null} />;

export const ProvenBadge = ({ provenFixes }: Pick<Finding, 'provenFixes'>): VNode | null =>
  provenFixes.length > 0 ? (
    <>
      <Badge tone="good">proven fix</Badge>{' '}
    </>
  ) : null;

/** A headline, and in grey the reason for it. */
export const Summary = ({ headline, reason }: { headline: string; reason?: Reason | null }): VNode => (
  <>
    <span class="headline">
      <Prose text={headline} />
    </span>
    {reason && (
      <span class="muted">
        <Prose text={` — ${reason.message}`} />
      </span>
    )}
  </>
);

/** Entries for a `dl` of the classes `facts explanation`. */
export function FixList({ advice }: { advice: Advice[] }): VNode {
  return (
    <>
      {advice.map(({ id, fix, risk }, i) => (
        <>
          <dt key={id} class="fix">
            {i === 0 ? 'Fix' : 'or'}
          </dt>
          <dd>
            <Prose text={fix} />{' '}
            {risk && (
              <span class="risk">
                <b>Risk:</b> <Prose text={risk} />
              </span>
            )}
          </dd>
        </>
      ))}
    </>
  );
}

const sentence = (text: string): string => text.replace(/^[a-z](?=[a-z]*\s)/, (first) => first.toUpperCase());

/** A finding's reasons, copies and fixes. `limit` cuts each of those lists short. */
export function Explanation({ finding, limit }: { finding: Finding; limit?: number }): VNode {
  const proven = finding.provenFixes.slice(0, limit);
  const contents = limit === undefined ? [...finding.contains, ...finding.hoisted] : finding.contains;
  return (
    <dl class="facts explanation">
      {finding.reasons.slice(0, limit).map(({ name, message, at }, i) => (
        <>
          <dt>{i === 0 ? 'Why' : 'and'}</dt>
          <dd>
            <span title={name}>
              <Prose text={sentence(message)} />
            </span>{' '}
            {at && (
              <span class="muted">
                at <SourceLink at={at} short />
              </span>
            )}
          </dd>
        </>
      ))}
      {contents.length > 0 && (
        <>
          <dt>Has</dt>
          <dd>
            <ContentLines contents={contents} file={finding.file} />
          </dd>
        </>
      )}
      {finding.timeNote && (
        <>
          <dt>Time</dt>
          <dd>
            <Prose text={sentence(finding.timeNote)} />
          </dd>
        </>
      )}
      {finding.copies.length > 0 && limit === undefined && (
        <>
          <dt>Copies</dt>
          <dd class="copies">
            {finding.copies.map((copy) => (
              <div key={`${copy.optimized} ${copy.function}`}>
                <Badge tone={copy.optimized ? 'good' : 'bad'}>{copy.optimized ? 'yes' : 'no'}</Badge>{' '}
                <FunctionName name={copy.function} />
              </div>
            ))}
          </dd>
        </>
      )}
      <ProvenFixes {...finding} provenFixes={proven} />
      <FixList advice={finding.advice.slice(0, limit && limit - proven.length)} />
    </dl>
  );
}
