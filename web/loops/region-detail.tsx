import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatFigure, partOf } from '../../src/analysis/throughput/words.ts';
import type { ReportedRegion } from '../../src/model/report/loops-section.ts';
import { AssemblyLink } from '../assembly/assembly-link.tsx';
import { ContentLines } from '../findings/contents.tsx';
import { VerdictBadge } from '../findings/finding-parts.tsx';
import { FullName } from '../ui/function-name.tsx';
import { SourceLink } from '../ui/places.tsx';
import { Prose } from '../ui/text.tsx';
import { InstructionTable } from './instruction-table.tsx';
import { type Focus, LinkedSource } from './linked-source.tsx';
import { Timeline } from './timeline.tsx';

function Figures({ region }: { region: ReportedRegion }): VNode {
  const figures: [string | null, string][] = [
    [formatFigure(region.cyclesPerIteration), region.sumsPaths ? 'cycles, all paths' : 'cycles per iteration'],
    [region.cyclesPerElement === null ? null : formatFigure(region.cyclesPerElement), 'per element'],
    [formatFigure(region.ipc), 'IPC'],
    [String(region.uops), 'µops'],
  ];
  return (
    <p class="figures">
      {figures.map(
        ([value, label]) =>
          value && (
            <span key={label}>
              <b>{value}</b> {label}
            </span>
          ),
      )}
      <span>
        on {region.cpu}. Bottleneck: <strong>{region.bottleneck}</strong>
      </span>
    </p>
  );
}

/** One loop or marked region: its source beside its assembly, and below them its way through the pipeline. */
export function RegionDetail({ region }: { region: ReportedRegion }): VNode {
  const [focus, setFocus] = useState<Focus>(null);
  const { finding, simulation } = region;
  return (
    <div class="region">
      <h2>
        {partOf(region)} at <SourceLink at={region} />{' '}
        {finding && <VerdictBadge topic="loop" verdict={finding.verdict} />}
      </h2>
      <p class="muted">
        in <FullName name={region.function} />{' '}
        <AssemblyLink at={{ ...region, params: { finding: finding?.id } }} symbol={region.symbol} />
      </p>
      {region.modelApplies && <Figures region={region} />}
      <div class="contents">
        <ContentLines contents={region.contains} file={region.file} />
      </div>
      {region.warnings.map((warning) => (
        <p key={warning} class="caveat warn">
          <Prose text={warning} />{' '}
        </p>
      ))}
      <div class="beside">
        <LinkedSource region={region} focus={focus} onFocus={setFocus} />
        <InstructionTable region={region} focus={focus} onFocus={setFocus} />
      </div>
      {region.modelApplies && simulation && simulation.timeline.length > 0 && (
        <Timeline region={region} timeline={simulation.timeline} />
      )}
    </div>
  );
}
