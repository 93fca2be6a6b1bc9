import type { VNode } from 'preact';
import type { ChangeKind, FindingChange, Outcome } from '../../src/model/comparison.ts';
import { FixList, Prose, VerdictBadge } from '../findings/finding-parts.tsx';
import { Badge, SourceLink, type Tone } from '../ui/parts.tsx';
import { Snippet } from '../ui/snippet.tsx';

export interface Listed {
  kind: ChangeKind;
  change: FindingChange;
}

export const TONES: Record<ChangeKind, Tone> = {
  regressed: 'bad',
  improved: 'good',
  changed: 'info',
  added: 'warn',
  removed: 'neutral',
};

export const Verdict = ({ change: { topic }, outcome }: { change: FindingChange; outcome: Outcome | null }): VNode =>
  outcome ? <VerdictBadge topic={topic} verdict={outcome.verdict} /> : <span class="muted">–</span>;

/** What was removed has its line in the old source, which the report lacks. */
export const Place = ({ change, short }: { change: FindingChange; short?: boolean }): VNode =>
  change.after || change.file === null ? (
    <SourceLink at={change} short={short} />
  ) : (
    <span class="muted" title="In the old build">
      {short ? change.file.replace(/.*\//, '') : change.file}
      {change.line !== null && `:${change.line}`}
    </span>
  );

function Reasons({ change, outcome }: { change: FindingChange; outcome: Outcome }): VNode {
  const isNow = outcome === change.after;
  return (
    <>
      <Verdict change={change} outcome={outcome} />
      {outcome.reasons.map(({ name, message, at }) => (
        <p key={message} title={name}>
          {isNow && change.before && change.newReasons.some((reason) => reason.message === message) && (
            <>
              <Badge tone="warn">new</Badge>{' '}
            </>
          )}
          <Prose text={message} /> {isNow && at && <SourceLink at={at} short />}
        </p>
      ))}
    </>
  );
}

export function ChangeDetail({ kind, change }: Listed): VNode {
  const { before, after, advice } = change;
  return (
    <>
      <h2>
        <Badge tone={TONES[kind]}>{kind}</Badge> <Prose text={change.headline} />
      </h2>
      {after && <Snippet at={change} after={5} />}
      <dl class="facts explanation outcomes">
        {Object.entries({ Before: before, Now: after }).map(
          ([title, outcome]) =>
            outcome && (
              <>
                <dt>{title}</dt>
                <dd>
                  <Reasons change={change} outcome={outcome} />
                </dd>
              </>
            ),
        )}
        <FixList advice={advice} />
        <dt>Location</dt>
        <dd>
          <Place change={change} />
        </dd>
        <dt>Function</dt>
        <dd class="function">{change.function}</dd>
      </dl>
    </>
  );
}
