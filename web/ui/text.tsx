import type { VNode } from 'preact';
import { formatCount } from '../../src/analysis/words.ts';

const MAX_LENGTH = 4000;

/** Templates can make a name megabytes long, which would take the browser minutes to lay out. */
export const clipped = (text: string): string =>
  text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH)}… (${formatCount(text.length)} characters)` : text;

/** Text in which code stands between backticks. */
export const Prose = ({ text }: { text: string }): VNode => (
  <>{text.split(/`([^`]+)`/).map((piece, i) => (i % 2 === 1 ? <code key={i}>{clipped(piece)}</code> : piece))}</>
);

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
