import type { Grammar, Parse } from './grammar.ts';
import type { Span } from './span.ts';

/** Words, a name and one list of parameters. Most heads are no more than that, and need no parser. */
const PLAIN_HEAD = /^(?:[\w:\s*&]*[\s*&])?(\w+(?:::~?\w+)*)(?=\s*\([^()]*\)[\w\s]*$)/;

const lastGroup = (match: RegExpExecArray | null): Span | null =>
  match && { start: match.index + match[0].length - match[1].length, end: match.index + match[0].length };

/** Where the name is in the text before a function's body. An arm of a Rust macro has none. */
export function nameIn(head: string, grammar: Grammar, parse: Parse): Span | null {
  if (grammar === 'rust') {
    return lastGroup(/\bfn\s+([\w$#]+)/.exec(head) ?? /\b(?:const|static(?:\s+mut)?)\s+(\w+)(?=\s*:)/.exec(head));
  }
  const plain = /\boperator\b|::\s/.test(head) ? null : PLAIN_HEAD.exec(head);
  if (plain) return lastGroup(plain);
  const declared = parse(grammar, `${head}{}`, (root) => {
    const names = root.descendantsOfType('function_declarator').map((node) => node.childForFieldName('declarator'));
    const name = root.hasError ? null : names.find((node) => node && node.type !== 'parenthesized_declarator');
    return name ? { start: name.startIndex, end: name.endIndex } : null;
  });
  // Macros among the specifiers can defeat the parser. They are written in capitals, or start with two underscores.
  return (
    declared ??
    lastGroup(/((?:\w+::)*operator\b\s*(?:\(\)|[^(]+?))(?=\s*\()/.exec(head)) ??
    lastGroup(/(\w+)(?=\s*=\s*\[)/.exec(head)) ??
    lastGroup(/(?<![\w:~])(?![A-Z\d_]+\s*\(|__(?:attribute|declspec))([\w:~]+)(?=\s*\()/.exec(head)) ??
    lastGroup(/(\w+)(?=\s*\()/.exec(head))
  );
}
