import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { formatCount } from '../../src/analysis/words.ts';
import type { ReportFile } from '../../src/model/report/report-index.ts';
import { hasContent, index, rankingIn } from '../data/scripts.ts';
import { sumOf } from '../overview/charts.tsx';
import { currentRoute, href, setParams, useRoute } from '../route.ts';
import { shareColumn } from '../ui/columns.tsx';
import { SearchBox } from '../ui/controls.tsx';
import { type Column, DataTable } from '../ui/data-table.tsx';
import { Toolbar } from '../ui/parts.tsx';
import { FileName } from '../ui/places.tsx';
import { search } from '../ui/search.ts';

/** The user's files first, then those with text, and of those the hottest or the busiest. */
export const listedFiles = index.files
  .filter(hasContent)
  .sort(
    (a, b) =>
      Number(b.owner === 'user') - Number(a.owner === 'user') ||
      Number(b.bytes !== null) - Number(a.bytes !== null) ||
      (b.share ?? 0) - (a.share ?? 0) ||
      rankingIn(b) - rankingIn(a) ||
      sumOf(b.counts) - sumOf(a.counts),
  );

const NAME_COLUMN: Column<ReportFile> = {
  title: 'File',
  width: 'minmax(0, 1fr)',
  cell: ({ name, bytes }) => (
    <a
      class={bytes ? 'plain' : 'plain textless'}
      href={href('source', { ...currentRoute().params, file: name, line: null, finding: null })}
    >
      <FileName name={name} />
    </a>
  ),
};

const SHARE_COLUMNS = listedFiles.some(({ share }) => share)
  ? [{ ...shareColumn<ReportFile>(({ share }) => share), id: undefined, width: '60px' }]
  : [];

/** Counts what the layer in view shows. */
const countColumn = (isRaw: boolean): Column<ReportFile> => ({
  title: isRaw ? 'Remarks' : 'To act on',
  width: '78px',
  right: true,
  cell: (file) => {
    const count = isRaw ? sumOf(file.counts) : rankingIn(file);
    return count > 0 && formatCount(count);
  },
});

export function FileList({ current, isRaw }: { current?: ReportFile; isRaw: boolean }): VNode {
  const query = useRoute().params.files;
  const files = useMemo(() => search(listedFiles, query, ({ name }) => [name]), [query]);
  const selected = current ? files.indexOf(current) : -1;
  const open = (at: number): void => files[at] && setParams({ file: files[at].name, line: null, finding: null });
  const onKey = (key: string): void => {
    if (key === 'ArrowDown' || key === 'ArrowUp') open(selected + (key === 'ArrowDown' ? 1 : -1));
    if (key === 'Enter' && selected < 0) open(0);
  };
  return (
    <nav class={SHARE_COLUMNS.length > 0 ? 'files with-shares' : 'files'} aria-label="Files">
      <Toolbar>
        <SearchBox param="files" placeholder="Find a file" hotkey="f" size="wide" onKey={onKey} />
      </Toolbar>
      <DataTable
        label="Files"
        items={files}
        columns={[NAME_COLUMN, ...SHARE_COLUMNS, countColumn(isRaw)]}
        selected={selected}
        onSelect={open}
        empty="No file matches."
        passive
      />
    </nav>
  );
}
