import type { VNode } from 'preact';
import { formatFigure, partOf, trusted } from '../../src/analysis/throughput/words.ts';
import type { Region, StoredThroughput } from '../../src/model/throughput.ts';
import type { Extension, LineAnnotation } from '../extension.ts';
import { href } from '../route.ts';
import { Badge } from '../ui/parts.tsx';
import { LoopsView } from './loops-view.tsx';
import './loops.css';

function CyclesBadge({ region, index }: { region: Region; index: number }): VNode {
  const perElement = region.sumsPaths ? null : trusted(region, 'cyclesPerElement');
  const cycles = perElement ?? trusted(region, 'cyclesPerIteration');
  const unit = region.sumsPaths ? ', all paths' : perElement === null ? ' per iteration' : ' per element';
  const text = cycles === null ? 'assembly' : `${formatFigure(cycles)} cycles${unit}`;
  const title = [`${partOf(region)} on ${region.cpu}`, region.bottleneck, ...region.warnings];
  return (
    <a class="badge-link" href={href('loops', { region: index })}>
      <Badge tone={cycles === null ? 'neutral' : 'info'} title={title.filter(Boolean).join('\n')}>
        {text}
      </Badge>
    </a>
  );
}

/** A line gets one badge, for its first region: a loop's main body comes before its remainders. */
function annotate({ regions }: StoredThroughput, file: string): LineAnnotation[] {
  const byLine = new Map<number, LineAnnotation>();
  regions.forEach((region, index) => {
    const { line } = region;
    if (region.file !== file || line === null || byLine.has(line)) return;
    byLine.set(line, { line, badge: <CyclesBadge region={region} index={index} /> });
  });
  return [...byLine.values()];
}

export const loops: Extension<StoredThroughput> = { View: LoopsView, annotate };
