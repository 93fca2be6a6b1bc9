import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

/** The elements that have their own use for a key while they have the focus. */
function keepersOf(key: string): string {
  const always = 'input:not([type=checkbox]), select, dialog';
  if (key === 'Enter') return `${always}, input, a, button, summary`;
  return /^(Arrow|Page|Home|End)/.test(key) ? `${always}, .detail, .cm-editor` : always;
}

/** Binds keys, by `KeyboardEvent.key`, for as long as the component is shown. `Mod+` stands for Ctrl or Command. */
export function useKeys(actions: Record<string, (() => void) | undefined>): void {
  const latest = useRef(actions);
  latest.current = actions;
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent): void => {
      const action = latest.current[event.ctrlKey || event.metaKey ? `Mod+${event.key}` : event.key];
      if (!action || event.defaultPrevented || event.altKey) return;
      if ((event.target as Element).closest(keepersOf(event.key))) return;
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

/** An element's width in pixels; null until it has been laid out. */
export function useWidth(element: RefObject<HTMLElement | null>): number | null {
  const [width, setWidth] = useState<number | null>(null);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setWidth(element.current?.offsetWidth || null));
    observer.observe(element.current as Element);
    return () => observer.disconnect();
  }, []);
  return width;
}
