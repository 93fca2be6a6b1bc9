import type { VNode } from 'preact';
import { positionOf } from '../../src/analysis/describe.ts';
import { describeFinding } from '../../src/analysis/findings/describe.ts';
import { formatShare } from '../../src/analysis/words.ts';
import type { Finding } from '../../src/model/finding.ts';
import { loadAnnotations } from '../annotations.ts';
import { AssemblyLink } from '../assembly/assembly-link.tsx';
import { evidenceOf } from '../data/finding-shards.ts';
import { inRawLayer, KindBadge, Message } from '../remarks/remark-parts.tsx';
import { href } from '../route.ts';
import { FullName } from '../ui/function-name.tsx';
import { useAsync } from '../ui/loading.tsx';
import { Facts, Hotness } from '../ui/parts.tsx';
import { SourceLink } from '../ui/places.tsx';
import { ShortList } from '../ui/short-list.tsx';
import { Snippet } from '../ui/snippet.tsx';
import { Prose } from '../ui/text.tsx';
import { Explanation, type FindingProps, placeOfFinding } from './finding-parts.tsx';

const EVIDENCE_SHOWN = 8;

function Evidence({ set, record, finding }: FindingProps & { finding: Finding }): VNode | null {
  const { remarks } = set;
  const rows = evidenceOf(record);
  if (rows.length === 0) return null;
  // Copies of a loop or call often draw the same words.
  const byWords = new Map(rows.map((row) => [`${remarks.type(row)} ${remarks.arguments(row)}`, row]));
  const onItsLine = rows
    .map((row) => positionOf(set, remarks.location(row)))
    .find((at) => at?.file === finding.file && at?.line === finding.line);
  return (
    <>
      <h3>What the compiler said</h3>
      <ShortList name={`evidence ${finding.id}`} shown={EVIDENCE_SHOWN} items={[...byWords.values()]}>
        {(row) => (
          <p key={row}>
            <KindBadge pools={remarks.pools} type={remarks.type(row)} />{' '}
            <Message set={set} list={remarks.arguments(row)} isBrief />
          </p>
        )}
      </ShortList>
      <p class="links">
        <a href={href('remarks', { finding: finding.id, bookkeeping: finding.topic === 'registers' ? 1 : null })}>
          These remarks in full
        </a>
        {onItsLine && (
          <SourceLink at={inRawLayer({ ...onItsLine, isNoted: true })}>Raw remarks at this line</SourceLink>
        )}
      </p>
    </>
  );
}

export function FindingDetail({ set, record }: FindingProps): VNode {
  const finding = describeFinding(set, record);
  const at = placeOfFinding(finding);
  const annotations = useAsync(() => loadAnnotations(finding.file ?? ''), [finding.file]).value ?? [];
  const badges = annotations.filter(({ line }) => line === finding.line);
  return (
    <>
      <h2>
        <Prose text={finding.headline} />
      </h2>
      <Snippet at={at} after={5} />
      <Explanation finding={finding} />
      <h3>Where</h3>
      <Facts
        of={{
          Location: <SourceLink at={at} />,
          Function: <FullName name={finding.function} />,
          Callee: finding.callee !== null && <FullName name={finding.callee} />,
          Share: finding.share !== null && `${formatShare(finding.share, 1)} of the time`,
          'Judged by': finding.basis === 'machine-code' ? 'the machine code' : "the compiler's remarks",
          Hotness: finding.hotness !== null && <Hotness value={finding.hotness} isExact />,
          'On this line': badges.length > 0 && badges.map(({ badge }) => [badge, ' ']),
        }}
      />
      <p>
        <AssemblyLink at={at} />
      </p>
      <Evidence set={set} record={record} finding={finding} />
    </>
  );
}
