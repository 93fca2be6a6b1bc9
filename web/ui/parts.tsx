import type { ComponentChildren, VNode } from 'preact';
import { formatCount } from '../../src/analysis/words.ts';
import { index } from '../data/scripts.ts';
import { href, useRoute } from '../route.ts';
import { useAsync, useKeys } from './hooks.ts';
import { Prose } from './text.tsx';

interface Parent {
  children?: ComponentChildren;
}

/** Each is a CSS class that sets `--tone`. */
export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'neutral';

export const Badge = ({ tone = 'neutral', title, children }: Parent & { tone?: Tone; title?: string }): VNode => (
  <span class={`badge ${tone}`} title={title}>
    {children}
  </span>
);

export interface BarPart {
  value: number;
  tone: Tone;
  label?: string;
}

/** A stacked bar, which fills its container when its parts add up to `max`. */
export const Bar = ({ parts, max }: { parts: BarPart[]; max: number }): VNode => (
  <span class="bar">
    {parts
      .filter(({ value }) => value > 0)
      .map(({ value, tone, label }) => (
        <span
          key={label ?? tone}
          class={tone}
          style={{ width: `${(100 * value) / max}%` }}
          title={label && `${formatCount(value)} ${label}`}
        />
      ))}
  </span>
);

/** Hotness as a share of the report's hottest remark. `isExact` adds the count itself. */
export function Hotness({ value, isExact }: { value: bigint | null; isExact?: boolean }): VNode | null {
  if (value === null) return null;
  const share = Math.min(100, (100 * Number(value)) / Math.max(index.maxHotness, 1));
  return (
    <>
      <span class="hotness" style={{ '--share': `${share}%` }} title={`Hotness ${formatCount(value)}`}>
        {share > 0 && share < 0.1 ? '<0.1' : share.toFixed(share < 10 ? 1 : 0)}%
      </span>
      {isExact && ` ${formatCount(value)}`}
    </>
  );
}

export const Card = ({ title, aside, children }: Parent & { title: string; aside?: ComponentChildren }): VNode => (
  <section class="card" aria-label={title}>
    <header>
      <h2>{title}</h2>
      {aside && <span class="aside">{aside}</span>}
    </header>
    {children}
  </section>
);

export const Empty = ({ children }: Parent): VNode => <p class="empty">{children}</p>;

export const Toolbar = ({ children }: Parent): VNode => <div class="toolbar">{children}</div>;

/** The line under a view. It offers to clear the URL's parameters `filters`, if any is set. */
export function Status({ children, filters, notes = [] }: Parent & { filters: string[]; notes?: string[] }): VNode {
  const { view, params } = useRoute();
  const cleared = Object.fromEntries([...filters, 'row'].map((name) => [name, null]));
  return (
    <footer class="status">
      <output>{children}</output>
      {notes.map((note) => (
        <span key={note}>
          <Prose text={note} />
        </span>
      ))}
      {filters.some((name) => name in params) && <a href={href(view, { ...params, ...cleared })}>Clear filters</a>}
    </footer>
  );
}

/** Terms and their values. One whose value is null, false or empty is left out. */
export const Facts = ({ of }: { of: Record<string, ComponentChildren> }): VNode => (
  <dl class="facts">
    {Object.entries(of).flatMap(([term, value]) =>
      value ? [<dt key={term}>{term}</dt>, <dd key={`${term} value`}>{value}</dd>] : [],
    )}
  </dl>
);

interface SplitProps extends Parent {
  detail?: ComponentChildren;
  onClose?(): void;
  /** For details that need the window's whole width. */
  isStacked?: boolean;
}

/** A view's main part, with a panel of details beside it while `detail` is given. */
export function Split({ children, detail, onClose, isStacked }: SplitProps): VNode {
  useKeys({ Escape: detail ? onClose : undefined });
  return (
    <div class={isStacked ? 'split stacked' : 'split'}>
      {children}
      {detail && (
        <aside class="detail" aria-label="Details">
          <button type="button" class="icon-button close" aria-label="Close" title="Close (Esc)" onClick={onClose}>
            ×
          </button>
          {detail}
        </aside>
      )}
    </div>
  );
}

/** Shows `children` once `load` has its result. */
export function Load<T>(props: {
  load: () => Promise<T>;
  keys: unknown[];
  children: (value: T) => ComponentChildren;
}): ComponentChildren {
  const loaded = useAsync(props.load, props.keys);
  if (loaded.error) {
    return (
      <p class="empty bad" role="alert">
        {loaded.error.message}
      </p>
    );
  }
  return 'value' in loaded ? props.children(loaded.value as T) : <p class="empty loading">Loading…</p>;
}
