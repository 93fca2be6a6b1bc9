import type { VNode } from 'preact';
import { formatCount, plural } from '../../src/analysis/words.ts';
import { loadHottestRemarks } from '../data/remarks.ts';
import { index } from '../data/scripts.ts';
import { remarkColumns } from '../remarks/remarks-view.tsx';
import { href } from '../route.ts';
import { DataTable } from '../ui/data-table.tsx';
import { Card, Load } from '../ui/parts.tsx';
import { chartedTotal, RemarkCharts } from './charts.tsx';
import { RollUps, TopFindings, VerdictTiles } from './findings.tsx';
import { Notices } from './notices.tsx';

function Headline(): VNode {
  const total = index.types.reduce((sum, type) => sum + type.total, 0);
  const bookkeeping =
    total > chartedTotal ? ` (charts leave out ${formatCount(total - chartedTotal)} of bookkeeping)` : '';
  const facts = [
    `${plural(total, 'remark')} from ${plural(index.inputFiles, 'file')}${bookkeeping}`,
    ...index.compilers,
  ];
  return (
    <header class="headline">
      <h1>{index.title}</h1>
      <p class="muted">{facts.join(' · ')}</p>
    </header>
  );
}

const Hottest = (): VNode => (
  <Card title="Hottest remarks" aside={<a href={href('remarks')}>All remarks</a>}>
    <Load load={loadHottestRemarks} keys={[]}>
      {(set) => (
        <DataTable
          label="Hottest remarks"
          items={set.remarks.rows()}
          columns={remarkColumns(set).map(({ id: _, ...column }) => column)}
        />
      )}
    </Load>
  </Card>
);

export const Overview = (): VNode => (
  <div class="page">
    <div class="overview">
      <Headline />
      <Notices />
      {index.findings.total > 0 ? (
        <>
          <VerdictTiles />
          <div class="columns">
            <div class="stack">
              <RollUps />
              <TopFindings />
            </div>
            <div class="stack">
              <RemarkCharts />
            </div>
          </div>
        </>
      ) : (
        <div class="columns even">
          <RemarkCharts />
        </div>
      )}
      {index.hottestRows > 0 && <Hottest />}
    </div>
  </div>
);
