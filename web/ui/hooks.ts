import { useLayoutEffect, useRef, useState } from 'preact/hooks';

export interface Loaded<T> {
  value?: T;
  error?: Error;
}

/** The result of `load`, which runs again when `keys` change. It is empty until then, and never stale. */
export function useAsync<T>(load: () => Promise<T>, keys: unknown[]): Loaded<T> {
  const [state, setState] = useState<Loaded<T> & { keys?: unknown[] }>({});
  useLayoutEffect(() => {
    let isWanted = true;
    load().then(
      (value) => isWanted && setState({ value, keys }),
      (error) => isWanted && setState({ error, keys }),
    );
    return () => {
      isWanted = false;
    };
  }, keys);
  return state.keys?.every((key, i) => key === keys[i]) ? state : {};
}

/** Binds keys, by `KeyboardEvent.key`, for as long as the component is shown. Text boxes keep their own keys. */
export function useKeys(actions: Record<string, (() => void) | undefined>): void {
  const latest = useRef(actions);
  latest.current = actions;
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent): void => {
      const action = latest.current[event.key];
      const keepers =
        event.key === 'Enter'
          ? 'input, select, dialog, a, button, summary'
          : 'input:not([type=checkbox]), select, dialog';
      if (!action || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
      if ((event.target as Element).closest(keepers)) return;
      event.preventDefault();
      action();
    };
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  }, []);
}

const SLICE_MS = 8;
const MAX_BACKGROUND_STEPS = 200_000;

/** Takes `count` steps a few at a time, to have texts ready before a search needs them. Returns a way to stop. */
export function inBackground(count: number, step: (index: number) => unknown): () => void {
  const last = Math.min(count, MAX_BACKGROUND_STEPS);
  let next = 0;
  let timer = setTimeout(function work() {
    for (const end = performance.now() + SLICE_MS; next < last && performance.now() < end; next++) step(next);
    if (next < last) timer = setTimeout(work);
  }, 100);
  return () => clearTimeout(timer);
}
