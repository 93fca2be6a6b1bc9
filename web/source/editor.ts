import { syntaxHighlighting } from '@codemirror/language';
import { highlightSelectionMatches, openSearchPanel, search, searchKeymap } from '@codemirror/search';
import { Compartment, EditorState, type Range, Text } from '@codemirror/state';
import { Decoration, EditorView, keymap, lineNumbers, WidgetType } from '@codemirror/view';
import { type ComponentChildren, render } from 'preact';
import type { Language } from '../../src/model/source-file.ts';
import type { Tone } from '../ui/parts.tsx';
import { grammarOf, highlighter } from './languages.ts';

const NOTE_HEIGHT = 22;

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

interface EditorOptions {
  lines: string[];
  language: Language;
  numberOf(line: number): string;
  onPickLine(line: number): void;
}

/** A read-only view of a source of any length. */
export class Editor {
  private readonly view: EditorView;
  // Notes change their height when they unfold, which the editor does not notice by itself.
  private readonly resizing = new ResizeObserver(() => this.view.requestMeasure());
  private readonly decorations = new Compartment();
  private readonly currentLine = new Compartment();

  constructor(parent: HTMLElement, { lines, language, numberOf, onPickLine }: EditorOptions) {
    const pick = (view: EditorView, { from }: { from: number }): boolean => {
      onPickLine(view.state.doc.lineAt(from).number);
      return true;
    };
    this.view = new EditorView({
      parent,
      doc: Text.of(lines),
      extensions: [
        EditorState.readOnly.of(true),
        EditorView.editable.of(false),
        EditorView.contentAttributes.of({ tabindex: '0', 'aria-label': 'Source' }),
        lineNumbers({ formatNumber: numberOf, domEventHandlers: { click: pick } }),
        grammarOf(language) ?? [],
        syntaxHighlighting(highlighter),
        search({ top: true, scrollToMatch: (range) => EditorView.scrollIntoView(range, { y: 'center' }) }),
        highlightSelectionMatches(),
        keymap.of(searchKeymap),
        this.decorations.of([]),
        this.currentLine.of([]),
      ],
    });
    this.resizing.observe(this.view.contentDOM);
  }

  /** The line at the top of the window stays there. */
  decorate(lines: LineDecoration[]): void {
    const { view } = this;
    const ranges: Range<Decoration>[] = [];
    for (const { line, rows, notes, badges } of lines) {
      const { to } = view.state.doc.line(line);
      if (badges)
        ranges.push(Decoration.widget({ widget: new PreactWidget('badges', () => badges), side: 1 }).range(to));
      if (rows === 0) continue;
      const widget = new PreactWidget('notes', notes, rows * NOTE_HEIGHT);
      ranges.push(Decoration.widget({ widget, block: true, side: 2 }).range(to));
    }
    const decorations = EditorView.decorations.of(Decoration.set(ranges, true));
    view.dispatch({ effects: [this.decorations.reconfigure(decorations), view.scrollSnapshot()] });
  }

  /** Marks a line, and brings it into view with room for its notes. */
  show(line: number): void {
    const { view } = this;
    const { from } = view.state.doc.line(line);
    const mark = EditorView.decorations.of(Decoration.set(Decoration.line({ class: 'current-line' }).range(from)));
    const { scrollTop, clientHeight } = view.scrollDOM;
    const offset = view.lineBlockAt(from).top - scrollTop;
    const isInView = offset >= 0 && offset < clientHeight * 0.7;
    const scroll = isInView ? [] : [EditorView.scrollIntoView(from, { y: 'start', yMargin: clientHeight / 4 })];
    view.dispatch({ selection: { anchor: from }, effects: [this.currentLine.reconfigure(mark), ...scroll] });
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

  focus(): void {
    this.view.focus();
  }

  destroy(): void {
    this.resizing.disconnect();
    this.view.destroy();
  }
}
