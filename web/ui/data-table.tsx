import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { compareText } from '../../src/analysis/words.ts';
import { setParams, useRoute } from '../route.ts';
import { useKeys } from './hooks.ts';
import { useKeptScroll } from './kept.ts';
import { Empty } from './parts.tsx';

const ROW_HEIGHT = 26;
const HEADER_HEIGHT = 28;
const ROW_PADDING = 12;
const OVERSCAN = 8;
/** Browsers cap an element's height. Past this, a pixel of scrolling moves the rows by more than a pixel. */
const MAX_HEIGHT = 8_000_000;

export interface Column<Item> {
  title: string;
  /** A CSS grid track, such as `90px` or `minmax(120px, 2fr)`. */
  width: string;
  cell(item: Item): ComponentChildren;
  /** Numbers go on the right, and sort largest first. */
  right?: boolean;
  /** The least width of the table, in pixels, at which it has room for this column. */
  shownFrom?: number;
  /** Its name in the URL's `sort`, if the table sorts by it. */
  id?: string;
  /** What `useSorted` sorts by. */
  sortBy?(item: Item, place: number): number | string;
}

interface TableProps<Item> {
  label: string;
  items: ArrayLike<Item>;
  /** How many rows there are, if `items` has only the first of them so far. */
  length?: number;
  columns: Column<Item>[];
  /** The column id that `items` are sorted by, after a minus if descending. */
  sort?: string;
  /** An index into `items`. */
  selected?: number;
  /** A row to bring into view while none is selected. The keys start from it. */
  revealed?: number;
  onSelect?(index: number): void;
  /** On Enter or a double click. */
  onOpen?(item: Item): void;
  /** Leaves the page's keys to another table. */
  passive?: boolean;
  rowHeight?: number;
  classOf?(item: Item): string | undefined;
  empty?: ComponentChildren;
}

/** Minor columns give way until the rest fit, so that no figure is cut off at the edge. */
function columnsWithin<Item>(all: Column<Item>[], room: number): Column<Item>[] {
  const columns = all.filter(({ shownFrom = 0 }) => room >= shownFrom);
  const needed = (): number => columns.reduce((sum, { width }) => sum + Number(/\d+/.exec(width)), ROW_PADDING);
  const minor = columns.filter(({ shownFrom }) => shownFrom).sort((a, b) => (b.shownFrom ?? 0) - (a.shownFrom ?? 0));
  for (const column of minor) if (needed() > room) columns.splice(columns.indexOf(column), 1);
  return columns;
}

