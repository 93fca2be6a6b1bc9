const WINDOW = 100;
const END_OF_FILE = '\uffff';

/**
 * For a file's lines, the `primaryLocationLineHash` by which GitHub follows an alert: a polynomial hash of the 100
 * characters from the line's start, less spaces and tabs, and how many lines so far start with those characters.
 */
export function lineHashes(lines: readonly string[]): (line: number) => string {
  const squeezed = lines.map((line) => line.replace(/[ \t]/g, ''));
  const text = `${squeezed.join('\n')}${END_OF_FILE}${'\0'.repeat(WINDOW)}`;
  const counts = new Map<string, number>();
  let start = 0;
  const windows = squeezed.map(({ length }) => {
    const window = text.slice(start, start + WINDOW);
    start += length + 1;
    counts.set(window, (counts.get(window) ?? 0) + 1);
    return { window, occurrence: counts.get(window) };
  });
  return (line) => {
    const { window, occurrence } = windows[line - 1];
    let hash = 0n;
    for (let i = 0; i < WINDOW; i++) hash = BigInt.asUintN(64, hash * 37n + BigInt(window.charCodeAt(i)));
    return `${hash.toString(16)}:${occurrence}`;
  };
}
