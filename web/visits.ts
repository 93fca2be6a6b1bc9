// The URL says what is shown. A visit adds the reader's place in it, for Back, Forward and reload to return to.
import { withStorage } from './storage.ts';

/** One entry of the browser's history. */
export interface Visit {
  id: string;
  /** Scroll positions and unfolded notes, by name. */
  kept: Record<string, unknown>;
}

const STORAGE_KEY = `optlens-visits ${location.pathname}`;
/** Browsers keep no more entries than this. */
const STORED_VISITS = 100;

const stored: Visit[] =
  withStorage('sessionStorage', (storage) => JSON.parse(storage.getItem(STORAGE_KEY) ?? '')) ?? [];
const visits = new Map(stored.map((visit) => [visit.id, visit]));
const keepers = new Set<() => void>();

export function newVisit(kept: Visit['kept'] = {}): Visit {
  const visit = { id: Math.random().toString(36), kept: { ...kept } };
  visits.set(visit.id, visit);
  return visit;
}

/** The visit of the entry that the browser is on. A URL that was typed or pasted has none yet. */
export function visitInHistory(): Visit {
  const visit = visits.get(history.state) ?? newVisit();
  if (visit.id !== history.state) history.replaceState(visit.id, '');
  return visit;
}

/** Has `read` asked for its value whenever the reader is about to leave. Returns a way to stop. */
export function keep(visit: Visit, name: string, read: () => unknown): () => void {
  const keeper = (): void => {
    visit.kept[name] = read();
  };
  keepers.add(keeper);
  return () => keepers.delete(keeper);
}

export function notePlace(): void {
  for (const keeper of keepers) keeper();
}

addEventListener('pagehide', () => {
  notePlace();
  const latest = [...visits.values()].slice(-STORED_VISITS);
  withStorage('sessionStorage', (storage) => storage.setItem(STORAGE_KEY, JSON.stringify(latest)));
});
