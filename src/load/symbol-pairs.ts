import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import type { Capture } from '../model/manifest.ts';
import type { Damage } from '../model/remark.ts';
import type { StringTable } from '../model/string-table.ts';
import { unitFile } from './capture.ts';

const [TAB, NEWLINE] = [9, 10];

/** Gives each Rust function that has two symbols one id, before any remark or binary is read. */
export function unifySymbols(captures: readonly Capture[], strings: StringTable): Damage[] {
  const paths = captures.flatMap((capture) =>
    capture.manifest.binaries.flatMap(({ symbols }) => (symbols ? unitFile(capture, symbols) : [])),
  );
  return paths.flatMap((file) => {
    let bytes: Buffer;
    try {
      bytes = gunzipSync(readFileSync(file));
    } catch {
      return { file, line: null, offset: null, reason: 'it is missing or damaged' };
    }
    for (let at = 0, end = bytes.indexOf(NEWLINE); end > 0; at = end + 1, end = bytes.indexOf(NEWLINE, at)) {
      const tab = bytes.indexOf(TAB, at);
      if (tab > 0 && tab < end)
        strings.redirect(strings.internRange(bytes, at, tab), strings.internRange(bytes, tab + 1, end));
    }
    return [];
  });
}
