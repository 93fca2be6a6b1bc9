import type { ComponentChildren, VNode } from 'preact';
import { isMangled } from '../../src/analysis/demangle.ts';
import { formatCount, formatShare } from '../../src/analysis/words.ts';
import { KINDS } from '../../src/model/remark.ts';
import {
  BOOKKEEPING_PASSES,
  OUTCOMES,
  type OutcomeCounts,
  outcomeOf,
  type TypeCount,
} from '../../src/model/report/report-index.ts';
import { loadDemangler } from '../data/names.ts';
import { index } from '../data/scripts.ts';
import { KIND_LABELS, OUTCOME_TONES, remarksOfFunction } from '../remarks/filters.tsx';
import { href, sourceHref } from '../route.ts';
import { FunctionName } from '../ui/function-name.tsx';
import { useAsync } from '../ui/hooks.ts';
import { Bar, type BarPart, Card } from '../ui/parts.tsx';
import { FileName } from '../ui/places.tsx';

const ROWS = 10;

interface ChartRow {
  label: ComponentChildren;
  link: string;
  counts: OutcomeCounts;
}

export const sumOf = ({ missed, passed, analysis }: OutcomeCounts): number => missed + passed + analysis;

const outcomeParts = (counts: OutcomeCounts): BarPart[] =>
  OUTCOMES.map((outcome) => ({ value: counts[outcome], tone: OUTCOME_TONES[outcome], label: outcome }));

function countsOf(types: TypeCount[]): OutcomeCounts {
  const counts = { missed: 0, passed: 0, analysis: 0 };
  for (const { kind, total } of types) counts[outcomeOf(kind)] += total;
  return counts;
}

const types = index.types.filter(({ pass }) => !BOOKKEEPING_PASSES.includes(pass));
/** Without bookkeeping, as in the table. */
export const chartedTotal = sumOf(countsOf(types));

function Chart({
  title,
  rows,
  more,
  isWide,
}: {
  title: string;
  rows: ChartRow[];
  more?: string;
  isWide?: boolean;
}): VNode | null {
  const largest = rows.filter(({ counts }) => sumOf(counts) > 0).sort((a, b) => sumOf(b.counts) - sumOf(a.counts));
  if (largest.length === 0) return null;
  const rest = largest.length - ROWS;
  return (
    <Card title={title} aside={more && rest > 0 && <a href={more}>{formatCount(rest)} more</a>}>
      <div class={isWide ? 'chart wide' : 'chart'}>
        {largest.slice(0, ROWS).map(({ label, link, counts }) => (
          <a key={link} href={link}>
            <span class="label">{label}</span>
            <Bar parts={outcomeParts(counts)} max={sumOf(largest[0].counts)} />
            <span class="right">{formatCount(sumOf(counts))}</span>
            <span class="right muted">{formatShare(sumOf(counts), chartedTotal)}</span>
          </a>
        ))}
      </div>
    </Card>
  );
}

export function RemarkCharts(): VNode {
  const { topFunctions, files } = index;
  const demangle = useAsync(() => loadDemangler(topFunctions.some(({ symbol }) => isMangled(symbol))), []).value;
  const byKind = KINDS.map((kind) => ({
    label: KIND_LABELS[kind],
    link: href('remarks', { kind }),
    counts: countsOf(types.filter((type) => type.kind === kind)),
  }));
  const byPass = [...new Set(types.map(({ pass }) => pass))].map((pass) => ({
    label: pass || '(none)',
    link: href('remarks', { pass }),
    counts: countsOf(types.filter((type) => type.pass === pass)),
  }));
  // Library headers hold remarks on the user's functions too, but are nowhere to start reading.
  const byFile = files
    .filter(({ owner, bytes }) => owner === 'user' || bytes)
    .map(({ name, counts }) => ({ label: <FileName name={name} />, link: sourceHref(name), counts }));
  const byFunction = topFunctions.map(({ symbol, counts }) => ({
    label: demangle && <FunctionName name={demangle(symbol)} />,
    link: remarksOfFunction(symbol),
    counts,
  }));
  return (
    <>
      <Chart title="Remarks by kind" rows={byKind} />
      <Chart title="Remarks by pass" rows={byPass} more={href('remarks', { sort: 'pass' })} />
      <Chart title="Top files" isWide rows={byFile} more={href('source')} />
      <Chart title="Top functions" isWide rows={byFunction} />
    </>
  );
}
