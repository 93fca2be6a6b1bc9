import type { FunctionComponent, VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { formatCount } from '../src/analysis/words.ts';
import { index } from './data/scripts.ts';
import { extensions, WithSection } from './extensions.tsx';
import { FindingsView } from './findings/findings-view.tsx';
import { Help } from './help.tsx';
import { Overview } from './overview/overview.tsx';
import { RemarksView } from './remarks/remarks-view.tsx';
import { href, isPlainClick, lastHref, resume, useRoute } from './route.ts';
import { SourceView } from './source/source-view.tsx';
import { ThemeButton, toggleTheme } from './theme.tsx';
import { useKeys } from './ui/hooks.ts';
import { LoadFailure } from './ui/loading.tsx';
import { Empty } from './ui/parts.tsx';
import { Prose } from './ui/text.tsx';

interface Tab {
  name: string;
  title: string;
  count?: number | null;
  View: FunctionComponent;
}

const furtherTabs = extensions.map(({ name, title, extension: { View } }) => ({
  name,
  title,
  count: index.sections[name],
  View: () => <WithSection name={name} View={View} />,
}));

const TABS: Tab[] = [
  { name: 'overview', title: 'Overview', View: Overview },
  ...furtherTabs.filter(({ name }) => name === 'hot'),
  ...(index.findings.total > 0
    ? [{ name: 'findings', title: 'Findings', count: index.findings.ranking, View: FindingsView }]
    : []),
  { name: 'remarks', title: 'Remarks', View: RemarksView },
  { name: 'source', title: 'Source', View: SourceView },
  ...furtherTabs.filter(({ name }) => name !== 'hot'),
];

export function App(): VNode {
  const { view, params } = useRoute();
  const current = TABS.find(({ name }) => name === view);
  useEffect(() => {
    document.title = `${(view === 'source' && params.file) || (current?.title ?? view)} · ${index.title} · optlens`;
  });
  useKeys({ t: toggleTheme, ...Object.fromEntries(TABS.map((tab, i) => [i + 1, () => resume(tab.name)])) });
  return (
    <div class="app">
      <header class="top">
        <a class="brand" href={href('overview')}>
          <svg viewBox="0 0 16 16" aria-hidden="true">
            <circle cx="7" cy="7" r="5" />
            <path d="m11 11 3.5 3.5" />
          </svg>
          optlens
        </a>
        <h1 class="project">{index.title}</h1>
        <nav aria-label="Views">
          {TABS.map((tab) => (
            <a
              key={tab.name}
              href={lastHref(tab.name)}
              aria-current={tab === current ? 'page' : undefined}
              onClick={(event) => {
                if (!isPlainClick(event)) return;
                event.preventDefault();
                resume(tab.name);
              }}
            >
              {tab.title}
              {tab.count != null && <span class="count">{formatCount(tab.count)}</span>}
            </a>
          ))}
        </nav>
        <ThemeButton />
        <Help />
      </header>
      {index.warnings.map((warning) => (
        <p key={warning} class="banner" role="alert">
          <Prose text={warning} />
        </p>
      ))}
      <LoadFailure />
      <main key={view}>{current ? <current.View /> : <Empty>This report has no view called “{view}”.</Empty>}</main>
    </div>
  );
}
