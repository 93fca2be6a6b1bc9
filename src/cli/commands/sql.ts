import type { Command } from 'commander';
import { query } from '../../api/query.ts';
import { ANSWER_FORMATS, type AnswerFormat, answerText } from '../../output/sqlite/answer-text.ts';
import { VIEW_NAMES } from '../../output/sqlite/store.ts';
import { print } from '../console.ts';
import { formatOption, newCommand, type SharedFlags, selectionOf, withInputs, withSharedFlags } from '../options.ts';
import { withProgress } from '../progress.ts';
import { loadOptionsOf, noteLeftOut, warnOfCaptures, warnOfDamage } from '../reading.ts';

export function command(): Command {
  const sql = newCommand('sql', 'Query remarks, or a database from `optlens convert`, with SQL.', [
    "optlens sql 'SELECT pass, sum(count) AS total FROM remarks GROUP BY 1 ORDER BY 2 DESC' build/",
    `optlens sql "SELECT DISTINCT demangled FROM arguments WHERE key = 'Callee'" remarks.sqlite`,
    "optlens sql 'PRAGMA table_info(remarks)'      a view's columns",
  ])
    .argument('<query>', `one SQLite query on the views ${VIEW_NAMES.join(', ')}`)
    .addOption(formatOption(ANSWER_FORMATS));
  return withSharedFlags(withInputs(sql)).action(printAnswer);
}

async function printAnswer(sql: string, paths: string[], flags: SharedFlags & { format: AnswerFormat }): Promise<void> {
  const options = { ...loadOptionsOf(flags), selection: selectionOf(flags) };
  const result = await withProgress(flags, (progress) => query(sql, paths, { ...options, progress }));
  warnOfCaptures(result.captures);
  warnOfDamage(result.skipped);
  await print(answerText(result, flags.format));
  noteLeftOut(result.leftOut);
}
