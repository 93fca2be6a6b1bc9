// Reports, SARIF and Markdown get published, and compilers put whole paths in names and messages.
import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { memo } from '../model/memo.ts';

export type Redact = (text: string) => string;

/** Where a path can start: not in the middle of another, but possibly straight after an option such as `-I`. */
const PATH_START = /(?:(?<![\w.+~-])|(?<=(?:^|\s)-[A-Za-z]+))/.source;

function replacer(folders: readonly string[], end: RegExp, replacement: string): Redact {
  const longestFirst = folders.filter(({ length }) => length > 1).sort((a, b) => b.length - a.length);
  const escaped = longestFirst.map((folder) => folder.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const pattern = new RegExp(`${PATH_START}(?:${escaped.join('|')})${end.source}`, 'g');
  return (text) => (longestFirst.some((folder) => text.includes(folder)) ? text.replace(pattern, replacement) : text);
}

const FOLDER_END = /(?![\w+@-]|\.\w)/;

const homeReplacer = memo((home: string): Redact => {
  const spellings = existsSync(home) ? [home, realpathSync.native(home)] : [home];
  return replacer(spellings, FOLDER_END, '~');
});

/** `text` with `~` for the user's home folder. */
export const withoutHome: Redact = (text) =>
  text.includes('/') ? homeReplacer(homedir().replace(/\/+$/, ''))(text) : text;

/** Makes the paths in a text relative to the source root that holds them, and puts `~` in others. */
export function withoutLocalPaths(roots: readonly string[]): Redact {
  const relative = replacer(roots, /\/+/, '');
  const dotted = replacer(roots, FOLDER_END, '.');
  return (text) => withoutHome(dotted(relative(text)));
}

/** JSON in which every string has been through `redact`. */
export const redactedJson = (value: unknown, redact: Redact): string =>
  JSON.stringify(value, (_, member) => (typeof member === 'string' && member.includes('/') ? redact(member) : member));
