import { csvLines } from '../csv.ts';
import { jsonLine } from '../json.ts';
import { type Column, markdownTableOf, markdownText, terminalTable } from '../table.ts';
import { printable } from '../terminal/style.ts';
import type { Answer } from './query.ts';

export const ANSWER_FORMATS = ['text', 'json', 'jsonl', 'csv', 'markdown'] as const;
export type AnswerFormat = (typeof ANSWER_FORMATS)[number];

const ROWS_PER_PAGE = 1000;

function tableColumns({ columns, rows }: Answer, titleOf: (name: string) => string): Column<Answer['rows'][number]>[] {
  return columns.map((name) => ({
    title: titleOf(name),
    right: rows.every((row) => typeof row[name] !== 'string'),
    cell: (row) => String(row[name] ?? ''),
  }));
}

/** A long answer comes as several tables, so that one wide cell does not pad all other rows. */
function* pages(answer: Answer): Generator<string> {
  const columns = tableColumns(answer, printable);
  for (let start = 0; start === 0 || start < answer.rows.length; start += ROWS_PER_PAGE) {
    yield `${start > 0 ? '\n' : ''}${terminalTable(columns, answer.rows.slice(start, start + ROWS_PER_PAGE))}`;
  }
}

export function* answerText(answer: Answer, format: AnswerFormat): Generator<string> {
  const { columns, rows } = answer;
  if (format === 'csv') yield* csvLines(columns, rows);
  else if (format === 'jsonl') for (const row of rows) yield jsonLine(row);
  else if (format === 'markdown') yield markdownTableOf(tableColumns(answer, markdownText), rows);
  else if (format === 'text') yield* pages(answer);
  else {
    yield '[';
    for (const [i, row] of rows.entries()) yield `${i > 0 ? ',' : ''}\n  ${jsonLine(row).trimEnd()}`;
    yield '\n]\n';
  }
}
