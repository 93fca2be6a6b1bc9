import { braced, code, contents, excerpt, headOf, isBlock, removal, replaceWith, statementsOf } from './layout.ts';
import type { TextEdit } from './rewrite.ts';
import type { SyntaxNode } from './syntax.ts';

/** The `if` statements that stand directly in a loop's body. */
export const testsIn = (body: SyntaxNode): SyntaxNode[] =>
  statementsOf(body)
    .map((statement) => (statement.is('expression_statement') ? (statement.children[0] ?? statement) : statement))
    .filter((statement) => statement.is('if_statement', 'if_expression'));

/** What an `if` runs when its condition holds, and when it does not. */
export const branchesOf = (test: SyntaxNode): [SyntaxNode, SyntaxNode | null] => [
  test.get('consequence'),
  test.field('alternative')?.children[0] ?? null,
];

/** A loop's body with one of its statements replaced by some code, or by nothing. */
export function bodyWith(
  body: SyntaxNode,
  statement: SyntaxNode,
  text: string,
  swaps: readonly TextEdit[] = [],
): string {
  const whole = statement.parent?.is('expression_statement') ? statement.parent : statement;
  if (!isBlock(body)) return text;
  if (text !== '') return contents(body, [...swaps, replaceWith(whole, text)]);
  const next = body.children[body.children.indexOf(whole) + 1];
  const isFirst = excerpt(body.file, { start: body.start + 1, end: whole.start }).trim() === '';
  const gap = next ? (/^\s*/.exec(body.file.text({ start: whole.end, end: next.start }))?.[0].length ?? 0) : 0;
  return contents(body, [...swaps, isFirst ? { start: whole.start, end: whole.end + gap, text: '' } : removal(whole)]);
}

/** Those between a branch and its condition or its `else`. */
function commentsBefore(test: SyntaxNode, branch: SyntaxNode): string[] {
  const from = test.get(branch.role === 'consequence' ? 'condition' : 'consequence').end;
  return test.file.comments
    .filter(({ start }) => from <= start && start < branch.start)
    .map((comment) => excerpt(test.file, comment));
}

/** A loop's body with an `if` in it replaced by one of its branches. */
export function bodyWithBranch(body: SyntaxNode, test: SyntaxNode, branch: SyntaxNode | null): string {
  if (!branch) return bodyWith(body, test, '');
  // A branch keeps its braces if its variables would otherwise meet other statements, or live longer.
  const declares = branch.children.some(
    (node) => node.is('declaration', 'let_declaration') || node.type.endsWith('_item'),
  );
  const keepsBraces = declares && statementsOf(body).length > 1;
  const text = [...commentsBefore(test, branch), keepsBraces ? code(branch) : contents(branch)]
    .filter(Boolean)
    .join('\n');
  const needsSemicolon =
    body.file.grammar === 'rust' &&
    !keepsBraces &&
    branch.children.length > 0 &&
    !/[;}]$/.test(branch.children.at(-1)?.key ?? '');
  const last = body.children.at(-1);
  const jumps = /^(continue|break|return|goto)\b/.test(statementsOf(branch).at(-1)?.key ?? '');
  // What follows a jump would never run, and some compilers warn of that.
  const unreachable =
    jumps && last && last.start >= test.end
      ? [{ start: (test.parent?.is('expression_statement') ? test.parent : test).end, end: last.end, text: '' }]
      : [];
  return bodyWith(body, test, needsSemicolon ? `${text};` : text, unreachable);
}

/** `if (condition) { loop } else { loop }`, where each loop has one branch of `test`. */
export function unswitched(loop: SyntaxNode, test: SyntaxNode): string {
  const [yes, no] = branchesOf(test).map((branch) =>
    braced(loop, headOf(loop), bodyWithBranch(loop.get('body'), test, branch)),
  );
  const first = braced(loop, `if ${test.get('condition').text}`, yes);
  const second = braced(loop, 'else', no);
  return `${first}${second.startsWith('else\n') ? '\n' : ' '}${second}`;
}

const RARE_CALL = /alloc|grow|reserve|resize|flush|refill|print|abort|exit|panic|error|fail|throw/i;
/** Of a function's tokens. Moving less would not make it small enough to matter. */
const MIN_RARE_SHARE = 0.4;

/** Whether a block is much of its function, and looks like the handling of a full buffer or an error. */
export function isRareBranch(branch: SyntaxNode, body: SyntaxNode): boolean {
  const callsRare = branch
    .all('call_expression', 'macro_invocation')
    .some(({ children }) => RARE_CALL.test(children[0].key));
  return isBlock(branch) && callsRare && branch.key.length >= MIN_RARE_SHARE * body.key.length;
}
