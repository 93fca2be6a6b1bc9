import type { MaskedSource } from './masked-source.ts';
import type { Span } from './span.ts';

/** A function's extent, found by pairing braces, so that it can be parsed without the rest of its file. */
export interface FunctionOutline extends Span {
  bodyStart: number;
}

/** What a `{` outside any function opens. A `scope` can hold functions; a `value` is an initializer or a type's fields. */
type Block = 'scope' | 'function' | 'value';

const [LF, COMMA, SEMICOLON, OPEN_BRACE, CLOSE_BRACE] = [10, 44, 59, 123, 125];
const ATTRIBUTE = /\b(?:__attribute__|__declspec|alignas|_Alignas)\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)/g;
/** A block's kind shows in the text just before it. */
const MAX_HEAD = 4000;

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
  const { code, isRust } = source;
  const jumps = new Map(source.armsLeftOut(-1).map(({ start, end }) => [start, end]));
  const functions: FunctionOutline[] = [];
  let headStart = 0;
  let lastDeclarator = 0;
  let brackets = 0;
  for (let at = 0; at < code.length; at++) {
    const byte = code[at];
    if (byte <= 32) at = (byte <= 13 && jumps.get(at)) || at;
    else if (byte === 40 || byte === 91) {
      if (byte === 40) lastDeclarator = headStart;
      brackets++;
    } else if (byte === 41 || byte === 93) brackets = Math.max(brackets - 1, 0);
    else if (byte === CLOSE_BRACE || (byte === SEMICOLON && brackets === 0)) headStart = at + 1;
    else if (byte === OPEN_BRACE) {
      const start = source.skipSpace(headStart);
      const head = source.slice(Math.max(start, at - MAX_HEAD), at);
      const block = isRust ? rustBlock(head) : cBlock(head);
      if (block === 'scope') {
        headStart = at + 1;
        brackets = 0;
        continue;
      }
      const end = blockEnd(code, at, jumps);
      const next = code[source.skipSpace(end)];
      // As in `Point() : x{0}, y{0} {}`.
      const initializesMember = !isRust && /[\w>]\s*$/.test(head) && (next === COMMA || next === OPEN_BRACE);
      if (block === 'function' && !initializesMember) {
        const earliest = functions.at(-1)?.end ?? 0;
        const first = start === at ? source.skipSpace(Math.max(lastDeclarator, earliest)) : start;
        functions.push({ start: first, bodyStart: at, end });
        headStart = end;
        brackets = 0;
      } else if (isRust && brackets === 0) headStart = end;
      at = end - 1;
    }
  }
  return functions;
}

/** Just past the `}` of the `{` at `open`. If macros or `#if` hide it, the first `}` that starts a line stands in. */
function blockEnd(code: Uint8Array, open: number, jumps: Map<number, number>): number {
  let fallback = 0;
  for (let at = open, depth = 0; at < code.length; at++) {
    const byte = code[at];
    if (byte === OPEN_BRACE) depth++;
    else if (byte === CLOSE_BRACE) {
      if (--depth === 0) return at + 1;
      if (code[at - 1] === LF) fallback ||= at + 1;
    } else if (byte <= 13) at = jumps.get(at) ?? at;
  }
  return fallback || code.length;
}
