import type { MaskedSource } from './masked-source.ts';
import type { Span } from './span.ts';

/** A function's extent, found by pairing braces, so that it can be parsed without the rest of its file. */
export interface FunctionOutline extends Span {
  bodyStart: number;
}

/** What a `{` outside any function opens. A `scope` can hold functions; a `value` is an initializer or a type's fields. */
type Block = 'scope' | 'function' | 'value';

const ATTRIBUTE = /\b(?:__attribute__|__declspec|alignas|_Alignas)\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)/g;
/** A block's kind shows in the text just before it. */
const MAX_HEAD = 4000;

/** The parameter list of an old-style definition, as in `f(a, b) int a, b; {`. */
export const OLD_STYLE_LIST = /\(\s*(\w+(?:\s*,\s*\w+)*)\s*\)(?=\s*[A-Za-z_])/;
const AT_OLD_STYLE_LIST = new RegExp(OLD_STYLE_LIST, 'y');

function isOldStyleListAt(code: string, offset: number): boolean {
  AT_OLD_STYLE_LIST.lastIndex = offset;
  return AT_OLD_STYLE_LIST.test(code);
}

function withoutTemplateArguments(head: string): string {
  const shorter = head.replace(/<[^<>]*>/g, ' ');
  return shorter === head ? head : withoutTemplateArguments(shorter);
}

function cBlock(head: string): Block {
  if (/\bnamespace\b|\bextern\s*" *"\s*$/.test(head)) return 'scope';
  const plain = withoutTemplateArguments(head.replace(ATTRIBUTE, '').replace(/\boperator\s*[^\w\s(]+/g, 'operator'));
  if (/\b(?:class|struct|union|enum)\b[^()=]*$/.test(plain)) return 'scope';
  const isLambda = /[=(,]\s*\[[^[\]]*\]\s*$/.test(plain);
  // The head is empty after the parameter declarations of an old-style definition.
  return isLambda || /\)[^=]*$|^\s*$/.test(plain) ? 'function' : 'value';
}

function rustBlock(head: string): Block {
  if (/\bfn\s+[\w$]|=>\s*$|\b(?:const|static)\s[^=]*:[^=]*=/.test(head)) return 'function';
  return /\b(?:struct|enum|union|use)\b/.test(head) ? 'value' : 'scope';
}

/** The functions of a file in source order, whatever namespaces, classes or modules they are in. */
export function outline(source: MaskedSource): FunctionOutline[] {
  const { isRust } = source;
  const code = source.parsable(0, source.code.length);
  const functions: FunctionOutline[] = [];
  let headStart = 0;
  let lastDeclarator = -1;
  let brackets = 0;
  const marks = /[()[\]{};]/g;
  while (marks.test(code)) {
    const at = marks.lastIndex - 1;
    const mark = code[at];
    if (mark === '(' && brackets === 0 && isOldStyleListAt(code, at)) lastDeclarator = headStart;
    if (mark === '(' || mark === '[') brackets++;
    else if (mark === ')' || mark === ']') brackets = Math.max(brackets - 1, 0);
    else if (mark === '}' || (mark === ';' && brackets === 0)) headStart = at + 1;
    else if (mark === '{') {
      const start = source.skipSpace(headStart);
      const head = code.slice(Math.max(start, at - MAX_HEAD), at);
      const block = isRust ? rustBlock(head) : cBlock(head);
      if (block === 'scope') {
        headStart = at + 1;
        brackets = 0;
        continue;
      }
      const end = blockEnd(code, at);
      const next = code[source.skipSpace(end)];
      // As in `Point() : x{0}, y{0} {}`.
      const initializesMember = !isRust && /[\w>]\s*$/.test(head) && (next === ',' || next === '{');
      if (block === 'function' && !initializesMember) {
        const earliest = functions.at(-1)?.end ?? 0;
        const first = start === at && lastDeclarator >= earliest ? source.skipSpace(lastDeclarator) : start;
        functions.push({ start: first, bodyStart: at, end });
        headStart = end;
        brackets = 0;
      } else if (isRust && brackets === 0) headStart = end;
      marks.lastIndex = end;
    }
  }
  return functions;
}

/** Just past the `}` of the `{` at `open`. If macros or `#if` hide it, the first `}` that starts a line stands in. */
function blockEnd(code: string, open: number): number {
  const braces = /[{}]/g;
  braces.lastIndex = open;
  for (let depth = 0; braces.test(code); ) {
    depth += code[braces.lastIndex - 1] === '{' ? 1 : -1;
    if (depth === 0) return braces.lastIndex;
  }
  const unindented = code.indexOf('\n}', open);
  return unindented < 0 ? code.length : unindented + 2;
}
