import { fstatSync } from 'node:fs';
import picocolors from 'picocolors';
import type { Kind } from '../../model/remark.ts';
import { withoutHome } from '../private-paths.ts';

/** Colours for a file descriptor. picocolors would also colour a pipe whenever CI is set. */
function colorsFor(descriptor: 1 | 2): ReturnType<typeof picocolors.createColors> {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const isTerminal = fstatSync(descriptor).isCharacterDevice() && TERM !== 'dumb';
  return picocolors.createColors(!NO_COLOR && (isTerminal || (Boolean(FORCE_COLOR) && FORCE_COLOR !== '0')));
}

export const style = colorsFor(1);
export const errorStyle = colorsFor(2);

export function paintKind(text: string, kind: Kind | null): string {
  if (kind === null) return text;
  return (kind === 'passed' ? style.green : kind === 'missed' || kind === 'failure' ? style.red : style.cyan)(text);
}

/** Users' text on one line, with no character that a terminal would act on. */
export const printable = (text: string): string =>
  text.replace(/\p{Cc}/gu, (control) =>
    /\s/.test(control) ? ' ' : `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );

/** Cuts the middle out of a long name: both its ends tell the most. */
export function shorten(whole: string, width: number): string {
  // Once it is cut in two, the home folder could no longer be taken out of what gets published.
  const text = whole.length > width ? withoutHome(whole) : whole;
  if (text.length <= width) return text;
  const tail = Math.floor(width / 3);
  return `${text.slice(0, width - tail - 1)}…${text.slice(-tail)}`;
}

/** A path without as many of its first folders as it takes to fit `width`. The file's name stays whole. */
export function briefPath(path: string, width: number): string {
  const parts = withoutHome(path).split('/');
  const shorter = parts.slice(1).map((_, i) => ['…', ...parts.slice(i + 1)].join('/'));
  return path.length <= width
    ? path
    : ([parts.join('/'), ...shorter].find(({ length }) => length <= width) ?? shorter.at(-1) ?? path);
}

/** A bar `width` cells long when `fraction` is 1. */
export function bar(fraction: number, width = 24): string {
  const eighths = Math.max(fraction > 0 ? 1 : 0, Math.round(fraction * width * 8));
  return '█'.repeat(eighths >> 3) + ['', '▏', '▎', '▍', '▌', '▋', '▊', '▉'][eighths & 7];
}
