import { configure } from 'safe-stable-stringify';

// JSON.stringify refuses a bigint, which must come out as bare digits.
const stringify = configure({ bigint: true, deterministic: false });

export const jsonText = (value: object): string => stringify(value);

export const jsonLine = (value: object): string => `${stringify(value)}\n`;

export const jsonDocument = (value: object): string => `${stringify(value, null, 2)}\n`;

/** A document `{[key]: [items], …after}` in pieces, for lists too long for one string. A text stands for its own JSON. */
export function* jsonList(key: string, items: Iterable<object | string>, after: object = {}): Generator<string> {
  yield `{\n  ${JSON.stringify(key)}: [`;
  let separator = '';
  for (const item of items) {
    yield `${separator}\n    ${typeof item === 'string' ? item : stringify(item)}`;
    separator = ',';
  }
  yield Object.keys(after).length > 0 ? `\n  ],${jsonDocument(after).slice(1)}` : '\n  ]\n}\n';
}
