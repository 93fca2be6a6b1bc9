import type { VNode } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import { formatCount } from '../../src/analysis/words.ts';
import type { ReportFile } from '../../src/model/report/report-index.ts';
import { index } from '../data/scripts.ts';
import { FileName, sumOf } from '../overview/charts.tsx';
import { wordsIn } from '../remarks/search.ts';
import { currentRoute, href, setParams } from '../route.ts';
import { type Column, DataTable } from '../ui/data-table.tsx';
import { useKeys } from '../ui/hooks.ts';

/** The user's files first, then those with text, and of those the busiest. */
export const listedFiles = index.files
  .filter(({ rows, findings, bytes }) => rows || findings || bytes)
  .sort(
    (a, b) =>
      Number(b.owner === 'user') - Number(a.owner === 'user') ||
      Number(b.bytes !== null) - Number(a.bytes !== null) ||
      b.ranking - a.ranking ||
      sumOf(b.counts) - sumOf(a.counts),
  );

const COLUMNS: Column<ReportFile>[] = [
  {
    title: 'File',
    width: 'minmax(0, 1fr)',
    cell: ({ name, bytes }) => (
      <a
        class={bytes ? 'plain' : 'plain textless'}
        href={href('source', { ...currentRoute().params, file: name, line: null })}
      >
        <FileName name={name} />
      </a>
    ),
  },
  { title: 'Findings', width: '72px', right: true, cell: ({ ranking }) => (ranking > 0 ? formatCount(ranking) : '') },
  {
    title: 'Remarks',
    width: '74px',
    right: true,
    cell: ({ counts }) => <span class="muted">{formatCount(sumOf(counts))}</span>,
  },
];

export function FileList({ current }: { current?: ReportFile }): VNode {
  const [query, setQuery] = useState('');
  const input = useRef<HTMLInputElement>(null);
  useKeys({ f: () => input.current?.select() });
  const files = useMemo(
    () => listedFiles.filter(({ name }) => wordsIn(query).every((word) => name.toLowerCase().includes(word))),
    [query],
  );
  const selected = current ? files.indexOf(current) : -1;
  const open = (at: number): void => files[at] && setParams({ file: files[at].name, line: null });
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    if (key === 'ArrowDown' || key === 'ArrowUp') open(selected + (key === 'ArrowDown' ? 1 : -1));
    if (key === 'Enter' && selected < 0) open(0);
    if (key === 'Enter' || key === 'Escape') input.current?.blur();
  };
  return (
    <nav class="files" aria-label="Files">
      <div class="toolbar">
        <label class="search wide">
          <input
            ref={input}
            placeholder="Find a file"
            aria-label="Find a file"
            spellcheck={false}
            onInput={(event) => setQuery(event.currentTarget.value)}
            onKeyDown={onKeyDown}
          />
          <kbd>f</kbd>
        </label>
      </div>
      <DataTable label="Files" items={files} columns={COLUMNS} selected={selected} onSelect={open} passive />
    </nav>
  );
}
