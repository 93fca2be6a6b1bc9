import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

interface Loaded<T> {
  value?: T;
  error?: Error;
}

/** May `show` a part of its result first, which resolves once that has been painted. */
export type Loader<T> = (show: (part: T) => Promise<void>) => Promise<T>;

/** A view takes a few frames to measure itself and colour its text, which more loading would hold up. */
const FRAMES_TO_SETTLE = 4;
export const LOADING = 'Loading…';
const FAILURE = 'loadfailure';
let running = 0;

function countRunning(change: number): void {
  running += change;
  document.body.ariaBusy = String(running > 0);
}

/** The result of `load`, which runs again when `keys` change. It is empty until then, and never stale. */
export function useAsync<T>(load: Loader<T>, keys: unknown[]): Loaded<T> {
  const [state, setState] = useState<Loaded<T> & { keys?: unknown[] }>({});
  useLayoutEffect(() => {
    let isWanted = true;
    countRunning(1);
    const show = async (value: T): Promise<void> => {
      if (isWanted) setState({ value, keys });
      for (let frame = 0; frame < FRAMES_TO_SETTLE; frame++) await new Promise(requestAnimationFrame);
    };
    load(show)
      .then(
        (value) => isWanted && setState({ value, keys }),
        (error) => {
          dispatchEvent(new CustomEvent(FAILURE, { detail: error.message }));
          if (isWanted) setState({ error, keys });
        },
      )
      .finally(() => countRunning(-1));
    return () => {
      isWanted = false;
    };
  }, keys);
  return state.keys?.every((key, i) => key === keys[i]) ? state : {};
}

/** Names the latest load that failed, so that nothing is missing from a view without a word. */
export function LoadFailure(): VNode | null {
  const [message, setMessage] = useState('');
  useLayoutEffect(() => addEventListener(FAILURE, (event) => setMessage((event as CustomEvent).detail)), []);
  return message ? (
    <p class="banner" role="alert">
      {message}
    </p>
  ) : null;
}

/** Stands in for what has not loaded. */
export const Pending = ({ error }: { error?: Error }): VNode =>
  error ? <p class="empty bad">This could not be loaded.</p> : <p class="empty loading">{LOADING}</p>;

/** Shows `children` once `load` has its result. */
export function Load<T>(props: {
  load: Loader<T>;
  keys: unknown[];
  /** Goes on showing the last result until the next has loaded. */
  keepsLast?: boolean;
  children: (value: T) => ComponentChildren;
}): ComponentChildren {
  const latest = useAsync(props.load, props.keys);
  const shown = useRef(latest);
  if (!props.keepsLast || 'value' in latest || latest.error) shown.current = latest;
  const loaded = shown.current;
  return 'value' in loaded ? props.children(loaded.value as T) : <Pending {...loaded} />;
}
