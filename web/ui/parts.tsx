import type { ComponentChildren, VNode } from 'preact';
import { formatPosition } from '../../src/analysis/describe.ts';
import { formatCount } from '../../src/analysis/words.ts';
import type { RecordedPosition } from '../../src/model/remark.ts';
import { fileNamed, index } from '../data/scripts.ts';
import { type Params, sourceHref } from '../route.ts';
import { useAsync, useKeys } from './hooks.ts';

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

/** Hotness as a share of the report's hottest remark. */
export function Hotness({ value }: { value: bigint | null }): VNode | null {
  if (value === null) return null;
  const share = Math.min(100, (100 * Number(value)) / Math.max(index.maxHotness, 1));
  return (
    <span class="hotness" style={{ '--share': `${share}%` }} title={`Hotness ${formatCount(value)}`}>
      {share > 0 && share < 0.1 ? '<0.1' : share.toFixed(share < 10 ? 1 : 0)}%
    </span>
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

/** A view's main part, with a panel of details beside it while `detail` is given. */
export function Split({
  children,
  detail,
  onClose,
}: Parent & { detail?: ComponentChildren; onClose?: () => void }): VNode {
  useKeys({ Escape: detail ? onClose : undefined });
  return (
    <div class="split">
      {children}
      {detail && (
        <aside class="detail" aria-label="Details">
          {onClose && (
            <button type="button" class="icon-button close" aria-label="Close" title="Close (Esc)" onClick={onClose}>
              ×
            </button>
          )}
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

export const baseName = (file: string): string => file.slice(file.lastIndexOf('/') + 1);

/** In a narrow cell the name gives way, and the line number stays. */
const ShortPlace = ({ file, place }: { file: string; place: string }): VNode => (
  <span class="place">
    <span>{baseName(file)}</span>
    {place.slice(file.length)}
  </span>
);

/** A link to a place in the source view, or plain text if the report lacks that file. `short` drops the folders. */
export function SourceLink(props: Parent & { at: Partial<RecordedPosition>; short?: boolean; params?: Params }): VNode {
  const { file = null, line = null, column = null } = props.at;
  const place = formatPosition({ file, line, column });
  const text =
    props.children ?? (file === null ? 'no location' : props.short ? <ShortPlace file={file} place={place} /> : place);
  return file !== null && fileNamed(file) ? (
    <a href={sourceHref(file, line, props.params)} title={place}>
      {text}
    </a>
  ) : (
    <span title={file === null ? undefined : place}>{text}</span>
  );
}
