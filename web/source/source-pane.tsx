import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { formatCount, plural } from '../../src/analysis/words.ts';
import type { ReportFile } from '../../src/model/report/report-index.ts';
import type { LineAnnotation } from '../extension.ts';
import { currentRoute, go, href, setParams, useRoute } from '../route.ts';
import { useKeys } from '../ui/hooks.ts';
import { keep, notePlace, type Visit } from '../visits.ts';
import { type Anchor, Editor } from './editor.ts';
import { blankListing, decorationsFor, textListing } from './listing.tsx';
import type { Layer } from './notes.tsx';
import { Ruler } from './ruler.tsx';

export interface SourceText {
  lines: string[] | null;
  /** While only the lines around the reader's have their text and notes. */
  isPartial: boolean;
  annotations: LineAnnotation[];
  /** By line: its share of the time. */
  heat: ReadonlyMap<number, number>;
}

interface Props extends SourceText {
  file: ReportFile;
  layer: Layer;
  /** While another layer loads. */
  isStale: boolean;
  /** The lines that the assembly beside it has code from. */
  withCode: ReadonlySet<number> | undefined;
}

const keptName = (file: ReportFile): string => `source ${file.name}`;

/** The marked line or, if the reader has searched or scrolled since, the line that they are at. */
export function lineOfReader(file: ReportFile): number | undefined {
  notePlace();
  return (currentRoute().visit.kept[keptName(file)] as Anchor | undefined)?.line;
}

/** Takes `7`, `7:5` or `main.c:1,207:5`. */
function LineBox({ onLeave }: { onLeave(): void }): VNode {
  const { params } = useRoute();
  const box = useRef<HTMLInputElement>(null);
  useKeys({ g: () => box.current?.select() });
  return (
    <form
      class="search narrow"
      onSubmit={(event) => {
        event.preventDefault();
        const line = /(?:^|:)\s*(\d+)\s*(?::|$)/.exec(box.current?.value.replaceAll(',', '') ?? '')?.[1];
        if (!line) return;
        go(href('source', { ...params, line: Number(line), finding: null, row: null }));
        event.currentTarget.reset();
        onLeave();
      }}
    >
      <input
        ref={box}
        inputMode="numeric"
        placeholder="Go to line"
        aria-label="Go to line"
        onKeyDown={({ key }) => key === 'Escape' && onLeave()}
      />
      <kbd>g</kbd>
    </form>
  );
}

/** One file with its notes, where the reader left it or else at the line that the URL names. */
export function SourcePane(props: Props): VNode {
  const { file, lines, isPartial, layer, isStale, annotations, heat, withCode } = props;
  const { params, visit } = useRoute();
  const listing = useMemo(() => (lines ? textListing(lines) : blankListing(layer, annotations)), [lines ?? layer]);
  const decorations = useMemo(() => decorationsFor(listing, layer, annotations), [listing, layer, annotations]);
  const asked = Number.parseInt(params.line ?? (params.finding ? '0' : ''), 10);
  // A file that is opened with no line starts at its hottest, or at its first note.
  const [hottest] = useMemo(() => [...heat].sort(([, a], [, b]) => b - a)[0] ?? [], [heat]);
  const first = hottest
    ? listing.placeOf(hottest)
    : decorations[layer.notes.has(0) && decorations.length > 1 ? 1 : 0]?.line;
  const marked: number | undefined = Number.isNaN(asked) ? first : listing.placeOf(asked);

  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<Editor>(null);
  function goTo(place: number): void {
    editor.current?.show(place);
    setParams({ line: listing.sourceLineAt(place), finding: null, row: null }, 'replace');
  }
  useLayoutEffect(() => {
    const numberOf = (place: number): string => String(listing.sourceLineAt(place) || '–');
    const created = new Editor(host.current as HTMLElement, {
      lines: listing.lines,
      language: file.language,
      numberOf,
      onPickLine(place, on) {
        if (on === 'number' || currentRoute().params.asm)
          setParams({ line: listing.sourceLineAt(place), finding: null, row: null }, 'replace');
      },
    });
    if (!document.activeElement?.matches('input, select')) created.focus();
    if (lines && editor.current) created.takeOverFrom(editor.current);
    editor.current = created;
    return () => created.destroy();
  }, [listing]);
  useLayoutEffect(() => editor.current?.decorate(decorations), [decorations]);
  useLayoutEffect(() => {
    const isListed = (line: number): boolean => listing.sourceLineAt(listing.placeOf(line)) === line;
    editor.current?.setMargins({
      heat: new Map(
        [...heat].filter(([line]) => isListed(line)).map(([line, share]) => [listing.placeOf(line), share]),
      ),
      withCode: [...(withCode ?? [])].filter(isListed).map(listing.placeOf),
    });
  }, [listing, heat, withCode]);
  useLayoutEffect(() => editor.current?.mark(marked), [listing, marked]);
  useLayoutEffect(() => {
    const view = editor.current;
    if (!view) return;
    const name = keptName(file);
    const left = visit.kept[name] as Anchor | undefined;
    const place = (): Anchor => ({ ...view.anchor(), line: listing.sourceLineAt(view.anchor().line) });
    // While a layer loads, a link waits for it, and a reader who has only asked for that layer is free to move on.
    if (isStale) return left?.line === place().line ? keep(visit, name, place) : undefined;
    if (left) view.returnTo({ ...left, line: listing.placeOf(left.line) });
    else view.show(marked ?? 1);
    return keep(visit, name, place);
  }, [visit, decorations, isStale]);
  // Within one visit, the window follows the mark.
  const markedIn = useRef<Visit>(null);
  useLayoutEffect(() => {
    if (markedIn.current === visit && marked && !Number.isNaN(asked)) editor.current?.show(marked, 'nearest');
  }, [asked]);
  useLayoutEffect(() => {
    markedIn.current = visit;
  });

  // Steps go on from the marked line or the match of a search, or from the window if the reader has scrolled away.
  const step = (direction: 1 | -1) => (): void => {
    if (!editor.current) return;
    const { line: at, hasCursor } = editor.current.anchor();
    const [top, bottom] = editor.current.visibleLines();
    const from = hasCursor ? at : direction > 0 ? top - 1 : bottom + 1;
    const target =
      direction > 0 ? decorations.find(({ line }) => line > from) : decorations.findLast(({ line }) => line < from);
    if (target) goTo(target.line);
  };
  useKeys({
    n: step(1),
    p: step(-1),
    // Beside assembly, these step through its instructions.
    ...(params.asm ? {} : { j: step(1), k: step(-1) }),
    '/': () => editor.current?.openSearch(),
    'Mod+f': () => editor.current?.openSearch(),
    'Mod+a': () => editor.current?.selectAll(),
  });

  const position = decorations.findIndex(({ line }) => line === marked) + 1;
  return (
    <>
      <div class="editor">
        <div ref={host} />
        <Ruler
          decorations={isPartial ? [] : decorations}
          lineCount={listing.lines.length}
          current={marked ?? null}
          onPick={goTo}
        />
      </div>
      <footer class="status">
        <output>{layer.summary}</output>
        <span>
          {!isPartial && position > 0 && `${formatCount(position)} of `}
          {!isPartial && plural(decorations.length, 'annotated line')}
        </span>
        <button type="button" onClick={step(-1)}>
          Previous <kbd>p</kbd>
        </button>
        <button type="button" onClick={step(1)}>
          Next <kbd>n</kbd>
        </button>
        <LineBox onLeave={() => editor.current?.focus()} />
      </footer>
    </>
  );
}
