// Hooks that keep the reader's place with the visit.
import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useRoute } from '../route.ts';
import { keep } from '../visits.ts';

/** State that outlasts its component, and that Back returns to. It is undefined until it is set. */
export function useKeptState<T>(name: string): [T | undefined, (value: T) => void] {
  const { kept } = useRoute().visit;
  const [, redraw] = useState({});
  const set = (value: T): void => {
    kept[name] = value;
    redraw({});
  };
  return [kept[name] as T | undefined, set];
}

interface Scroll {
  subject: string;
  top: number;
}

/** Keeps an element's scroll position for as long as it shows the same `subject`. Another starts at the top. */
export function useKeptScroll(scroller: RefObject<HTMLElement | null>, name: string, subject = ''): void {
  const { visit } = useRoute();
  const shown = useRef(subject);
  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    const last = (visit.kept[name] as Scroll | undefined) ?? { subject: shown.current, top: element.scrollTop };
    shown.current = subject;
    let wanted: number | null = last.subject === subject ? last.top : 0;
    const settled = new AbortController();
    const settle = (): void => {
      wanted = null;
      growth.disconnect();
      settled.abort();
    };
    const scroll = (): void => {
      element.scrollTop = wanted ?? 0;
      if (element.scrollTop >= (wanted ?? 0) - 1) settle();
    };
    // Content that is still loading has to grow that far first, unless the reader moves on before then.
    const growth = new ResizeObserver(scroll);
    growth.observe(element.lastElementChild as Element);
    for (const type of ['wheel', 'pointerdown', 'keydown']) addEventListener(type, settle, { signal: settled.signal });
    scroll();
    const stop = keep(visit, name, (): Scroll => ({ subject, top: wanted ?? element.scrollTop }));
    return () => {
      stop();
      settle();
    };
  }, [visit, subject]);
}
