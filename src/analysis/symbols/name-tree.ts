// The brackets of a readable name: what a demangler prints for C++ or Rust, or a compiler in a message or in DWARF.

export interface Group {
  /**
   * `owner` is Rust's `<Type as Trait>` or `<impl …>`, which is part of the path. `other` is a closure, a tag, or a
   * type such as a slice or a tuple.
   */
  kind: 'arguments' | 'parameters' | 'owner' | 'other';
  open: string;
  close: string;
  parts: Part[];
}

/** A group, `::`, or other text. */
export type Part = string | Group;

/** No name is shown at this length, and a tree is no deeper than this. */
const MAX_LENGTH = 1 << 14;
const MAX_DEPTH = 64;
/** Brackets in an operator's name, in an arrow or in a character open nothing. */
const TOKEN =
  /\(anonymous namespace\)|operator\b ?(?:\(\)|(?:new|delete)? ?\[\]|<=>|<<=?|>>=?|->\*?|[<>]=?|[-+*/%^&|~!=,]+)|->|'.'|::<(?!impl )|::|[<>()[\]{}]|[^\w<>()[\]{}:'-]+|\w+|./gs;
const CLOSERS: Record<string, string | undefined> = { '<': '>', '::<': '>', '(': ')', '[': ']', '{': '}' };

function kindOf(open: string, before: Part | undefined): Group['kind'] {
  const followsName = before !== undefined && (typeof before !== 'string' || /[\w)\]]$|^operator/.test(before));
  if (open === '(') return followsName ? 'parameters' : 'other';
  if (open === '<') return followsName ? 'arguments' : 'owner';
  return open === '::<' ? 'arguments' : 'other';
}

export function parseName(text: string): Part[] {
  const outer: Group[] = [];
  let group: Group = { kind: 'other', open: '', close: '', parts: [] };
  let tooDeep = 0;
  for (const token of text.slice(0, MAX_LENGTH).match(TOKEN) ?? []) {
    const { parts } = group;
    const close = token.length <= 3 ? CLOSERS[token] : undefined;
    if (tooDeep > 0 || (close && outer.length === MAX_DEPTH)) tooDeep += close ? 1 : /^[>)\]}]$/.test(token) ? -1 : 0;
    else if (close) {
      // The space in `operator< <int>` only keeps the signs apart.
      const before = parts.at(-1) === ' ' && String(parts.at(-2)).startsWith('operator') ? parts.at(-2) : parts.at(-1);
      outer.push(group);
      group = { kind: kindOf(token, before), open: token, close, parts: [] };
      parts.push(group);
    } else if (token === group.close) group = outer.pop() as Group;
    else parts.push(token);
  }
  return (outer[0] ?? group).parts;
}

export const isGroup = (part: Part | undefined, kind: Group['kind']): part is Group =>
  typeof part === 'object' && part.kind === kind;

/** `spell` can give a group another text. */
export function textOf(parts: readonly Part[], spell?: (group: Group) => string | undefined): string {
  let text = '';
  for (const part of parts)
    text += typeof part === 'string' ? part : (spell?.(part) ?? part.open + textOf(part.parts, spell) + part.close);
  return text;
}

/** The runs of parts between the `::`. */
export function scopesOf(parts: readonly Part[]): Part[][] {
  const scopes: Part[][] = [[]];
  for (const part of parts) {
    if (part === '::') scopes.push([]);
    else scopes[scopes.length - 1].push(part);
  }
  return scopes;
}
