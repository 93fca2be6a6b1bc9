import type { ComponentChildren, VNode } from 'preact';
import { isMangled } from '../../src/analysis/demangle.ts';
import { formatCount, formatShare } from '../../src/analysis/words.ts';
import { KINDS } from '../../src/model/remark.ts';
import {
  BOOKKEEPING_PASSES,
  OUTCOMES,
  type Outcome,
  type OutcomeCounts,
  outcomeOf,
  type TypeCount,
} from '../../src/model/report/report-index.ts';
import { loadDemangler } from '../data/names.ts';
import { index } from '../data/scripts.ts';
import { remarksOfFunction } from '../remarks/filters.tsx';
import { KIND_LABELS, OUTCOME_TONES } from '../remarks/kinds.ts';
import { href, type Params, sourceHref } from '../route.ts';
import { FunctionName } from '../ui/function-name.tsx';
import { useAsync } from '../ui/loading.tsx';
import { Bar, type BarPart, Card } from '../ui/parts.tsx';
import { FileName } from '../ui/places.tsx';
import { ShortList } from '../ui/short-list.tsx';

const ROWS = 10;

interface ChartRow {
  label: ComponentChildren;
  /** A link to its remarks, or to those of them that `params` select. */
  linkTo(params?: Params): string;
  counts: OutcomeCounts;
}

export const sumOf = ({ missed, passed, analysis }: OutcomeCounts): number => missed + passed + analysis;

const kindsOf = (outcome: Outcome): string =>
  KINDS.filter((kind) => outcomeOf(kind) === outcome && index.types.some((type) => type.kind === kind)).join(',');

const outcomeParts = ({ counts, linkTo }: ChartRow): BarPart[] =>
  OUTCOMES.map((outcome) => ({
    value: counts[outcome],
    tone: OUTCOME_TONES[outcome],
    label: outcome,
    link: linkTo({ kind: kindsOf(outcome) }),
  }));

function countsOf(types: TypeCount[]): OutcomeCounts {
  const counts = { missed: 0, passed: 0, analysis: 0 };
  for (const { kind, total } of types) counts[outcomeOf(kind)] += total;
  return counts;
}

const types = index.types.filter(({ pass }) => !BOOKKEEPING_PASSES.includes(pass));
/** Without bookkeeping, as in the table. */
export const chartedTotal = sumOf(countsOf(types));

function Chart({ title, rows, isWide }: { title: string; rows: ChartRow[]; isWide?: boolean }): VNode | null {
  const largest = rows.filter(({ counts }) => sumOf(counts) > 0).sort((a, b) => sumOf(b.counts) - sumOf(a.counts));
  if (largest.length === 0) return null;
  return (
    <Card title={title}>
      <div class={isWide ? 'chart wide' : 'chart'}>
        <ShortList name={title} items={largest} shown={ROWS}>
          {(row) => (
            <div key={row.linkTo()}>
              <a class="plain" href={row.linkTo()}>
                <span class="label">{row.label}</span>
                <span class="right count">{formatCount(sumOf(row.counts))}</span>
                <span class="right muted">{formatShare(sumOf(row.counts), chartedTotal)}</span>
              </a>
              <Bar parts={outcomeParts(row)} max={sumOf(largest[0].counts)} />
            </div>
          )}
        </ShortList>
      </div>
    </Card>
  );
}

export function RemarkCharts(): VNode {
  const { topFunctions, files } = index;
  const demangle = useAsync(() => loadDemangler(topFunctions.some(({ symbol }) => isMangled(symbol))), []).value;
  const byKind = KINDS.map((kind) => ({
    label: KIND_LABELS[kind],
    linkTo: () => href('remarks', { kind }),
    counts: countsOf(types.filter((type) => type.kind === kind)),
  }));
  const byPass = [...new Set(types.map(({ pass }) => pass))].map((pass) => ({
    label: pass || '(none)',
    linkTo: (params?: Params) => href('remarks', { pass, ...params }),
    counts: countsOf(types.filter((type) => type.pass === pass)),
  }));
  // Library headers hold remarks on the user's functions too, but are nowhere to start reading.
  const byFile = files
    .filter(({ owner, bytes }) => owner === 'user' || bytes)
    .map(({ name, counts }) => ({
      label: <FileName name={name} />,
      linkTo: (params?: Params) => sourceHref(name, null, { layer: 'remarks', ...params }),
      counts,
    }));
  const byFunction = topFunctions.map(({ symbol, counts }) => ({
    label: demangle && <FunctionName name={demangle(symbol)} />,
    linkTo: (params?: Params) => remarksOfFunction(symbol, params),
    counts,
  }));
  return (
    <>
      <Chart title="Remarks by kind" rows={byKind} />
      <Chart title="Remarks by pass" rows={byPass} />
      <Chart title="Top files" isWide rows={byFile} />
      <Chart title="Top functions" isWide rows={byFunction} />
    </>
  );
}
