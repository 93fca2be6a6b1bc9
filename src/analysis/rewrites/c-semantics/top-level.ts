import { memoPerObject } from '../../../model/memo.ts';
import { append } from '../../../model/multimap.ts';
import type { FileIndex } from '../../source/source-index.ts';

/** A declaration outside any function or class, with the bodies of the functions in it emptied. */
export interface TopLevelItem {
  file: FileIndex;
  start: number;
  code: string;
}

const OPENS_NAMESPACE = /\bnamespace\b[^()=]*$|\bextern\s*" *"\s*$/;
/** Text that goes on after a function's body shows that it is a lambda, or a type with a macro in its head. */
const ENDS_LINE = /[ \t]*(?:[\r\n]|$)/y;

/** Cuts a file at its `;`s, without parsing it. Namespaces are entered, and function definitions left out. */
function itemsOf(file: FileIndex): TopLevelItem[] {
  const { source, functions } = file;
  const code = source.parsable(0, source.code.length);
  const items: TopLevelItem[] = [];
  const marks = /[{};]/g;
  let [start, copiedTo, copied] = [0, 0, ''];
  let [depth, next] = [0, 0];
  function restartAt(offset: number): void {
    start = copiedTo = marks.lastIndex = source.skipSpace(offset);
    copied = '';
  }
  while (marks.test(code)) {
    const at = marks.lastIndex - 1;
    while (functions[next]?.bodyStart < at) next++;
    if (functions[next]?.bodyStart === at) {
      const { end } = functions[next];
      ENDS_LINE.lastIndex = end;
      if (depth === 0 && ENDS_LINE.test(code)) restartAt(end);
      else {
        copied += code.slice(copiedTo, at) + '{}'.padEnd(end - at);
        copiedTo = marks.lastIndex = end;
      }
    } else if (depth === 0 && code[at] === ';' && functions[next]?.start < at) {
      // An old-style definition declares its parameters before its body.
    } else if (depth > 0) depth += code[at] === '{' ? 1 : code[at] === '}' ? -1 : 0;
    else if (code[at] === '{' && !OPENS_NAMESPACE.test(code.slice(copiedTo, at))) depth = 1;
    else {
      if (code[at] === ';') items.push({ file, start, code: copied + code.slice(copiedTo, at + 1) });
      restartAt(at + 1);
    }
  }
  // A macro or an `#if` may hide a closing brace.
  if (depth > 0) items.push({ file, start, code: copied + code.slice(copiedTo) });
  return items;
}

/** By each word of a file, the items that have it, in source order. */
export const topLevelByWord = memoPerObject((file: FileIndex): Map<string, TopLevelItem[]> => {
  const byWord = new Map<string, TopLevelItem[]>();
  for (const item of itemsOf(file)) {
    for (const word of new Set(item.code.match(/(?<![\w$])[A-Za-z_$][\w$]*/g))) append(byWord, word, item);
  }
  return byWord;
});
