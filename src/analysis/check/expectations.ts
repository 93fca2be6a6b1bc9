import { GUARDS, type Guard } from '../../model/contents.ts';
import type { SourceFunction, SourceIndex, SourceLoop, SourceRange } from '../../model/source-index.ts';

/** A file without this has no expectation, and needs no closer look. */
export const MENTION = /optlens|[optlens_-]{5}\s*:?\s*expect/i;

const DIRECTIVE = /optlens\s*:|\boptlens\W+exp|\b[optlens_-]{5,9}\s*:?\s*expect\w*\s+(?:vector|inlin|no[-_ ])/i;
const WELL_FORMED =
  /^optlens:\s*expect\s+(?:(vectorized|no-[a-z-]+)|(inlined)(?:\s+([\w:~]+|operator\S+))?)(?:\s+--.*)?$/;

const EXPECTABLE = ['vectorized', 'inlined', ...GUARDS] as const;

export const EXPECTATION_FORMS = `\`// optlens: expect WORD\`, where WORD is one of ${EXPECTABLE.join(', ')}`;

export interface Expectation {
  /** Where the comment is. */
  line: number;
  /** The comment's own words. */
  text: string;
  /** Null if it is misspelt. */
  expects: 'vectorized' | 'inlined' | Guard | null;
  /** Which of the statement's calls is meant; null for all. */
  callee: string | null;
  /** The lines of the statement that it is about, less the body of a loop, an `if` or a `switch`. */
  header: Pick<SourceRange, 'line' | 'endLine'>;
  /** All of those lines. */
  lines: SourceRange;
  /** The loop that the statement is. */
  loop: SourceLoop | null;
  /** The function, if the comment is on or above its head. */
  definition: SourceFunction | null;
}

function targetOf(index: SourceIndex, comment: SourceRange): Pick<Expectation, 'header' | 'loop'> {
  const hasCode = (line: number): boolean => index.code(index.lineRange(line)).trim() !== '';
  let line = hasCode(comment.line) ? comment.line : comment.endLine;
  const statement = index.statementAfter(line);
  while (line < index.lineCount && !hasCode(line)) line++;
  // A line that holds a whole function, or begins with `} else`, starts no statement but still has its loop or call.
  const loop = statement?.loop ?? index.functionAt(line, 0)?.loops.find((each) => each.line === line) ?? null;
  const isPastLine = statement && statement.range.line > line && !index.code(index.lineRange(line)).match(/[;{}]/);
  const holdsLine = statement && statement.range.line <= line && line <= statement.header.endLine;
  if (!statement || !(isPastLine || holdsLine)) {
    return { header: { line, endLine: loop && loop.kind !== 'do' ? loop.header.endLine : line }, loop };
  }
  const { range, header } = statement;
  return { header: { line: range.line, endLine: statement.loop?.kind === 'do' ? range.line : header.endLine }, loop };
}

/** A function that is written on one line with its loop leaves a comment behind it to the loop, and one above to itself. */
function definitionAt(index: SourceIndex, comment: SourceRange): SourceFunction | null {
  const isTrailing = index.code(index.lineRange(comment.line)).trim() !== '';
  if (isTrailing) {
    const found = index.functionAt(comment.line, 0);
    return found && comment.line <= found.body.line && !found.loops.some(({ line }) => line === comment.line)
      ? found
      : null;
  }
  const next = index.functions.find(({ body }) => body.start > comment.start);
  if (!next || index.functions.some(({ body }) => body.start < comment.start && comment.end < body.end)) return null;
  const between = next.range.start > comment.end ? index.code({ start: comment.end, end: next.range.start }) : '';
  return between.trim() === '' ? next : null;
}

/** Every comment that is, or was meant to be, an expectation. */
export function parseExpectations(index: SourceIndex): Expectation[] {
  return index.comments.flatMap((comment) =>
    index
      .text(comment)
      .split(/\r\n?|\n/)
      .flatMap((raw, i): Expectation[] => {
        const text = raw
          .trim()
          .replace(/\*\/$/, '')
          .replace(/^[/*!\s]+/, '')
          .trimEnd();
        // Prose may quote one.
        if (!DIRECTIVE.test(text.replace(/`[^`]*`|"[^"]*"/g, ''))) return [];
        const [, word, inlined, callee] = WELL_FORMED.exec(text) ?? [];
        const expects = EXPECTABLE.find((known) => known === (word ?? inlined)) ?? null;
        const target = targetOf(index, comment);
        const { endLine, endColumn, end } = index.lineRange(target.header.endLine);
        return [
          {
            line: comment.line + i,
            text,
            expects,
            callee: callee ?? null,
            ...target,
            lines: { ...index.lineRange(target.header.line), endLine, endColumn, end },
            definition: definitionAt(index, comment),
          },
        ];
      }),
  );
}
