import type { ComponentChildren, VNode } from 'preact';
import { formatCount, formatShare, plural } from '../../src/analysis/words.ts';
import { index } from '../data/scripts.ts';
import { href, useRoute } from '../route.ts';
import { Prose } from './text.tsx';

interface Parent {
  children?: ComponentChildren;
}

/** Each is a CSS class that sets `--tone`. */
export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'special' | 'neutral';

export const Badge = ({ tone = 'neutral', title, children }: Parent & { tone?: Tone; title?: string }): VNode => (
  <span class={`badge ${tone}`} title={title}>
    {children}
  </span>
);

export interface BarPart {
  value: number;
  tone: Tone;
  label?: string;
  /** Leads to what this part counts. */
  link?: string;
}

interface BarProps {
  parts: BarPart[];
  max: number;
  format?(value: number): string;
}

/** A stacked bar, which fills its container when its parts add up to `max`. */
export const Bar = ({ parts, max, format = formatCount }: BarProps): VNode => (
  <span class="bar">
    {parts
      .filter(({ value }) => value > 0)
      .map(({ value, tone, label, link }) => {
        const Tag = link ? 'a' : 'span';
        return (
          <Tag
            key={label ?? tone}
            class={tone}
            href={link}
            tabIndex={link ? -1 : undefined}
            style={{ width: `${(100 * value) / max}%` }}
            title={label && `${format(value)} ${label}`}
          />
        );
      })}
  </span>
);

const inPercent = (share: number): string =>
  `${share > 0 && share < 0.001 ? '<0.1' : (100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;

/** A share of the time, from 0 to 1, on a bar that `of` fills. */
export const Share = ({ value, of = 1, title }: { value: number | null; of?: number; title?: string }): VNode | null =>
  value === null ? null : (
    <span
      class="hotness"
      style={{ '--share': `${(100 * value) / of}%` }}
      title={title ?? `${formatShare(value, 1)} of the time`}
    >
      {inPercent(value)}
    </span>
  );

/** Hotness as a share of the report's hottest remark. `isExact` adds the count itself. */
export function Hotness({ value, isExact }: { value: bigint | null; isExact?: boolean }): VNode | null {
  if (value === null) return null;
  return (
    <>
      <Share
        value={Math.min(1, Number(value) / Math.max(index.maxHotness, 1))}
        title={`Hotness ${formatCount(value)}`}
      />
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

/** "12 of 57 findings", or "57 findings" if those are all. */
export const countOf = (shown: number, whole: number, noun: string): string =>
  shown < whole ? `${formatCount(shown)} of ${plural(whole, noun)}` : plural(shown, noun);
