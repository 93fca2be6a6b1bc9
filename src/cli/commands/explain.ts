import type { Command } from 'commander';
import { diffChars } from 'diff';
import { CAUSES, causesNamed } from '../../analysis/advice/causes.ts';
import { FIXES } from '../../analysis/advice/fixes.ts';
import { GLOSSARY } from '../../analysis/advice/glossary.ts';
import { UserError } from '../../model/user-error.ts';
import { causeData, causeList, causeText, fixText } from '../../output/advice/explanation.ts';
import { jsonDocument } from '../../output/json.ts';
import { style } from '../../output/terminal/style.ts';
import { paragraph, proseWidth } from '../../output/terminal/wrap.ts';
import { print, printNote } from '../console.ts';
import { formatOption, newCommand } from '../options.ts';

const MIN_LIKENESS = 0.65;

export function command(): Command {
  return newCommand('explain', 'Say what a remark means, and show its fixes.', [
    'optlens explain                     list the causes',
    'optlens explain float-order         the name in brackets after "missed"',
    "optlens explain CantReorderFPOps    one of LLVM's remark names",
  ])
    .argument('[name]', 'a cause, a remark or a fix')
    .addOption(formatOption(['text', 'json']))
    .action(explain);
}

async function explain(given: string | undefined, { format }: { format: 'text' | 'json' }): Promise<void> {
  if (given === undefined) {
    await print(format === 'json' ? jsonDocument({ causes: CAUSES.map(causeData), meaning: null }) : causeList(CAUSES));
    printNote("`optlens explain NAME` shows the fixes of a cause. It takes LLVM's remark names too.");
    return;
  }
  // Other commands print a remark as pass/name.
  const name = given.replace(/.*\//, '').toLowerCase();
  const fix = FIXES.find(({ id }) => id === name);
  const causes = fix ? CAUSES.filter(({ fixes }) => fixes.includes(fix.id)) : causesNamed(name);
  const meaning =
    GLOSSARY.find(({ names }) => names.some((known) => known.toLowerCase() === name.replaceAll('-', '')))?.meaning ??
    null;
  if (causes.length === 0 && meaning === null) throw unknownName(given, name);
  const width = proseWidth();
  if (format === 'json') await print(jsonDocument({ causes: causes.map(causeData), meaning }));
  else if (meaning) await print(paragraph(style.bold(`${given}: `), meaning, width));
  else await print(fix ? fixText(fix, width) : causes.map((cause) => causeText(cause, width)).join('\n'));
}

/** From 0 to 1: the share of their letters that two names have in common, in order. */
function likeness(given: string, known: string): number {
  if (given.length > 2 * known.length) return 0;
  const common = diffChars(given, known).reduce((sum, part) => sum + (part.added || part.removed ? 0 : part.count), 0);
  return Math.max((2 * common) / (given.length + known.length), given && known.includes(given) ? MIN_LIKENESS : 0);
}

function unknownName(given: string, name: string): UserError {
  const known = [...CAUSES, ...FIXES]
    .map(({ id }) => id)
    .concat([...CAUSES, ...GLOSSARY].flatMap(({ names }) => names));
  const near = [...new Set(known)]
    .map((each) => ({ each, score: likeness(name, each.toLowerCase()) }))
    .filter(({ score }) => score >= MIN_LIKENESS)
    .sort((a, b) => b.score - a.score)
    .slice(0, 3)
    .map(({ each }) => each);
  const guess = near.length > 0 ? ` Did you mean ${near.join(' or ')}?` : '';
  return new UserError(
    `the catalogue has nothing named ${given}.${guess}\n\`optlens explain\` lists the causes, and \`optlens remarks --name NAME\` shows the compiler's own text.`,
  );
}
