import { bodyWith } from '../branches.ts';
import { type CLoop, requireCopyable, requireEarlyTest } from '../c-semantics/c-loop.ts';
import { isInvariant, LOOPS } from '../c-semantics/effects.ts';
import { braced, excerpt, expand, headOf, indented, isBlock, removal, statementsOf, trimmed } from '../layout.ts';
import { precondition, quote, type Rewrite } from '../rewrite.ts';
import type { SyntaxNode } from '../syntax.ts';

const MAX_CASES = 8;

/** Gives each case of a `switch` whose value never changes a loop of its own. */
export const unswitchCases: Rewrite<CLoop> = {
  id: 'unswitch-cases',
  title: 'Choose the case once, and give each its own loop',
  propose(site) {
    const { fn, loop, body } = site;
    const choice = statementsOf(body).find(
      (node) => node.is('switch_statement') && isInvariant(fn, loop, node.get('condition')),
    );
    const cases = choice?.get('body').children ?? [];
    if (
      !choice ||
      loop.is('do_statement') ||
      cases.length > MAX_CASES ||
      !cases.every((node) => node.is('case_statement'))
    )
      return null;
    requireCopyable(site);
    const [hidden] = fn.macrosWith(choice, 'break');
    precondition(!hidden, `${quote(hidden ?? '')} hides a \`break\``);
    requireEarlyTest(site, choice.get('condition'));
    const arm = (label: string, statements: string): string =>
      `${label}\n${indented(loop, `${braced(loop, headOf(loop), bodyWith(body, choice, statements))}\nbreak;`)}`;
    const arms = cases.map((node, i) => {
      const label = node.field('value') ? `case ${node.get('value').text}:` : 'default:';
      const statements = node.children.filter(({ role }) => role !== 'value');
      const isLast = i === cases.length - 1;
      return statements.length === 0 && !isLast
        ? label
        : arm(label, caseBody(node, statements, cases[i + 1]?.start ?? choice.end - 1, isLast));
    });
    if (cases.every((node) => node.field('value'))) arms.push(arm('default:', ''));
    const head = braced(loop, `switch ${choice.get('condition').text}`, ' ').split('{')[0];
    return { edits: expand(loop, { text: `${head}{\n${arms.join('\n')}\n}` }), assumes: [] };
  },
};

/** What a case does, with its comments and without its `break`. */
function caseBody(node: SyntaxNode, statements: SyntaxNode[], end: number, isLast: boolean): string {
  const { file } = node;
  const block = statements.length === 1 && isBlock(statements[0]) ? statements[0] : null;
  const last = (block?.children ?? statements).at(-1);
  const exit = last?.is('break_statement') ? last : null;
  precondition(exit || isLast, `${quote(node)} falls through to the next case`);
  const early = node
    .all('break_statement')
    .find(
      (other) => other !== exit && !node.holds(other.around('switch_statement', ...LOOPS) ?? node.file.lineRange(1)),
    );
  precondition(!early, `${quote(node)} has a \`break\` before its end`);
  precondition(
    !statements.some((statement) => statement.is('declaration')),
    `the variables of ${quote(node)} reach into other cases`,
  );
  const keepsBraces = block?.children.some((statement) => statement.is('declaration')) ?? false;
  const colon = file.source.code.indexOf(':', node.field('value')?.end ?? node.start);
  const span = trimmed(
    file,
    block && !keepsBraces ? { start: block.start + 1, end: block.end - 1 } : { start: colon + 1, end },
  );
  if (exit?.start === span.start) return excerpt(file, { start: exit.end, end: span.end }).trim();
  return excerpt(file, span, exit ? [removal(exit)] : []).trim();
}
