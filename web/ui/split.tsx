import type { ComponentChildren, VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { isOn, type Params, setParams, useRoute } from '../route.ts';
import { useKeys } from './hooks.ts';
import { useKeptScroll } from './kept.ts';

/** Selects what `params` name, and opens its details. */
export const select = (params: Params): void => setParams({ ...params, details: null }, 'replace');

/** The selected row, kept in the URL as `row`. Spread it into a table's props. */
export function useSelectedRow(): { selected: number; onSelect(index: number): void } {
  const row = Number(useRoute().params.row ?? -1);
  return { selected: Number.isInteger(row) ? row : -1, onSelect: (index) => select({ row: index }) };
}

interface DetailProps {
  children: ComponentChildren;
  /** Tells apart what the details are about, such as the selected row's number. */
  subject?: string | number;
}

function Detail({ children, subject }: DetailProps): VNode {
  const panel = useRef<HTMLElement>(null);
  // The row stays selected, for the keys to go on from.
  const close = (): void => setParams({ details: 0 }, 'replace');
  useKeys({ Escape: close });
  useKeptScroll(panel, 'details', String(subject));
  return (
    <aside ref={panel} class="detail" aria-label="Details">
      <button type="button" class="icon-button close" aria-label="Close" title="Close (Esc)" onClick={close}>
        ×
      </button>
      <div key={subject}>{children}</div>
    </aside>
  );
}

interface SplitProps extends DetailProps {
  detail?: ComponentChildren;
  /** For details that need the window's whole width. */
  isStacked?: boolean;
}

/** A view's main part, with a panel of details beside it while `detail` is given. */
export function Split({ children, detail, subject, isStacked }: SplitProps): VNode {
  const { details = '1' } = useRoute().params;
  return (
    <div class={isStacked ? 'split stacked' : 'split'}>
      {children}
      {detail && isOn(details) && <Detail subject={subject}>{detail}</Detail>}
    </div>
  );
}
