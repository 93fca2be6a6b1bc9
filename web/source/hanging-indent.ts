import { countColumn, type Range } from '@codemirror/state';
import { Decoration, EditorView } from '@codemirror/view';

/** The rest of a line that wraps starts this many columns further in than the line does. */
const HANG = 4;
const MAX_HANG = 32;

export const hangingIndent = EditorView.decorations.of(({ state, viewport }) => {
  const lines: Range<Decoration>[] = [];
  for (let at = viewport.from; at <= viewport.to; at = state.doc.lineAt(at).to + 1) {
    const { from, text } = state.doc.lineAt(at);
    const indent = countColumn(text, state.tabSize, Math.max(0, text.search(/\S/)));
    lines.push(
      Decoration.line({ attributes: { style: `--hang: ${Math.min(indent + HANG, MAX_HANG)}ch` } }).range(from),
    );
  }
  return Decoration.set(lines);
});
