import type { VNode } from 'preact';
import type { RecordedPosition } from '../../src/model/remark.ts';
import { fileNamed } from '../data/scripts.ts';
import { loadLines, textBefore } from '../data/sources.ts';
import { sourceHref } from '../route.ts';
import { highlightLines } from '../source/languages.ts';
import { useAsync } from './hooks.ts';

const MAX_LINE_LENGTH = 400;

/** A few highlighted lines of source around a position, with its column marked. Nothing if the text is missing. */
export function Snippet({
  at,
  before = 2,
  after = 3,
}: {
  at: RecordedPosition;
  before?: number;
  after?: number;
}): VNode | null {
  const { file, line, column } = at;
  const lines = useAsync(() => loadLines(file ?? ''), [file]).value;
  if (!lines || !file || !line || line > lines.length) return null;
  const first = Math.max(1, line - before);
  const texts = lines.slice(first - 1, line + after).map((text) => text.slice(0, MAX_LINE_LENGTH));
  const indent = Math.min(...texts.map((text) => (text.trim() ? text.search(/\S/) : Infinity)), MAX_LINE_LENGTH);
  const pieces = highlightLines(
    texts.map((text) => text.slice(indent)),
    fileNamed(file)?.language ?? 'other',
  );
  return (
    <a class="snippet" href={sourceHref(file, line)} tabIndex={-1}>
      {pieces.map((tokens, i) => (
        <div key={first + i} class={first + i === line ? 'current' : undefined}>
          <span class="number">{first + i}</span>
          <code>
            {first + i === line && !!column && (
              <span class="column-mark">{textBefore(texts[i], column).slice(indent)}</span>
            )}
            {tokens.map(({ text, classes }, n) => (
              <span key={n} class={classes || undefined}>
                {text}
              </span>
            ))}
          </code>
        </div>
      ))}
    </a>
  );
}
