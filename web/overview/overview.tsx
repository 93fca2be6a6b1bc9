import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { formatCount, plural } from '../../src/analysis/words.ts';
import { loadHottestRemarks } from '../data/remarks.ts';
import { index } from '../data/scripts.ts';
import { remarkColumns } from '../remarks/remarks-view.tsx';
import { href } from '../route.ts';
import { DataTable } from '../ui/data-table.tsx';
import { useKeptScroll } from '../ui/kept.ts';
import { Load } from '../ui/loading.tsx';
import { Card, Empty } from '../ui/parts.tsx';
import { chartedTotal, RemarkCharts } from './charts.tsx';
import { RollUps, TopFindings, VerdictTiles } from './findings.tsx';
import { Notices } from './notices.tsx';

const total = index.types.reduce((sum, type) => sum + type.total, 0);

function Headline(): VNode {
  const bookkeeping =
    total > chartedTotal ? ` (charts leave out ${formatCount(total - chartedTotal)} of bookkeeping)` : '';
  const facts = [
    `${plural(total, 'remark')} from ${plural(index.inputFiles, 'file')}${bookkeeping}`,
    ...index.compilers,
  ];
  return (
    <header>
      <h2>{index.title}</h2>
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

/** A page that the keyboard scrolls. */
function Page({ children }: { children: ComponentChildren }): VNode {
  const page = useRef<HTMLDivElement>(null);
  useKeptScroll(page, 'page');
  useLayoutEffect(() => page.current?.focus({ preventScroll: true }), []);
  return (
    <div class="page" ref={page} tabIndex={-1}>
      {children}
    </div>
  );
}

export const Overview = (): VNode => (
  <Page>
    <div class="overview">
      <Headline />
      <Notices />
      {total === 0 && (
        <Empty>
          This report has no remarks.{index.leftOut.length === 0 && ' Was the code compiled with optimization?'}
        </Empty>
      )}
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
  </Page>
);
