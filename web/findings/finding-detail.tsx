import type { VNode } from 'preact';
import { describeFinding } from '../../src/analysis/findings/describe.ts';
import { formatCount } from '../../src/analysis/words.ts';
import { KindBadge, Message, RAW_LAYER } from '../remarks/remark-parts.tsx';
import { Hotness, SourceLink } from '../ui/parts.tsx';
import { Snippet } from '../ui/snippet.tsx';
import { paramsShowing } from './filters.ts';
import { Explanation, type FindingProps, Prose } from './finding-parts.tsx';

const EVIDENCE_SHOWN = 8;

export function FindingDetail({ set, record }: FindingProps): VNode {
  const { remarks } = set;
  const finding = describeFinding(set, record);
  const evidence = [...new Set([...record.reasons, ...record.outcomes])];
  return (
    <>
      <h2>
        <Prose text={finding.headline} />
      </h2>
      <Snippet at={finding} after={5} />
      <Explanation set={set} record={record} finding={finding} />
      <h3>Where</h3>
      <dl class="facts">
        <dt>Location</dt>
        <dd>
          <SourceLink at={finding} params={paramsShowing(record)} />
        </dd>
        <dt>Function</dt>
        <dd class="function">{finding.function}</dd>
        {finding.callee !== null && (
          <>
            <dt>Callee</dt>
            <dd class="function">{finding.callee}</dd>
          </>
        )}
        {finding.hotness !== null && (
          <>
            <dt>Hotness</dt>
            <dd>
              <Hotness value={finding.hotness} /> {formatCount(finding.hotness)}
            </dd>
          </>
        )}
      </dl>
      {evidence.length > 0 && <h3>What the compiler said</h3>}
      {evidence.slice(0, EVIDENCE_SHOWN).map((row) => (
        <p key={row}>
          <KindBadge pools={remarks.pools} type={remarks.type(row)} />{' '}
          <Message set={set} list={remarks.arguments(row)} />
        </p>
      ))}
      {finding.file !== null && (
        <p>
          <SourceLink at={finding} params={RAW_LAYER}>
            Raw remarks at this line
          </SourceLink>
        </p>
      )}
    </>
  );
}
