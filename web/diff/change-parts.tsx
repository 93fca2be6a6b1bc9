import type { VNode } from 'preact';
import { figureText } from '../../src/analysis/diff/words.ts';
import type { ChangeKind, FindingChange, MeasureChange, Outcome } from '../../src/model/comparison.ts';
import { kindLabel } from '../findings/contents.tsx';
import { FixList, placeOfFinding, VerdictBadge } from '../findings/finding-parts.tsx';
import { FullName } from '../ui/function-name.tsx';
import { Badge, Facts, type Tone } from '../ui/parts.tsx';
import { PlaceText, SourceLink } from '../ui/places.tsx';
import { Snippet } from '../ui/snippet.tsx';
import { Prose } from '../ui/text.tsx';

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
export const ChangePlace = ({ change, short }: { change: FindingChange; short?: boolean }): VNode =>
  change.after || change.file === null ? (
    <SourceLink at={placeOfFinding(change)} short={short} />
  ) : (
    <span class="muted" title="In the old build">
      <PlaceText at={{ file: change.file, line: change.line }} short={short} />
    </span>
  );

/** What came into a loop and what left it, and how much slower it got under the same verdict. */
export const Effects = ({ change: { gained, lost, slowdown } }: { change: FindingChange }): VNode => (
  <>
    {gained.map((kind) => [
      <Badge key={kind} tone="bad">
        + {kindLabel(kind)}
      </Badge>,
      ' ',
    ])}
    {lost.map((kind) => [
      <Badge key={kind} tone="good">
        − {kindLabel(kind)}
      </Badge>,
      ' ',
    ])}
    {slowdown && <Badge tone="bad">{slowdown.toFixed(1)}× the cycles</Badge>}
  </>
);

export const hasEffects = ({ gained, lost, slowdown }: FindingChange): boolean =>
  gained.length + lost.length > 0 || slowdown !== undefined;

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

export function ChangeDetail({ kind, change, cycles }: Listed & { cycles: MeasureChange[] }): VNode {
  const { before, after, advice } = change;
  return (
    <>
      <h2>
        <Badge tone={TONES[kind]}>{kind}</Badge> <Prose text={change.headline} />
      </h2>
      {after && <Snippet at={placeOfFinding(change)} after={5} />}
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
        {hasEffects(change) && (
          <>
            <dt>Change</dt>
            <dd>
              <Effects change={change} />
            </dd>
          </>
        )}
        {cycles.map((each, i) => (
          <>
            <dt>{i === 0 && 'Cycles'}</dt>
            <dd>
              Predicted for an iteration: {figureText(each, 'before')} before, {figureText(each, 'after')} now
            </dd>
          </>
        ))}
        <FixList advice={advice} />
      </dl>
      <h3>Where</h3>
      <Facts of={{ Location: <ChangePlace change={change} />, Function: <FullName name={change.function} /> }} />
    </>
  );
}
