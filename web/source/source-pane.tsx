import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { plural } from '../../src/analysis/words.ts';
import type { ReportFile } from '../../src/model/report/report-index.ts';
import type { LineAnnotation } from '../extension.ts';
import { setParams, useRoute } from '../route.ts';
import { useKeys } from '../ui/hooks.ts';
import { Editor } from './editor.ts';
import { blankListing, decorationsFor, textListing } from './listing.tsx';
import type { Layer } from './notes.tsx';
import { Ruler } from './ruler.tsx';

interface Props {
  file: ReportFile;
  lines: string[] | null;
  /** Null while it loads. */
  layer: Layer | null;
  annotations: LineAnnotation[];
}

const NO_NOTES: Layer = new Map();

/** One file with its notes, at the line that the URL names. */
export function SourcePane({ file, lines, layer, annotations }: Props): VNode {
  const notes = layer ?? NO_NOTES;
  const listing = useMemo(() => (lines ? textListing(lines) : blankListing(notes, annotations)), [lines ?? notes]);
  const decorations = useMemo(() => decorationsFor(listing, notes, annotations), [listing, notes, annotations]);
  const asked = Number.parseInt(useRoute().params.line ?? '', 10);
  const current = Number.isNaN(asked) ? null : listing.placeOf(asked);
  const goTo = (place: number): void => setParams({ line: listing.sourceLineAt(place) }, 'replace');

  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<Editor>(null);
  useLayoutEffect(() => {
    const numberOf = (place: number): string => String(listing.sourceLineAt(place) || '–');
    const created = new Editor(host.current as HTMLElement, {
      lines: listing.lines,
      language: file.language,
      numberOf,
      onPickLine: goTo,
    });
    editor.current = created;
    if (!document.activeElement?.matches('input, select')) created.focus();
    return () => created.destroy();
  }, [listing]);
  useLayoutEffect(() => editor.current?.decorate(decorations), [decorations]);
  // A file that is opened with no line starts at its first note.
  const shown = current ?? decorations[notes.has(0) && decorations.length > 1 ? 1 : 0]?.line;
  useLayoutEffect(() => void (shown && editor.current?.show(shown)), [listing, shown, layer === null]);

  // Steps go on from the marked line, or from the window if the reader has scrolled away from it.
  const step = (direction: 1 | -1) => (): void => {
    const [top, bottom] = editor.current?.visibleLines() ?? [1, 1];
    const from = shown >= top && shown <= bottom ? shown : direction > 0 ? top - 1 : bottom + 1;
    const target =
      direction > 0 ? decorations.find(({ line }) => line > from) : decorations.findLast(({ line }) => line < from);
    if (target?.line === shown) editor.current?.show(shown);
    else if (target) goTo(target.line);
  };
  const lineBox = useRef<HTMLInputElement>(null);
  useKeys({
    n: step(1),
    j: step(1),
    p: step(-1),
    k: step(-1),
    g: () => lineBox.current?.select(),
    '/': () => editor.current?.openSearch(),
  });

  const position = decorations.findIndex(({ line }) => line === shown) + 1;
  return (
    <>
      <div class="editor">
        <div ref={host} />
        <Ruler decorations={decorations} lineCount={listing.lines.length} current={shown ?? null} onPick={goTo} />
      </div>
      <footer class="status">
        <button type="button" onClick={step(-1)}>
          Previous <kbd>p</kbd>
        </button>
        <button type="button" onClick={step(1)}>
          Next <kbd>n</kbd>
        </button>
        <output>
          {layer
            ? `${position > 0 ? `${position} of ` : ''}${plural(decorations.length, 'annotated line')}`
            : 'Loading…'}
        </output>
        <form
          class="search narrow"
          onSubmit={(event) => {
            event.preventDefault();
            setParams({ line: lineBox.current?.value.replace(/\D/g, '') || null });
            event.currentTarget.reset();
            editor.current?.focus();
          }}
        >
          <input
            ref={lineBox}
            inputMode="numeric"
            placeholder="Go to line"
            aria-label="Go to line"
            onKeyDown={({ key }) => key === 'Escape' && editor.current?.focus()}
          />
          <kbd>g</kbd>
        </form>
      </footer>
    </>
  );
}
