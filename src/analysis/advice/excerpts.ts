// Cuts pieces out of source by its indentation. That needs no parser, and survives macros.

/** How far a piece reaches from its line, and how much of each line it takes: patterns are run over them. */
const MAX_LINES = 120;
const MAX_LINE_LENGTH = 240;

const COMMENT_OR_STRING = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:[^"\\\n]|\\.)*"/g;
const DIRECTIVE = /^\s*(#|_Pragma|\[\[|__attribute__)/;
const RUST_HEAD = /\bfn\s+\w/;
const C_HEAD = /^\s*(?!(if|else|for|while|do|switch|case|return|catch)\b)[A-Za-z_~][^=;]*\(/;

const indentOf = (line: string): number => line.search(/\S/);

/** The code of lines `first` to `last`, counted from 0. Of strings only the quotes stay, except in a `_Pragma`. */
function codeOf(lines: readonly string[], first: number, last: number): string {
  return lines
    .slice(first, last + 1)
    .map((line) => line.slice(0, MAX_LINE_LENGTH).replace(/_Pragma\s*\(\s*"(.*)"\s*\)/, '#pragma $1'))
    .join('\n')
    .replace(COMMENT_OR_STRING, (found) => (found.startsWith('"') ? '""' : ' '));
}

function startAbove(
  lines: readonly string[],
  index: number,
  belongs: (above: string, line: string) => boolean,
): number {
  let first = index;
  while (first > 0 && index - first < MAX_LINES && belongs(lines[first - 1], lines[first])) first--;
  return first;
}

/** The last line of the statement or block that starts at `index`. */
function endOfBlock(lines: readonly string[], index: number): number {
  const indent = indentOf(lines[index]);
  let last = index;
  for (let next = index + 1; next < lines.length && next - index < MAX_LINES; next++) {
    const depth = indentOf(lines[next]);
    if (depth < 0 || lines[next][depth] === '#') continue;
    if (depth < indent || (depth === indent && !/[{}).]/.test(lines[next][depth]))) break;
    last = next;
  }
  return last;
}

/** The statement or loop on `line`, with its pragmas and the start of its method chain. */
export function statementAt(lines: readonly string[], line: number): string {
  const first = startAbove(
    lines,
    line - 1,
    (above, own) => /^\s*\./.test(own) || /^\s*(#\s*pragma|_Pragma)/.test(above),
  );
  return codeOf(lines, first, endOfBlock(lines, line - 1));
}

/** Attributes and the return type may stand on lines of their own. */
const withAttributes = (lines: readonly string[], head: number): number =>
  startAbove(
    lines,
    head,
    (above) => (DIRECTIVE.test(above) || /^\s*(\w|\/\/)/.test(above)) && !/^[^/]*[;{}]\s*(\/[/*].*)?$/.test(above),
  );

/** The function around `line`, from its attributes to the end of the statement there. */
export function functionAt(lines: readonly string[], line: number, isRust: boolean): string {
  const index = line - 1;
  const pattern = isRust ? RUST_HEAD : C_HEAD;
  let outerIndent = Math.max(0, indentOf(lines[index]) - 1);
  let head = index;
  for (; head > 0 && index - head < MAX_LINES; head--) {
    const indent = indentOf(lines[head]);
    if (indent < 0 || indent > outerIndent || DIRECTIVE.test(lines[head]) || /^\s*\w+:\s*$/.test(lines[head])) continue;
    if (pattern.test(lines[head].slice(0, MAX_LINE_LENGTH))) break;
    outerIndent = indent;
  }
  return codeOf(lines, withAttributes(lines, head), endOfBlock(lines, index));
}

/** The declaration on `line`, with its attributes, up to and with its `{` or `;`. */
export function headAt(lines: readonly string[], line: number): string {
  const code = codeOf(lines, withAttributes(lines, line - 1), endOfBlock(lines, line - 1));
  return /^[^{;]*[{;]?/.exec(code)?.[0] ?? '';
}
