import type { VNode } from 'preact';
import { describeFinding } from '../../src/analysis/findings/describe.ts';
import { formatCount } from '../../src/analysis/words.ts';
import { loadAnnotations } from '../extensions.tsx';
import { KindBadge, Message, RAW_LAYER } from '../remarks/remark-parts.tsx';
import { FullName } from '../ui/function-name.tsx';
import { useAsync } from '../ui/hooks.ts';
import { Facts, Hotness } from '../ui/parts.tsx';
import { SourceLink } from '../ui/places.tsx';
import { Snippet } from '../ui/snippet.tsx';
import { Prose } from '../ui/text.tsx';
import { paramsShowing } from './filters.ts';
import { Explanation, type FindingProps } from './finding-parts.tsx';

const EVIDENCE_SHOWN = 8;

export function FindingDetail({ set, record }: FindingProps): VNode {
  const { remarks } = set;
  const finding = describeFinding(set, record);
  // Copies of a loop or call often draw the same words.
  const byWords = new Map(
    [...record.reasons, ...record.outcomes].map((row) => [`${remarks.type(row)} ${remarks.arguments(row)}`, row]),
  );
  const evidence = [...byWords.values()];
  const annotations = useAsync(() => loadAnnotations(finding.file ?? ''), [finding.file]).value ?? [];
  const badges = annotations.filter(({ line }) => line === finding.line);
  return (
    <>
      <h2>
        <Prose text={finding.headline} />
      </h2>
      <Snippet at={finding} after={5} />
      <Explanation finding={finding} />
      <h3>Where</h3>
      <Facts
        of={{
          Location: <SourceLink at={finding} params={paramsShowing(record)} />,
          Function: <FullName name={finding.function} />,
          Callee: finding.callee !== null && <FullName name={finding.callee} />,
          Hotness: finding.hotness !== null && <Hotness value={finding.hotness} isExact />,
          'On this line': badges.length > 0 && badges.map(({ badge }) => [badge, ' ']),
        }}
      />
      {evidence.length > 0 && <h3>What the compiler said</h3>}
      {evidence.slice(0, EVIDENCE_SHOWN).map((row) => (
        <p key={row}>
          <KindBadge pools={remarks.pools} type={remarks.type(row)} />{' '}
          <Message set={set} list={remarks.arguments(row)} isBrief />
        </p>
      ))}
      {evidence.length > EVIDENCE_SHOWN && (
        <p class="muted">and {formatCount(evidence.length - EVIDENCE_SHOWN)} more</p>
      )}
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
