import { csvLines } from '../csv.ts';
import { jsonLine } from '../json.ts';
import { type Column, markdownTableOf, markdownText, terminalTable } from '../table.ts';
import { printable } from '../terminal/style.ts';
import type { Answer } from './query.ts';

export const ANSWER_FORMATS = ['text', 'json', 'jsonl', 'csv', 'markdown'] as const;
export type AnswerFormat = (typeof ANSWER_FORMATS)[number];

function tableColumns({ columns, rows }: Answer, titleOf: (name: string) => string): Column<Answer['rows'][number]>[] {
  return columns.map((name) => ({
    title: titleOf(name),
    right: rows.every((row) => typeof row[name] !== 'string'),
    cell: (row) => String(row[name] ?? ''),
  }));
}

export function* answerText(answer: Answer, format: AnswerFormat): Generator<string> {
  const { columns, rows } = answer;
  if (format === 'csv') yield* csvLines(columns, rows);
  else if (format === 'jsonl') for (const row of rows) yield jsonLine(row);
  else if (format === 'markdown') yield markdownTableOf(tableColumns(answer, markdownText), rows);
  else if (format === 'text') yield terminalTable(tableColumns(answer, printable), rows);
  else {
    yield '[';
    for (const [i, row] of rows.entries()) yield `${i > 0 ? ',' : ''}\n  ${jsonLine(row).trimEnd()}`;
    yield '\n]\n';
  }
}
