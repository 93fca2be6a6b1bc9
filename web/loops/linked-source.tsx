import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { ReportedRegion } from '../../src/model/report/loops-section.ts';
import { KindBadges } from '../findings/contents.tsx';
import { sourceHref } from '../route.ts';
import { CodeLine, useExcerpt } from '../ui/snippet.tsx';

/** The source line that the pointer or the keyboard is on, in either pane. */
export type Focus = ReportedRegion['sourceLines'][number];

export interface LinkedProps {
  region: ReportedRegion;
  focus: Focus;
  onFocus(focus: Focus): void;
}

export const isSameLine = (a: Focus, b: Focus): boolean => a !== null && a.line === b?.line && a.file === b.file;

const CONTEXT = 2;

interface Passage {
  file: string;
  first: number;
  last: number;
}

/** The runs of lines that have instructions here, with a little context. The loop's own comes first. */
function passagesOf({ sourceLines, file, line }: ReportedRegion): Passage[] {
  const places = [...(file && line ? [{ file, line }] : []), ...sourceLines.filter((place) => place !== null)];
  const passages: Passage[] = [];
  for (const name of new Set(places.map((place) => place.file))) {
    const lines = places.flatMap((place) => (place.file === name ? place.line : [])).sort((a, b) => a - b);
    for (const number of lines) {
      const open = passages.at(-1);
      if (open?.file === name && number - CONTEXT <= open.last + 2) open.last = number + CONTEXT;
      else passages.push({ file: name, first: Math.max(1, number - CONTEXT), last: number + CONTEXT });
    }
  }
  const isOwn = (passage: Passage): number =>
    Number(passage.file === file && passage.first <= (line ?? 0) && passage.last >= (line ?? 0));
  return passages.sort((a, b) => isOwn(b) - isOwn(a));
}

function PassageLines({ file, first, last, region, focus, onFocus }: Passage & LinkedProps): VNode | null {
  const lines = useExcerpt(file, first, last);
  if (lines.length === 0) return null;
  return (
    <div class="passage">
      <h3>{file}</h3>
      {lines.map((line) => {
        const place = { file, line: line.number };
        const hasCode = region.sourceLines.some((other) => isSameLine(place, other));
        const enter = (): void => onFocus(place);
        const classes = `${hasCode ? 'has-code' : ''} ${isSameLine(place, focus) ? 'linked' : ''}`;
        return (
          <a key={place.line} class={classes} href={sourceHref(file, place.line)} onMouseEnter={enter} onFocus={enter}>
            <CodeLine line={line} />
            <span class="kinds">
              <KindBadges contents={region.contains.filter((at) => at.file === file && at.line === place.line)} />
            </span>
          </a>
        );
      })}
    </div>
  );
}

export function LinkedSource(props: LinkedProps): VNode {
  const pane = useRef<HTMLElement>(null);
  // The line of the instruction under the pointer comes into view, and nothing else scrolls.
  useLayoutEffect(() => {
    const element = pane.current as HTMLElement;
    const line = element.querySelector<HTMLElement>('.linked:not(:hover)');
    const top = line ? line.offsetTop - element.scrollTop : 0;
    if (line && (top < 0 || top + line.offsetHeight > element.clientHeight))
      element.scrollTop = line.offsetTop - element.clientHeight / 2;
  }, [props.focus]);
  return (
    <section ref={pane} class="linked-source" aria-label="Source">
      {passagesOf(props.region).map((passage) => (
        <PassageLines key={`${passage.file}:${passage.first}`} {...passage} {...props} />
      ))}
    </section>
  );
}
