// Whatever a table shows can be copied into its search box, and finds its row.
import { memo } from '../../src/model/memo.ts';
import { briefName } from './function-name.tsx';

/** The dash only joins a headline to its reason. */
export const wordsIn = (query = ''): string[] => query.toLowerCase().replace(/[`—]/g, '').split(/\s+/).filter(Boolean);

export const escapeRegex = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** Whether a text in lower case shows `word`. */
export function wordTest(word: string): (text: string) => boolean {
  if (/:\d+$/.test(word)) {
    const wholeNumber = new RegExp(`${escapeRegex(word)}(?!\\d)`);
    return (text) => wholeNumber.test(text);
  }
  const pieces = word.split(/…|::/);
  if (pieces.length === 1) return (text) => text.includes(word);
  // Long names are shown cut short.
  const isInBrief = memo((text: string) => briefName(text).includes(word));
  return (text) => text.includes(word) || (pieces.every((piece) => text.includes(piece)) && isInBrief(text));
}

/** The items that have each word of `query` in one of their texts. */
export function search<Item>(
  items: readonly Item[],
  query: string | undefined,
  textsOf: (item: Item) => (string | null | undefined)[],
): readonly Item[] {
  const tests = wordsIn(query).map(wordTest);
  if (tests.length === 0) return items;
  return items.filter((item) => {
    const texts = textsOf(item).flatMap((text) => text?.toLowerCase().replaceAll('`', '') ?? []);
    return tests.every((test) => texts.some(test));
  });
}
