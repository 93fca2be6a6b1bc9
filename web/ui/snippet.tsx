import type { VNode } from 'preact';
import { fileNamed } from '../data/scripts.ts';
import { loadLines, textBefore } from '../data/sources.ts';
import { highlightLines, type Token } from '../source/languages.ts';
import { useAsync } from './loading.tsx';
import { linkTo, type Place } from './places.tsx';

const MAX_LINE_LENGTH = 400;

interface ExcerptLine {
  number: number;
  text: string;
  /** How much of `text` the tokens leave out: the indentation that all the lines share. */
  indent: number;
  tokens: Token[];
}

async function loadExcerpt(file: string, first: number, last: number): Promise<ExcerptLine[]> {
  const lines = await loadLines(file, first, last);
  // A slice of a string would keep the whole file's text in memory.
  const texts = structuredClone(lines.map((text) => text.slice(0, MAX_LINE_LENGTH)));
  const indent = Math.min(...texts.map((text) => (text.trim() ? text.search(/\S/) : MAX_LINE_LENGTH)));
  const tokens = highlightLines(
    texts.map((text) => text.slice(indent)),
    fileNamed(file)?.language ?? 'other',
  );
  return texts.map((text, i) => ({ number: first + i, text, indent, tokens: tokens[i] }));
}

/** Some highlighted lines of a file: none while it loads, or if the report lacks its text. */
export const useExcerpt = (file: string, first: number, last: number): ExcerptLine[] =>
  useAsync(() => loadExcerpt(file, first, last), [file, first, last]).value ?? [];

export const Tokens = ({ tokens }: { tokens: Token[] }): VNode => (
  <>
    {tokens.map(({ text, classes }, i) => (
      <span key={i} class={classes || undefined}>
        {text}
      </span>
    ))}
  </>
);

export const CodeLine = ({ line, column }: { line: ExcerptLine; column?: number | null }): VNode => (
  <>
    <span class="line-number">{line.number}</span>
    <code>
      {!!column && (
        <span class="column-mark" aria-hidden="true">
          {textBefore(line.text, column).slice(line.indent)}
        </span>
      )}
      <Tokens tokens={line.tokens} />
    </code>
  </>
);

function scrollToMark(snippet: HTMLElement | null): void {
  const mark = snippet?.querySelector<HTMLElement>('.column-mark');
  if (snippet && mark && mark.offsetWidth > 0.7 * snippet.clientWidth)
    snippet.scrollLeft = mark.offsetWidth - snippet.clientWidth / 3;
}

/** A few lines of source around a position, with its column marked. Nothing if the text is missing. */
export function Snippet(props: { at: Place; before?: number; after?: number }): VNode | null {
  const { at, before = 2, after = 3 } = props;
  const [file, current] = [at.file ?? '', at.line ?? 0];
  const lines = useExcerpt(file, Math.max(1, current - before), current + after);
  if (!lines.some(({ number }) => number === current)) return null;
  return (
    <a class="snippet" href={linkTo(at)} ref={scrollToMark}>
      {lines.map((line) => (
        <div key={line.number} class={line.number === current ? 'current' : undefined}>
          <CodeLine line={line} column={line.number === current ? at.column : null} />
        </div>
      ))}
    </a>
  );
}
