import type { Cause, Fix } from '../../analysis/advice/catalogue.ts';
import { fixesOf } from '../../analysis/advice/fixes.ts';
import { type Column, terminalTable } from '../table.ts';
import { style } from '../terminal/style.ts';
import { paragraph } from '../terminal/wrap.ts';
import { audienceOf, exampleOf } from './example.ts';

const PAINTS: Record<string, (line: string) => string> = { '+': style.green, '-': style.red, '@': style.dim };

export function fixText(fix: Fix, width: number): string {
  const example = exampleOf(fix).map((line) => `      ${PAINTS[line[0]]?.(line) ?? line}\n`);
  return [
    `${style.bold(fix.id)} ${style.dim(`(${audienceOf(fix)})`)}\n`,
    paragraph(`  ${style.bold('help')}: `, fix.text, width),
    fix.risk ? paragraph(`  ${style.bold('risk')}: `, fix.risk, width) : '',
    `\n${example.join('')}`,
  ].join('');
}

export function causeText(cause: Cause, width: number): string {
  const fixes = fixesOf(cause).map((fix) => fixText(fix, width));
  return [
    paragraph(style.bold(style.yellow(`${cause.id}: `)), cause.summary, width),
    paragraph('', cause.meaning, width),
    ...(cause.names.length > 0 ? [paragraph(style.dim('Remarks: '), cause.names.join(', '), width)] : []),
    ...fixes,
  ].join('\n');
}

const COLUMNS: Column<Cause>[] = [
  { title: 'Cause', cell: ({ id }) => id, paint: style.bold },
  { title: 'Topic', cell: ({ topic }) => topic },
  { title: 'Meaning', cell: ({ summary }) => summary },
];

export const causeList = (causes: readonly Cause[]): string => terminalTable(COLUMNS, causes);

/** A cause with its fixes and their examples, for JSON. */
export function causeData(cause: Cause): object {
  const { id, topic, summary, meaning, names } = cause;
  const fixes = fixesOf(cause).map((fix) => ({
    id: fix.id,
    languages: fix.languages,
    compilers: fix.compilers ?? null,
    fix: fix.text,
    risk: fix.risk,
    example: exampleOf(fix).join('\n'),
  }));
  return { id, topic, summary, meaning, names, fixes };
}
