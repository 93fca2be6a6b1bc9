import { patchLines } from '../../analysis/findings/fix-words.ts';
import { visible } from '../terminal/diagnostic.ts';
import { style } from '../terminal/style.ts';

const PAINTS: Record<string, (text: string) => string> = { '+': style.green, '-': style.red, '@': style.dim };

/** A patch for a terminal. */
export const patchText = (patch: string): string =>
  patchLines(patch)
    .map((line) => `    ${(PAINTS[line[0]] ?? String)(visible(line))}`.trimEnd())
    .join('\n')
    .concat('\n');
