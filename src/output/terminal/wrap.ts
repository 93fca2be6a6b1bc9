import stringWidth from 'fast-string-width';
import { printable, style } from './style.ts';

const MAX_WIDTH = 120;

/** How wide prose may be. Text that goes to a file or a pipe is not broken, so that it can be searched. */
export const proseWidth = (): number =>
  Math.min(process.stdout.columns || Infinity, process.stdout.isTTY ? MAX_WIDTH : Infinity);

/** Breaks text at spaces, but not inside `code`, so that a flag or a pragma can be copied whole. */
export function wrap(text: string, width: number): string[] {
  if (width === Infinity) return [printable(text)];
  const lines: string[] = [];
  for (const word of printable(text).match(/(?:`[^`]*`|\S)+/g) ?? ['']) {
    const joined = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && stringWidth(joined) <= width) lines[lines.length - 1] = joined;
    else lines.push(word);
  }
  return lines;
}

const paintCode = (text: string): string => text.replace(/`[^`]*`/g, (code) => style.cyan(code));

/** Wrapped prose after `lead`, with the further lines indented to match. */
export function paragraph(lead: string, text: string, width: number): string {
  const indent = stringWidth(lead);
  return `${lead}${wrap(text, width - indent)
    .map(paintCode)
    .join(`\n${' '.repeat(indent)}`)}\n`;
}
