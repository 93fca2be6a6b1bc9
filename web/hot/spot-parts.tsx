import type { VNode } from 'preact';
import { formatCount, formatShare } from '../../src/analysis/words.ts';
import type { HotSpots } from '../../src/model/hot-spots.ts';
import { VerdictBadge } from '../findings/finding-parts.tsx';
import { href } from '../route.ts';
import { FunctionName } from '../ui/function-name.tsx';
import { Badge, Bar } from '../ui/parts.tsx';
import { Prose } from '../ui/text.tsx';
import { PARTS, type Part, type SpotRow } from './spots.ts';

export const describeTotal = ({ total, unit, isOlder }: HotSpots): string =>
  `${formatCount(total)} ${unit}${isOlder ? ' of an older build' : ''}`;

/** Where the time goes. Each part leads to the spots that it sums. */
export function TimeBar({ split }: HotSpots): VNode {
  const parts = Object.entries(PARTS).map(([part, { label, tone }]) => ({
    value: split[part as Part],
    label,
    tone,
    link: href('hot', { part }),
  }));
  return (
    <div class="time">
      <Bar parts={parts} max={1} format={(value) => formatShare(value, 1)} />
      <p>
        {parts.map(({ value, label, tone, link }) => (
          <a key={label} class={`plain dotted ${tone}`} href={value > 0 ? link : undefined}>
            <b>{formatShare(value, 1)}</b> {label}
          </a>
        ))}
      </p>
    </div>
  );
}

const INDENT = 16;

export const SpotName = ({ spot, depth, isInSameFunction }: SpotRow): VNode => (
  <span class="spot-name label" style={{ paddingLeft: `${depth * INDENT}px` }}>
    {depth > 0 && <span class="branch" />}
    {spot.kind === 'loop' && <span>{isInSameFunction ? 'loop' : 'loop in '}</span>}
    {(spot.kind !== 'loop' || !isInSameFunction) && <FunctionName name={spot.function} />}
  </span>
);

export const SpotVerdict = ({ spot: { finding, library } }: SpotRow): VNode | null =>
  finding ? (
    <VerdictBadge topic="loop" verdict={finding.verdict} />
  ) : library ? (
    <Badge title={library}>outside</Badge>
  ) : null;

const SAID_BY_BADGE = /^(loop not vectorized|outer loop)([:;] |$)/;

/** A function's row stands for all its time, of which the summary describes only a part. */
export const SpotSummary = ({ spot: { kind, summary, share, totalShare } }: SpotRow): VNode => (
  <span class="muted" title={summary.replaceAll('`', '')}>
    {kind !== 'function' ? (
      <Prose text={summary.replace(SAID_BY_BADGE, '')} />
    ) : (
      share > 0 && share < totalShare && `${formatShare(share, 1)} ${summary}`
    )}
  </span>
);
