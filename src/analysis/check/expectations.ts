import { LOOP_KEYWORD, type SourceCode, type Span } from '../diff/source-code.ts';

/** A file without this has no expectation, and needs no closer look. */
export const MENTION = /optlens|[optlens_-]{5}\s*:?\s*expect/i;

const DIRECTIVE = /optlens\s*:|\boptlens\W+exp|\b[optlens_-]{5,9}\s*:?\s*expect\w*\s+(?:vector|inlin)/i;
const WELL_FORMED = /^optlens:\s*expect\s+(?:(vectorized)|(inlined)(?:\s+([\w:~]+))?)(?:\s+--.*)?$/;
/** What may stand between an expectation and its statement: nothing, a pragma, an attribute or a label. */
const PREAMBLE = /^(#(?!\[).*|#\[.*\]|\[\[.*\]\]|_Pragma\s*\(.*\)|'?\w+\s*:)?$/;

export const EXPECTATION_FORMS = '`// optlens: expect vectorized` or `// optlens: expect inlined`';

export interface Expectation {
  /** Where the comment is. */
  line: number;
  /** The comment's own words. */
  text: string;
  /** Null if it is misspelt. */
  expects: 'vectorized' | 'inlined' | null;
  /** Which of the statement's calls is meant; null for all. */
  callee: string | null;
  /** The first and last line of the statement that it is about, without the body. */
  header: Span;
  /** The last line of the body, if the statement is a loop. */
  bodyEnd: number | null;
  /** Whether that body holds another loop. */
  isOuterLoop: boolean;
}

function targetOf(source: SourceCode, comment: Span): Pick<Expectation, 'header' | 'bodyEnd' | 'isOuterLoop'> {
  let line = source.lineAt(comment.start);
  if (PREAMBLE.test(source.codeOn(line))) {
    line = source.lineAt(comment.end - 1);
    while (line < source.lineCount && PREAMBLE.test(source.codeOn(line))) line++;
  }
  const first = source.chainStart(line);
  // A line that holds a whole function, or begins with `} else`, still has its loop or call.
  const keyword = source.code.slice(source.startOf(first), source.startOf(first + 1)).search(LOOP_KEYWORD);
  const { end, headerEnd } = source.statementAt(source.startOf(first) + Math.max(keyword, 0));
  return {
    header: { start: first, end: Math.max(line, source.lineAt(headerEnd)) },
    bodyEnd: keyword < 0 ? null : source.lineAt(end),
    isOuterLoop: keyword >= 0 && LOOP_KEYWORD.test(source.code.slice(headerEnd, end)),
  };
}

/** Every comment that is, or was meant to be, an expectation. */
export function parseExpectations(source: SourceCode): Expectation[] {
  return source.comments.flatMap((comment) => {
    const lines = source.text.slice(comment.start, comment.end).split('\n');
    return lines.flatMap((raw, i): Expectation[] => {
      const text = raw
        .trim()
        .replace(/\*\/$/, '')
        .replace(/^[/*!\s]+/, '')
        .trimEnd();
      // Prose may quote one.
      if (!DIRECTIVE.test(text.replace(/`[^`]*`|"[^"]*"/g, ''))) return [];
      const [, vectorized, inlined, callee] = WELL_FORMED.exec(text) ?? [];
      const expects = vectorized ? 'vectorized' : inlined ? 'inlined' : null;
      return [
        { line: source.lineAt(comment.start) + i, text, expects, callee: callee ?? null, ...targetOf(source, comment) },
      ];
    });
  });
}
