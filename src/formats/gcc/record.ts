// The shapes in GCC's -fsave-optimization-record output, which gcc/optinfo-emit-json.cc defines.

export interface GccLocation {
  file: string;
  line: number;
  column: number;
}

export interface GccPass {
  id: string;
  name: string;
  children?: GccPass[];
}

type MessageItem = string | { expr?: string; stmt?: string; symtab_node?: string; location?: GccLocation };

export interface GccRecord {
  kind: 'success' | 'failure' | 'note' | 'scope';
  message: MessageItem[];
  pass?: string;
  impl_location?: { function?: string };
  location?: GccLocation;
  function?: string;
  count?: { value: number | string; quality: string };
  /** Innermost first. Each entry after the first is a caller, with the call's site. */
  inlining_chain?: { fndecl: string; site?: GccLocation }[];
  children?: GccRecord[];
}

export interface MessagePart {
  key: 'String' | 'Expr' | 'Stmt' | 'Symbol';
  value: string;
  location?: GccLocation;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: GCC leaves these unescaped in symbol names
const RAW_CONTROL = /[\x00-\x1f]/g;
/** A count that a JavaScript number would round. */
const LARGE_COUNT = /"value": ?(\d{16,})/g;

export function parseItem<Item>(text: string): Item {
  const exact = text.replace(LARGE_COUNT, '"value": "$1"');
  try {
    return JSON.parse(exact);
  } catch {
    return JSON.parse(exact.replace(RAW_CONTROL, (control) => JSON.stringify(control).slice(1, -1)));
  }
}

function partOf(item: MessageItem): MessagePart {
  if (typeof item === 'string') return { key: 'String', value: item };
  const { expr, stmt, symtab_node: node, location } = item;
  // A node's name ends with its number in the symbol table, which changes from one build to the next.
  if (node !== undefined) return { key: 'Symbol', value: node.replace(/\/\d+$/, ''), location };
  return stmt === undefined
    ? { key: 'Expr', value: expr?.trim() ?? '', location }
    : { key: 'Stmt', value: stmt.trimEnd(), location };
}

/** GCC appends whatever it prints next to the record before, so a verdict's own message is only its first line. */
export function messageParts(message: MessageItem[], isVerdict: boolean): MessagePart[] {
  let parts = message.map(partOf);
  if (parts.length === 0) return parts;
  parts[0].value = parts[0].value.trimStart();
  const lineEnd = isVerdict ? parts.findIndex(({ key, value }) => key === 'String' && value.endsWith('\n')) : -1;
  if (lineEnd >= 0) parts = parts.slice(0, lineEnd + 1);
  const last = parts[parts.length - 1];
  last.value = last.value.trimEnd();
  return parts.filter(({ key, value }) => key !== 'String' || value !== '');
}
