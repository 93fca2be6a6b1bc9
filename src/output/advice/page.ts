import type { Cause, Fix } from '../../analysis/advice/catalogue.ts';
import { CAUSES } from '../../analysis/advice/causes.ts';
import { FIXES } from '../../analysis/advice/fixes.ts';
import { GLOSSARY } from '../../analysis/advice/glossary.ts';
import type { Topic } from '../../model/finding.ts';
import { audienceOf, exampleOf } from './example.ts';

const INTRODUCTION = `# Advice

<!-- Made from src/analysis/advice and examples/advice. To update it: node scripts/advice-page.mjs -->

Why the optimizer leaves a loop, a call or a load as it is, and what you can change. \`optlens explain NAME\` prints
the same for one cause, remark name or fix.

- A fix changes what the compiler does. Whether your program gets faster, only a measurement tells.
- A finding offers up to three of its causes' fixes: those that fit its language, compiler and source. It leaves out
  what the source already has and, in a capture, what the build's flags have. It does not see through macros.
- Many loops get no fix, because the algorithm needs what stands in the way. Such a loop still gets the fixes that help
  scalar code, such as one that removes a check or a division.
- A loop's causes are listed in the order in which a finding gives them.
- A remark that is not listed here is shown in the compiler's own words. GCC's records have no names, and are
  recognized by their text.
- The tests compile each example for x86-64 Linux, before and after, and check that the verdict changes, or that the
  division or allocation has gone. \`cc\` stands for clang 19, clang 22 and GCC 12, and \`clang\` for both of its versions.
`;

const TITLES: Record<Topic, string> = {
  loop: 'Loops',
  call: 'Calls',
  memory: 'Memory',
  registers: 'Registers and stack',
};

const code = (names: readonly string[]): string => names.map((name) => `\`${name}\``).join(', ');
const links = (ids: readonly string[]): string => ids.map((id) => `[${id}](#${id})`).join(', ');

function causeSection({ id, summary, meaning, names, fixes }: Cause): string {
  const facts = [names.length > 0 && `- Remarks: ${code(names)}\n`, fixes.length > 0 && `- Fixes: ${links(fixes)}\n`];
  const list = facts.filter(Boolean).join('');
  return `### ${id}\n\n**${summary[0].toUpperCase()}${summary.slice(1)}.** ${meaning}\n${list && `\n${list}`}`;
}

function fixSection(fix: Fix): string {
  const risk = fix.risk ? `**Risk:** ${fix.risk}\n\n` : '';
  return `### ${fix.id}\n\n_${audienceOf(fix)}._ ${fix.text}\n\n${risk}\`\`\`diff\n${exampleOf(fix).join('\n')}\n\`\`\`\n`;
}

/** The text of docs/advice.md. */
export function advicePage(): string {
  const topics = Object.entries(TITLES).flatMap(([topic, title]) => [
    `## ${title}\n`,
    ...CAUSES.filter((cause) => cause.topic === topic).map(causeSection),
  ]);
  const glossary = GLOSSARY.map(({ names, meaning }) => `- ${code(names)}: ${meaning}\n`).join('');
  return [INTRODUCTION, ...topics, '## Fixes\n', ...FIXES.map(fixSection), `## Other names\n\n${glossary}`].join('\n');
}
