import type { VNode } from 'preact';
import { formatFigure, partOf } from '../../src/analysis/throughput/words.ts';
import { plural } from '../../src/analysis/words.ts';
import { groupBy } from '../../src/model/multimap.ts';
import type { LoopsSection, ReportedRegion } from '../../src/model/report/loops-section.ts';
import type { Extension, LineAnnotation } from '../extension.ts';
import { href } from '../route.ts';
import { Badge } from '../ui/parts.tsx';
import { placeInWords } from '../ui/places.tsx';
import { LoopsView } from './loops-view.tsx';
import './loops.css';

/** One figure, or the range over a generic's instances and a loop's inlined copies. */
function describeCycles(regions: ReportedRegion[]): string | null {
  const simulated = regions.filter(({ modelApplies }) => modelApplies);
  if (simulated.length === 0) return null;
  const sumsPaths = simulated.some((region) => region.sumsPaths);
  const isPerElement = !sumsPaths && simulated.every(({ cyclesPerElement }) => cyclesPerElement !== null);
  const cycles = simulated.map((region) => (isPerElement ? region.cyclesPerElement : region.cyclesPerIteration) ?? 0);
  const range = new Set([Math.min(...cycles), Math.max(...cycles)].map(formatFigure));
  return `${[...range].join(' to ')} cycles${sumsPaths ? ', all paths' : isPerElement ? ' per element' : ' per iteration'}`;
}

function CyclesBadge({ regions }: { regions: ReportedRegion[] }): VNode {
  const bodies = regions.filter(({ role }) => !role.endsWith('remainder'));
  const [first, ...others] = bodies.length > 0 ? bodies : regions;
  const cycles = describeCycles([first, ...others]);
  const title =
    others.length > 0
      ? [`${plural(others.length + 1, 'copy', 'copies')} on ${first.cpu}`]
      : [`${partOf(first)} on ${first.cpu}`, first.bottleneck, ...first.warnings];
  return (
    <a class="badge-link" href={href('loops', { at: placeInWords(first) })}>
      <Badge tone={cycles === null ? 'neutral' : 'info'} title={title.filter(Boolean).join('\n')}>
        {cycles ?? 'assembly'}
      </Badge>
    </a>
  );
}

export function annotateLoops({ regions }: LoopsSection, file: string): LineAnnotation[] {
  const byLine = groupBy(
    regions.filter((region) => region.file === file && region.line !== null),
    ({ line }) => line as number,
  );
  return Array.from(byLine, ([line, onLine]) => ({ line, badge: <CyclesBadge regions={onLine} /> }));
}

export const loops: Extension<LoopsSection> = { View: LoopsView };
