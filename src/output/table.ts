import stringWidth from 'fast-string-width';
import { markdownTable } from 'markdown-table';
import textTable from 'text-table';
import { withoutHome } from './private-paths.ts';
import { printable, style } from './terminal/style.ts';

export interface Column<Item> {
  title: string;
  cell(item: Item): string;
  /** Numbers go on the right. */
  right?: boolean;
  /** Colours a cell on the terminal. */
  paint?(text: string, item: Item): string;
}

const alignments = <Item>(columns: readonly Column<Item>[]): ('l' | 'r')[] =>
  columns.map(({ right }) => (right ? 'r' : 'l'));

/** The one table style of every command. */
export function terminalTable<Item>(columns: readonly Column<Item>[], items: readonly Item[]): string {
  const header = columns.map(({ title }) => style.dim(title));
  const body = items.map((item) =>
    columns.map(({ cell, paint }) => (paint ? paint(printable(cell(item)), item) : printable(cell(item)))),
  );
  return `${textTable([header, ...body], { align: alignments(columns), stringLength: stringWidth })}\n`;
}

/** Text that stays text in Markdown, in a table cell too. Markdown gets posted, so it names no home folder. */
export const markdownText = (text: string): string =>
  printable(withoutHome(text)).replace(/[\\`*_[\]<>|&~@#$!]/g, '\\$&');

export function markdownTableOf<Item>(columns: readonly Column<Item>[], items: readonly Item[]): string {
  const body = items.map((item) => columns.map(({ cell }) => markdownText(cell(item))));
  const options = { align: alignments(columns), alignDelimiters: false };
  return `${markdownTable([columns.map(({ title }) => title), ...body], options)}\n`;
}
