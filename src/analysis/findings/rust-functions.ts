/** A `fn` item in Rust source, with the lines that it spans. */
export interface RustFunction {
  name: string;
  line: number;
  lastLine: number;
}

const HEAD = /^([ \t]*)(?:(?:pub(?:\([^)\n]*\))?|const|async|unsafe|default|extern(?: "\w+")?) +)*fn +(\w+)/;

/**
 * The functions of a file that have a body, by their layout. rustc inlines small functions before LLVM sees them, so
 * that no remark tells where those start.
 */
export function rustFunctions(text: string): RustFunction[] {
  const found: RustFunction[] = [];
  let [counted, line] = [0, 1];
  const lineAt = (offset: number): number => {
    for (let at = text.indexOf('\n', counted); at >= 0 && at < offset; at = text.indexOf('\n', counted)) {
      counted = at + 1;
      line++;
    }
    return line;
  };
  const starts: { offset: number; own: RustFunction; field: 'line' | 'lastLine' }[] = [];
  for (let at = text.indexOf('fn '); at >= 0; at = text.indexOf('fn ', at + 3)) {
    const start = text.lastIndexOf('\n', at) + 1;
    const first = text.slice(start, text.indexOf('\n', at) >>> 0);
    const [, indent, name] = HEAD.exec(first) ?? [];
    const end = name === undefined ? -1 : endOfBody(text, start, first, indent);
    if (end < 0) continue;
    const own = { name, line: 0, lastLine: 0 };
    found.push(own);
    starts.push({ offset: start, own, field: 'line' }, { offset: end, own, field: 'lastLine' });
  }
  for (const { offset, own, field } of starts.sort((a, b) => a.offset - b.offset)) own[field] = lineAt(offset);
  return found;
}

/** An offset in the body's last line, or -1 for a declaration. */
function endOfBody(text: string, start: number, firstLine: string, indent: string): number {
  if (/\{.*\}\s*(\/\/.*)?$/.test(firstLine)) return start;
  const [open, end] = [text.indexOf('{', start), text.indexOf(`\n${indent}}`, start)];
  return open < 0 || end < 0 || /;\s*\n/.test(text.slice(start, open)) ? -1 : end + 1;
}
