import type { VNode } from 'preact';
import { describeFinding } from '../../src/analysis/findings/describe.ts';
import { formatCount } from '../../src/analysis/words.ts';
import { type Finding, TOPICS, type Topic, VERDICTS } from '../../src/model/finding.ts';
import { type FindingSet, loadTopFindings } from '../data/finding-shards.ts';
import { hasProfile, index } from '../data/scripts.ts';
import {
  Explanation,
  type FindingProps,
  Heat,
  placeOfFinding,
  TOPIC_TITLES,
  VERDICT_TONES,
  verdictLabel,
} from '../findings/finding-parts.tsx';
import { hasSamples } from '../hot/data.ts';
import { href } from '../route.ts';
import { FunctionName } from '../ui/function-name.tsx';
import { Load } from '../ui/loading.tsx';
import { Bar, Card, Empty } from '../ui/parts.tsx';
import { SourceLink } from '../ui/places.tsx';
import { Snippet } from '../ui/snippet.tsx';
import { Prose } from '../ui/text.tsx';

const { tally, ranking, rollUps } = index.findings;

const MISSED_LABELS: Partial<Record<Topic, string>> = {
  memory: 'places that force a value to be read again',
  registers: 'loops that spill, and large stack frames',
};

function TopicTile({ topic }: { topic: Topic }): VNode {
  const parts = VERDICTS.flatMap((verdict) => {
    const value = tally[topic][verdict];
    const label = (verdict === 'missed' && MISSED_LABELS[topic]) || verdictLabel(verdict);
    const link = href('findings', { topic, verdict, all: 1 });
    return value ? [{ verdict, value, label, link, tone: VERDICT_TONES[verdict] }] : [];
  });
  const total = parts.reduce((sum, { value }) => sum + value, 0);
  const hasVerdicts = !(topic in MISSED_LABELS);
  return (
    <section class="card tile" aria-label={TOPIC_TITLES[topic]}>
      <a class="plain" href={total > 0 ? href('findings', { topic, all: 1 }) : undefined}>
        <h2>{TOPIC_TITLES[topic]}</h2>
        <strong>{formatCount(total)}</strong>
      </a>
      {hasVerdicts && total > 0 && <Bar parts={parts} max={total} />}
      <p>
        {hasVerdicts
          ? parts.map(({ verdict, value, label, link, tone }) => (
              <a key={verdict} class={`plain dotted ${tone}`} href={link}>
                <b>{formatCount(value)}</b> {label}
              </a>
            ))
          : MISSED_LABELS[topic]}
      </p>
    </section>
  );
}

export const VerdictTiles = (): VNode => (
  <div class="tiles">
    {TOPICS.map((topic) => (
      <TopicTile key={topic} topic={topic} />
    ))}
  </div>
);

export const RollUps = (): VNode | null =>
  rollUps.length === 0 ? null : (
    <Card title="One change, many findings">
      {rollUps.map(({ id, text }) => (
        <a key={id} class="roll-up plain" href={href('findings', { rollup: id, all: 1 })}>
          <Prose text={text} />
        </a>
      ))}
    </Card>
  );

const MAX_LINES_AFTER = 3;

/** A snippet reaches to the line of the main reason, if that is near. */
function linesToReason({ file, line, reasons }: Finding): number {
  const at = reasons[0]?.at;
  const distance = at && line && at.file === file ? at.line - line : 0;
  return distance > 0 && distance <= MAX_LINES_AFTER ? distance : 0;
}

function TopFinding({ set, record, place }: FindingProps & { place: number }): VNode {
  const finding = describeFinding(set, record);
  return (
    <li class={`finding ${VERDICT_TONES[finding.verdict]}`}>
      <span class="rank">{place + 1}</span>
      <h3>
        <a class="plain" href={href('findings', { row: place })}>
          <Prose text={finding.headline} />
        </a>
        <Heat {...finding} />
      </h3>
      <p class="muted">
        <SourceLink at={placeOfFinding(finding)} /> in <FunctionName name={finding.function} />
      </p>
      <Snippet at={placeOfFinding(finding)} before={0} after={linesToReason(finding)} />
      <Explanation finding={finding} limit={1} />
    </li>
  );
}

const TopList = ({ set, records }: FindingSet): VNode => (
  <ol class="findings">
    {records.map((record, place) => (
      <TopFinding key={place} set={set} record={record} place={place} />
    ))}
  </ol>
);

export const TopFindings = (): VNode => (
  <Card
    title="Top findings"
    aside={
      ranking > 0 && (
        <>
          {hasSamples ? (
            'By the time that they could save'
          ) : hasProfile ? (
            'Hottest first'
          ) : (
            <Prose text="The order is a guess: `optlens profile` measures it" />
          )}{' '}
          · <a href={href('findings')}>All {formatCount(ranking)}</a>
        </>
      )
    }
  >
    {ranking === 0 ? (
      <Empty>No missed optimization here is one that you could act on.</Empty>
    ) : (
      <Load load={loadTopFindings} keys={[]}>
        {(top) => <TopList {...top} />}
      </Load>
    )}
  </Card>
);
