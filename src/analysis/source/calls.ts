import type { Node } from 'web-tree-sitter';
import type { SourceCall } from '../../model/source-index.ts';
import { CLOSURE_NODES, type Grammar, type Parse } from './grammar.ts';
import type { MaskedSource } from './masked-source.ts';
import type { Span } from './span.ts';

export interface CallSyntax extends Span {
  kind: SourceCall['kind'];
  /** For an indirect call, an empty span at its `(`. */
  name: Span;
  argumentsStart: number;
}

const WANTED_NODES = ['call_expression', 'macro_invocation', ...CLOSURE_NODES];
const CAST = /^(?:static|dynamic|const|reinterpret)_cast$/;
const MAX_MACRO_DEPTH = 16;

/** The last name in a callee such as `a::b<T>` or `x.y`, and whether it names a member. */
function calleeOf(node: Node, kind: SourceCall['kind']): { kind: SourceCall['kind']; name: Node | null } {
  const member = node.childForFieldName('field');
  if (member) return calleeOf(member, 'method');
  if (/^(?:(?:field_)?identifier|metavariable|(?:destructor|operator)_name)$/.test(node.type))
    return { kind, name: node };
  const inner =
    node.type === 'generic_function'
      ? node.childForFieldName('function')
      : (node.childForFieldName('name') ?? (node.type === 'dependent_name' ? node.lastChild : null));
  return inner ? calleeOf(inner, kind) : { kind: 'indirect', name: null };
}

/** The calls and closures in a span, outer ones first. */
export function findCalls(
  source: MaskedSource,
  span: Span,
  grammar: Grammar,
  parse: Parse,
): { calls: CallSyntax[]; closures: Span[] } {
  const calls: CallSyntax[] = [];
  const closures: Span[] = [];
  const pending = [{ ...span, depth: 0 }];
  for (const { start: base, end, depth } of pending) {
    const spanOf = (node: Node): Span => ({ start: base + node.startIndex, end: base + node.endIndex });
    parse(grammar, source.parsable(base, end), (root) => {
      for (const node of root.descendantsOfType(WANTED_NODES)) {
        const [target, list] = [node.firstChild, node.lastChild];
        if (CLOSURE_NODES.includes(node.type)) closures.push(spanOf(node));
        else if (target && list) {
          const isMacro = node.type === 'macro_invocation';
          // The grammar leaves a Rust macro's arguments as tokens. Most read well as a tuple, an array or a block.
          if (isMacro && depth < MAX_MACRO_DEPTH) pending.push({ ...spanOf(list), depth: depth + 1 });
          const { kind, name } = calleeOf(target, isMacro ? 'macro' : 'function');
          const argumentsStart = base + list.startIndex;
          if (grammar === 'c++' && name && CAST.test(name.text)) continue;
          const nameSpan = name ? spanOf(name) : { start: argumentsStart, end: argumentsStart };
          calls.push({ ...spanOf(node), kind, name: nameSpan, argumentsStart });
        }
      }
    });
  }
  return { calls: calls.sort((a, b) => a.start - b.start || b.end - a.end), closures };
}
