import { StreamLanguage, type StringStream } from '@codemirror/language';
import { c, cpp } from '@codemirror/legacy-modes/mode/clike';
import { rust } from '@codemirror/legacy-modes/mode/rust';
import { highlightCode, tagHighlighter, tags } from '@lezer/highlight';
import { memo } from '../../src/model/memo.ts';
import type { Language } from '../../src/model/source-file.ts';
import { index } from '../data/scripts.ts';

// These line-by-line modes can start far into a file, where a full parser would need all that comes before.
const MODES = { c, 'c++': cpp, rust, other: null };

export const grammarOf = memo((language: Language) => {
  const mode = index.highlight && MODES[language];
  if (!mode) return null;
  // Rust's patterns get stuck at a character that JavaScript takes for a line's end, and the parser would then throw.
  const token = (stream: StringStream, state: unknown): string | null =>
    stream.eat(/[\r\u2028\u2029]/) ? null : mode.token(stream, state);
  return StreamLanguage.define({ ...mode, token, tokenTable: { special: tags.string } });
});

export const highlighter = tagHighlighter([
  { tag: tags.keyword, class: 'tok-keyword' },
  { tag: tags.comment, class: 'tok-comment' },
  { tag: tags.string, class: 'tok-string' },
  { tag: [tags.number, tags.atom, tags.bool], class: 'tok-number' },
  { tag: tags.typeName, class: 'tok-type' },
  { tag: tags.meta, class: 'tok-meta' },
  { tag: tags.definition(tags.variableName), class: 'tok-definition' },
]);

export interface Token {
  text: string;
  classes: string;
}

export function highlightLines(lines: string[], language: Language): Token[][] {
  const grammar = grammarOf(language);
  if (!grammar) return lines.map((text) => [{ text, classes: '' }]);
  const code = lines.join('\n');
  const tokens: Token[][] = [[]];
  const put = (text: string, classes: string): void => void tokens.at(-1)?.push({ text, classes });
  highlightCode(code, grammar.parser.parse(code), highlighter, put, () => tokens.push([]));
  return tokens;
}
