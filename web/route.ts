import { useLayoutEffect, useState } from 'preact/hooks';
import { newVisit, notePlace, type Visit, visitInHistory } from './visits.ts';

/** A place in the report, written in the URL as `#view?name=value`. */
export interface Route {
  view: string;
  params: Record<string, string | undefined>;
  visit: Visit;
}

export type Params = Record<string, string | number | null | undefined>;

/** `push` makes a step for Back to undo. `replace` suits small moves, such as the selected row. */
type Step = 'push' | 'replace';

function routeOf(link: string, visit: Visit): Route {
  const [, view, query] = /^#?([^?]*)\??(.*)$/s.exec(link) ?? [];
  return { view: view || 'overview', params: Object.fromEntries(new URLSearchParams(query)), visit };
}

let current = routeOf(location.hash, visitInHistory());
const lastRoutes = new Map([[current.view, current]]);
const listeners = new Set<(route: Route) => void>();

export const currentRoute = (): Route => current;

/** A link to a view. Null and undefined parameters are left out. */
export function href(view: string, params: Params = {}): string {
  const pairs = Object.entries(params).flatMap(([name, value]) => (value == null ? [] : [[name, String(value)]]));
  const query = String(new URLSearchParams(pairs)).replace(/%2F|%2C|%3A/g, decodeURIComponent);
  return `#${view}${query && `?${query}`}`;
}

export const sourceHref = (file: string, line?: number | null, params: Params = {}): string =>
  href('source', { file, line: line || null, ...params });

/** Whether a parameter that is a switch is on. */
export const isOn = (param: string | undefined): boolean => param !== undefined && !/^(0|false|no|off)$/.test(param);

function arrive(link: string, visit: Visit): void {
  current = routeOf(link, visit);
  lastRoutes.set(current.view, current);
  for (const listener of listeners) listener(current);
}

function navigate(link: string, step: Step, visitOf: () => Visit): void {
  notePlace();
  const visit = visitOf();
  const isNewStep = step === 'push' && link !== href(current.view, current.params);
  try {
    history[isNewStep ? 'pushState' : 'replaceState'](visit.id, '', link);
  } catch {
    // Browsers refuse changes of URL that come as fast as a held key makes them. The view moves on all the same.
  }
  arrive(link, visit);
}

/** Goes to what a link names, also if the reader has only scrolled away from it. */
export const go = (link: string): void => navigate(link, 'push', newVisit);

/** Changes some parameters of the current view, and keeps the reader's place in it. */
export function setParams(changes: Params, step: Step = 'push'): void {
  const { view, params, visit } = current;
  navigate(href(view, { ...params, ...changes }), step, () => (step === 'push' ? newVisit(visit.kept) : visit));
}

export const lastHref = (view: string): string => href(view, lastRoutes.get(view)?.params);

/** Goes back to where a view was left. */
export const resume = (view: string): void =>
  navigate(lastHref(view), 'push', () => newVisit(lastRoutes.get(view)?.visit.kept));

export const isPlainClick = (event: MouseEvent): boolean =>
  !(event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);

addEventListener('popstate', () => {
  notePlace();
  arrive(location.hash, visitInHistory());
});

addEventListener('click', (event) => {
  const link = (event.target as Element).closest('a[href^="#"]')?.getAttribute('href');
  if (!link || !isPlainClick(event)) return;
  event.preventDefault();
  go(link);
});

export function useRoute(): Route {
  const [, setRoute] = useState(current);
  useLayoutEffect(() => {
    listeners.add(setRoute);
    setRoute(current);
    return () => void listeners.delete(setRoute);
  }, []);
  return current;
}