/** A table of any length, which draws only the rows in view. A click on a title sets `sort` in the URL. */
export function DataTable<Item>(props: TableProps<Item>): VNode {
  const {
    items,
    length = items.length,
    selected = -1,
    revealed = -1,
    rowHeight = ROW_HEIGHT,
    onSelect,
    onOpen,
  } = props;
  const { scroller, top, shift, height, width, pageRows, measure } = useScrolling(props);
  const columns = columnsWithin(props.columns, width);
  const hasKeys = !props.passive && onSelect !== undefined;
  const move = (to: number) => (): void => {
    // Enter is for the row from now on, and no longer for the last button that was pressed.
    scroller.current?.querySelector('tbody')?.focus({ preventScroll: true });
    if (length > 0) onSelect?.(Math.max(0, Math.min(to, length - 1)));
  };
  const [next, previous] = [1, -1].map((step) => move(selected < 0 ? revealed : selected + step));
  useKeys(
    !hasKeys
      ? {}
      : {
          ...{ j: next, ArrowDown: next, k: previous, ArrowUp: previous, Home: move(0), End: move(length) },
          ...{ PageDown: move(selected + pageRows), PageUp: move(selected - pageRows) },
          Enter: () => selected >= 0 && selected < items.length && onOpen?.(items[selected]),
        },
  );
  // Where keys move through the rows, Tab leads on to the details rather than through each row's links.
  useLayoutEffect(() => {
    if (hasKeys) for (const link of scroller.current?.querySelectorAll('a') ?? []) link.tabIndex = -1;
  });
  const first = Math.max(0, Math.floor(top / rowHeight) - OVERSCAN);
  const shown = Array.from({ length: Math.min(pageRows + 2 * OVERSCAN, items.length - first) }, (_, i) => first + i);
  return (
    <div
      class="table"
      ref={scroller}
      onScroll={measure}
      style={{ '--columns': columns.map(({ width }) => width).join(' ') }}
    >
      <table aria-label={props.label} aria-rowcount={length + 1}>
        <thead>
          <tr>
            {columns.map((column) => (
              <Title key={column.title} column={column} sort={props.sort} />
            ))}
          </tr>
        </thead>
        <tbody tabIndex={hasKeys ? 0 : undefined} style={{ height: `${height}px` }}>
          {shown.map((at) => (
            <tr
              key={at}
              aria-rowindex={at + 2}
              aria-selected={at === selected}
              style={{ top: `${at * rowHeight - shift}px`, height: `${rowHeight}px` }}
              class={props.classOf?.(items[at])}
              // A click on a link selects its row too, so that Back returns to it.
              onClick={({ target }) => (hasKeys || !(target as Element).closest('a')) && onSelect?.(at)}
              onDblClick={() => onOpen?.(items[at])}
            >
              {columns.map(({ title, cell, right }) => (
                <td key={title} class={right ? 'right' : undefined}>
                  {cell(items[at])}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {items.length === 0 && <Empty>{props.empty ?? 'Nothing matches.'}</Empty>}
    </div>
  );
}

function Title<Item>({ column: { id, title, right }, sort }: { column: Column<Item>; sort?: string }): VNode {
  const order = !id ? undefined : sort === id ? 'ascending' : sort === `-${id}` ? 'descending' : undefined;
  const isNextDescending = order ? order === 'ascending' : right;
  return (
    <th scope="col" class={right ? 'right' : undefined} aria-sort={order}>
      {id ? (
        <button type="button" onClick={() => setParams({ sort: isNextDescending ? `-${id}` : id, row: null })}>
          {title}
        </button>
      ) : (
        title
      )}
    </th>
  );
}

/** Follows the scroll position, and keeps the selected row in view. `top` is in pixels of the whole list. */
function useScrolling<Item>(props: TableProps<Item>) {
  const { label, items, length = items.length, sort, selected = -1, revealed = -1, rowHeight = ROW_HEIGHT } = props;
  const followed = selected < 0 ? revealed : selected;
  const { visit } = useRoute();
  const scroller = useRef<HTMLDivElement>(null);
  const [{ scrollTop, viewHeight, width }, setView] = useState({ scrollTop: 0, viewHeight: 0, width: 0 });
  const fullHeight = length * rowHeight;
  const height = Math.min(fullHeight, MAX_HEIGHT);
  const scale = (view: number): number => (fullHeight > height ? (fullHeight - view) / (height - view) : 1);
  const measure = (): void => {
    const element = scroller.current;
    if (element)
      setView({
        scrollTop: element.scrollTop,
        viewHeight: element.clientHeight - HEADER_HEIGHT,
        width: element.clientWidth,
      });
  };
  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    observer.observe(scroller.current as Element);
    return () => observer.disconnect();
  }, []);
  const list = `${length} ${sort}`;
  useKeptScroll(scroller, label, list);
  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    const view = element.clientHeight - HEADER_HEIGHT;
    const rowTop = followed * rowHeight;
    const now = element.scrollTop * scale(view);
    const nearest = Math.max(rowTop + rowHeight - view, Math.min(rowTop, now));
    const wanted = Math.abs(nearest - now) > (selected < 0 ? 0 : view) ? rowTop - view / 3 : nearest;
    // A reader who has scrolled away from the selected row returns to where they were, and not to the row.
    const layout = `${list} ${followed} ${view}`;
    const isNew = visit.kept[`${label} layout`] !== layout;
    visit.kept[`${label} layout`] = layout;
    if (followed >= 0 && isNew && wanted !== now)
      element.scrollTop = (wanted > now ? Math.ceil : Math.floor)(wanted / scale(view));
    measure();
  }, [visit, list, followed, viewHeight]);
  const top = scrollTop * scale(viewHeight);
  return {
    scroller,
    top,
    shift: top - scrollTop,
    height,
    width,
    pageRows: Math.ceil(viewHeight / rowHeight),
    measure,
  };
}

/** Sorts plain objects as the URL says, by their columns' `sortBy`. Spread the result into a table's props. */
export function useSorted<Item>(
  items: readonly Item[],
  columns: Column<Item>[],
  defaultSort?: string,
): { items: readonly Item[]; sort?: string } {
  const sort = useRoute().params.sort ?? defaultSort;
  const sorted = useMemo(() => {
    const sortBy = columns.find(({ id }) => id === sort?.replace(/^-/, ''))?.sortBy;
    const sign = sort?.startsWith('-') ? -1 : 1;
    const compare = (a: number | string, b: number | string): number =>
      typeof a === 'string' ? compareText(a, String(b)) : a - Number(b);
    if (!sortBy) return items;
    const keys = items.map(sortBy);
    return keys
      .map((_, i) => i)
      .sort((a, b) => sign * compare(keys[a], keys[b]))
      .map((i) => items[i]);
  }, [items, sort]);
  return { items: sorted, sort };
}
