import { syntaxHighlighting } from '@codemirror/language';
import {
  getSearchQuery,
  highlightSelectionMatches,
  openSearchPanel,
  search,
  searchKeymap,
  searchPanelOpen,
  setSearchQuery,
} from '@codemirror/search';
import { Compartment, EditorState, Text } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView, keymap, lineNumbers, WidgetType } from '@codemirror/view';
import { type ComponentChildren, render } from 'preact';
import { memoPerObject } from '../../src/model/memo.ts';
import type { Language } from '../../src/model/source-file.ts';
import type { Tone } from '../ui/parts.tsx';
import { findPanel } from './find-panel.tsx';
import { guttersOf, type Margins } from './gutters.ts';
import { hangingIndent } from './hanging-indent.ts';
import { grammarOf, highlighter } from './languages.ts';

const NOTE_HEIGHT = 22;
/** Notes are put in for this many lines on each side of the reader. */
const DRAWN_LINES = 600;
/** The editor scrolls to a line's letters, which start this far below the line's top. */
const HALF_LEADING = 2;

/** What is drawn on and under one line. Only lines in view are ever rendered. */
export interface LineDecoration {
  /** Counts the editor's lines from 1. */
  line: number;
  tone: Tone;
  /** About how many rows `notes` takes; 0 if there are none. */
  rows: number;
  notes(): ComponentChildren;
  badges?: ComponentChildren;
}

class PreactWidget extends WidgetType {
  constructor(
    private readonly className: string,
    private readonly content: () => ComponentChildren,
    private readonly height = -1,
  ) {
    super();
  }

  override get estimatedHeight(): number {
    return this.height;
  }

  toDOM(): HTMLElement {
    const element = document.createElement(this.height < 0 ? 'span' : 'div');
    element.className = this.className;
    render(this.content(), element);
    return element;
  }

  override destroy(element: HTMLElement): void {
    render(null, element);
  }
}

const widgetsOf = memoPerObject(({ rows, notes, badges }: LineDecoration): Decoration[] => [
  ...(badges ? [Decoration.widget({ widget: new PreactWidget('badges', () => badges), side: 1 })] : []),
  ...(rows > 0
    ? [Decoration.widget({ widget: new PreactWidget('notes', notes, rows * NOTE_HEIGHT), block: true, side: 2 })]
    : []),
]);

/** This many line breaks. The halves are shared, so it costs next to nothing. */
function breaks(count: number): Text {
  if (count < 64) return Text.of(new Array(count + 1).fill(''));
  const half = breaks(count >> 1);
  return half.append(half).append(breaks(count % 2));
}

/** Shows nothing, but has the editor keep the height of its line apart from its estimates. */
class Divider extends WidgetType {
  override get estimatedHeight(): number {
    return 5;
  }

  toDOM(): HTMLElement {
    return document.createElement('span');
  }
}

/**
 * A long source that is still loading is nearly all empty lines. The editor finds a line by taking the text between
 * its widgets to be spread evenly, so dividers part those from the rest.
 */
function documentOf(lines: string[]): { doc: Text; dividers: DecorationSet } {
  const first = Math.max(0, lines.findIndex(Boolean));
  const end = Math.max(first, lines.findLastIndex(Boolean)) + 1;
  const doc = breaks(first)
    .append(Text.of(lines.slice(first, end)))
    .append(breaks(lines.length - end));
  const edges = [...(first > 1 ? [first] : []), ...(end + 1 < lines.length ? [end + 1] : [])];
  const divider = Decoration.widget({ widget: new Divider() });
  return { doc, dividers: Decoration.set(edges.map((line) => divider.range(doc.line(line).from))) };
}

interface EditorOptions {
  lines: string[];
  language: Language;
  numberOf(line: number): string;
  /** On a click on a line's number, or on its text. */
  onPickLine(line: number, on: 'number' | 'text'): void;
}

/** The reader's place: a line, and how far below the window's top it is. */
export interface Anchor {
  line: number;
  top: number;
  /** Whether the reader came to this line, by a link, a key or a search, and has it in view. */
  hasCursor: boolean;
}

/** A read-only view of a source of any length. */
export class Editor {
  private readonly view: EditorView;
  // Notes change their height when they unfold, which the editor does not notice by itself.
  private readonly resizing = new ResizeObserver(() => this.view.requestMeasure());
  private readonly decorations = new Compartment();
  private readonly margins = new Compartment();
  private readonly currentLine = new Compartment();
  private lines: LineDecoration[] = [];
  /** Null until the editor has been sent to a line: the notes at its top may never be seen. */
  private drawnAround: number | null = null;
  /** Scrolling waits for the next frame. Until then, this is where it will end. */
  private destination: Anchor | null = null;

  constructor(parent: HTMLElement, { lines, language, numberOf, onPickLine }: EditorOptions) {
    const pick = (view: EditorView, { from }: { from: number }): boolean => {
      onPickLine(view.state.doc.lineAt(from).number, 'number');
      return true;
    };
    const pickText = ({ target }: MouseEvent, view: EditorView): void => {
      const line = (target as Element).closest('.cm-line');
      if (line && getSelection()?.isCollapsed) onPickLine(view.state.doc.lineAt(view.posAtDOM(line)).number, 'text');
    };
    const { doc, dividers } = documentOf(lines);
    this.view = new EditorView({
      parent,
      doc,
      extensions: [
        EditorState.readOnly.of(true),
        EditorView.editable.of(false),
        EditorView.lineWrapping,
        hangingIndent,
        EditorView.decorations.of(dividers),
        EditorView.contentAttributes.of({ tabindex: '0', 'aria-label': 'Source' }),
        this.margins.of([]),
        lineNumbers({ formatNumber: numberOf, domEventHandlers: { click: pick } }),
        EditorView.domEventHandlers({ click: pickText }),
        grammarOf(language) ?? [],
        syntaxHighlighting(highlighter),
        search({
          literal: true,
          createPanel: (view) => findPanel(view, lines),
          scrollToMatch: (range) => EditorView.scrollIntoView(range, { y: 'center' }),
        }),
        highlightSelectionMatches(),
        keymap.of(searchKeymap),
        EditorView.updateListener.of(({ viewportChanged }) => viewportChanged && this.drawAround(this.lineAhead())),
        this.decorations.of([]),
        this.currentLine.of([]),
      ],
    });
    this.resizing.observe(this.view.contentDOM);
  }

