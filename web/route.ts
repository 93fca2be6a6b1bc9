import { useLayoutEffect, useState } from 'preact/hooks';

/** A place in the report, written in the URL as `#view?name=value`. */
export interface Route {
  view: string;
  params: Record<string, string | undefined>;
}

export type Params = Record<string, string | number | null | undefined>;

const CHANGE = 'routechange';

export function currentRoute(): Route {
  const [, view, query] = /^#?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { view: view || 'overview', params: Object.fromEntries(new URLSearchParams(query)) };
}

/** A link to a view. Null and undefined parameters are left out. */
export function href(view: string, params: Params = {}): string {
  const pairs = Object.entries(params).flatMap(([name, value]) => (value == null ? [] : [[name, String(value)]]));
  const query = String(new URLSearchParams(pairs)).replace(/%2F|%2C|%3A/g, decodeURIComponent);
  return `#${view}${query && `?${query}`}`;
}

export const sourceHref = (file: string, line?: number | null, params: Params = {}): string =>
  href('source', { file, line: line || null, ...params });

/** `push` makes a step for Back to undo. `replace` suits small moves, such as the selected row. */
export function go(link: string, step: 'push' | 'replace' = 'push'): void {
  if (link === location.hash) return;
  history[step === 'push' ? 'pushState' : 'replaceState'](null, '', link);
  dispatchEvent(new Event(CHANGE));
}

/** Changes some parameters of the current view. */
export function setParams(changes: Params, step: 'push' | 'replace' = 'push'): void {
  const { view, params } = currentRoute();
  go(href(view, { ...params, ...changes }), step);
}

export function useRoute(): Route {
  const [, setHash] = useState(location.hash);
  useLayoutEffect(() => {
    const update = (): void => setHash(location.hash);
    const listening = new AbortController();
    for (const event of ['hashchange', CHANGE]) addEventListener(event, update, { signal: listening.signal });
    update();
    return () => listening.abort();
  }, []);
  return currentRoute();
}
