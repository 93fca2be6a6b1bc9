import {
  closeSearchPanel,
  findNext,
  findPrevious,
  getSearchQuery,
  SearchQuery,
  setSearchQuery,
} from '@codemirror/search';
import { type EditorView, type Panel, runScopeHandlers } from '@codemirror/view';
import { render, type VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { plural } from '../../src/analysis/words.ts';
import { Toggle } from '../ui/controls.tsx';
import { escapeRegex } from '../ui/search.ts';

/** The editor's own cursor would take seconds to go through a long file. */
function describeMatches(lines: string[], { search, regexp, caseSensitive, valid }: SearchQuery): string {
  if (search === '') return '';
  if (!valid) return 'Not a valid regex';
  const pattern = new RegExp(regexp ? search : escapeRegex(search), caseSensitive ? 'u' : 'iu');
  const count = lines.reduce((sum, line) => sum + Number(pattern.test(line)), 0);
  return count === 0 ? 'No match' : `On ${plural(count, 'line')}`;
}

function FindBar({ view, lines }: { view: EditorView; lines: string[] }): VNode {
  const query = getSearchQuery(view.state);
  const matches = useMemo(() => describeMatches(lines, query), [query]);
  const change = (changes: Partial<SearchQuery>): void =>
    view.dispatch({ effects: setSearchQuery.of(new SearchQuery({ ...query, ...changes, literal: true })) });
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Enter' && matches !== 'No match') (event.shiftKey ? findPrevious : findNext)(view);
    else if (runScopeHandlers(view, event, 'search-panel')) event.preventDefault();
  };
  return (
    <>
      <input
        main-field="true"
        value={query.search}
        placeholder="Find in this file"
        aria-label="Find in this file"
        spellcheck={false}
        onInput={({ currentTarget }) => change({ search: currentTarget.value })}
        onKeyDown={onKeyDown}
      />
      <span class="group">
        <button type="button" aria-label="Previous match" title="Shift+Enter" onClick={() => findPrevious(view)}>
          ↑
        </button>
        <button type="button" aria-label="Next match" title="Enter" onClick={() => findNext(view)}>
          ↓
        </button>
      </span>
      <Toggle isOn={query.caseSensitive} onToggle={() => change({ caseSensitive: !query.caseSensitive })}>
        match case
      </Toggle>
      <Toggle isOn={query.regexp} onToggle={() => change({ regexp: !query.regexp })}>
        regex
      </Toggle>
      <span role="status">{matches}</span>
      <button type="button" class="icon-button" aria-label="Close the search" onClick={() => closeSearchPanel(view)}>
        ×
      </button>
    </>
  );
}

/** The source's search bar. It takes text as it stands, backslashes and all, and says how often it occurs. */
export function findPanel(view: EditorView, lines: string[]): Panel {
  const dom = Object.assign(document.createElement('div'), { className: 'toolbar find' });
  const update = (): void => render(<FindBar view={view} lines={lines} />, dom);
  update();
  return {
    dom,
    top: true,
    update,
    mount: () => dom.querySelector('input')?.select(),
    destroy: () => render(null, dom),
  };
}