  /** Goes on with the search and the selection of an editor that had only a part of the same text. */
  takeOverFrom({ view: { state: before } }: Editor): void {
    const { view } = this;
    const moved = (position: number): number => {
      const { number, from } = before.doc.lineAt(position);
      return position === before.doc.length
        ? view.state.doc.length
        : view.state.doc.line(number).from + position - from;
    };
    const { anchor, head } = before.selection.main;
    if (searchPanelOpen(before)) this.openSearch();
    view.dispatch({
      selection: { anchor: moved(anchor), head: moved(head) },
      effects: setSearchQuery.of(getSearchQuery(before)),
    });
  }

  decorate(lines: LineDecoration[]): void {
    this.lines = lines;
    if (this.drawnAround === null) return;
    this.drawnAround = -Infinity;
    this.drawAround(this.lineAhead());
  }

  /** A line that is in view, or will be once the editor has scrolled. */
  private lineAhead(): number {
    return this.destination?.line ?? this.view.state.doc.lineAt(this.view.viewport.from).number;
  }

  /** Measuring the notes of a whole long file would take longer than all the rest. */
  private drawAround(line: number): void {
    if (Math.abs(line - (this.drawnAround ?? -Infinity)) < DRAWN_LINES / 2) return;
    this.drawnAround = line;
    const { view } = this;
    const near = this.lines.filter((each) => Math.abs(each.line - line) < DRAWN_LINES);
    const ranges = near.flatMap((each) =>
      widgetsOf(each).map((widget) => widget.range(view.state.doc.line(each.line).to)),
    );
    view.dispatch({ effects: this.decorations.reconfigure(EditorView.decorations.of(Decoration.set(ranges, true))) });
  }

  setMargins(margins: Margins): void {
    this.view.dispatch({ effects: this.margins.reconfigure(guttersOf(this.view.state.doc, margins)) });
  }

  mark(line: number | undefined): void {
    const { view } = this;
    const marks = line ? Decoration.line({ class: 'current-line' }).range(view.state.doc.line(line).from) : [];
    view.dispatch({ effects: this.currentLine.reconfigure(EditorView.decorations.of(Decoration.set(marks))) });
  }

  private topOf(position: number): number {
    const { view } = this;
    return view.lineBlockAt(position).top + view.documentPadding.top - view.scrollDOM.scrollTop;
  }

  anchor(): Anchor {
    if (this.destination) return this.destination;
    const { state, scrollDOM } = this.view;
    const cursor = state.doc.lineAt(state.selection.main.from);
    const top = this.topOf(cursor.from);
    if (top >= 0 && top < scrollDOM.clientHeight) return { line: cursor.number, top, hasCursor: true };
    const [line] = this.visibleLines();
    return { line, top: this.topOf(state.doc.line(line).from), hasCursor: false };
  }

  returnTo(left: Anchor): void {
    const { view } = this;
    const { clientHeight } = view.scrollDOM;
    // The window may have become smaller since.
    const anchor = left.top < clientHeight ? left : { ...left, top: clientHeight / 4 };
    const { from, to } = view.state.doc.line(anchor.line);
    const { from: cursor } = view.state.selection.main;
    this.destination = anchor;
    this.drawAround(anchor.line);
    view.dispatch({
      selection: anchor.hasCursor && (cursor < from || cursor > to) ? { anchor: from } : undefined,
      effects: EditorView.scrollIntoView(from, { y: 'start', yMargin: anchor.top + HALF_LEADING }),
    });
    requestAnimationFrame(() => {
      if (this.destination === anchor) this.destination = null;
    });
  }

  /** Brings a line into view. With `nearest` it may stay low in the window, without room for its notes. */
  show(line: number, how?: 'nearest'): void {
    const { state, scrollDOM } = this.view;
    const { destination } = this;
    const top = destination
      ? destination.line === line
        ? destination.top
        : -1
      : this.topOf(state.doc.line(line).from);
    const lowest = scrollDOM.clientHeight * (how === 'nearest' ? 0.97 : 0.6);
    const isInView = top >= 0 && top < lowest;
    this.returnTo({ line, top: isInView ? top : scrollDOM.clientHeight / 4, hasCursor: true });
  }

  /** The first and last line in the window. */
  visibleLines(): [number, number] {
    const { view } = this;
    const lineAt = (height: number): number => view.state.doc.lineAt(view.lineBlockAtHeight(height).from).number;
    return [lineAt(view.scrollDOM.scrollTop), lineAt(view.scrollDOM.scrollTop + view.scrollDOM.clientHeight)];
  }

  openSearch(): void {
    openSearchPanel(this.view);
  }

  /** Copying then gives the whole file, and none of its notes. */
  selectAll(): void {
    this.view.focus();
    this.view.dispatch({ selection: { anchor: 0, head: this.view.state.doc.length } });
  }

  focus(): void {
    this.view.focus();
  }

  destroy(): void {
    this.resizing.disconnect();
    this.view.destroy();
  }
}
