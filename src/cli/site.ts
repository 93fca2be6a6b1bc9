import { resolve } from 'node:path';
import { InvalidArgumentError } from 'commander';
import { positionOf } from '../analysis/describe.ts';
import { ownershipOf } from '../analysis/ownership.ts';
import { withoutGccTrace } from '../analysis/remarks/gcc-trace.ts';
import { selectRows } from '../analysis/select.ts';
import { formatCount } from '../analysis/words.ts';
import type { Findings } from '../api/findings.ts';
import type { Build } from '../model/build.ts';
import type { LocationId } from '../model/ids.ts';
import { UserError } from '../model/user-error.ts';
import { remarkList } from '../output/remark-list.ts';
import { printable, style } from '../output/terminal/style.ts';
import { pathWithin, realFile } from '../system/paths.ts';
import { findingsText } from './top-findings.ts';

const REMARKS_SHOWN = 30;

export interface Site {
  file: string;
  line: number;
}

export function parseSite(text: string): Site {
  const [, file, line] = /^(.+?):([1-9]\d*)(?::\d+)?:?$/.exec(text) ?? [];
  if (!file) throw new InvalidArgumentError('Give a file and a line, such as src/mix.c:42.');
  return { file, line: Number(line) };
}

/** The site with its file as findings name it. Users give a path that opens, or the end of a name. */
export function siteIn({ sources, roots }: Build, { file, line }: Site, ifUnknown?: string): Site {
  const names = [...sources.values()].map(({ name }) => name);
  const path = realFile(file) ?? resolve(file);
  const given = file.replaceAll('\\', '/').replace(/^\.\//, '');
  const exact = [...roots.map((root) => pathWithin(root, path)), path, given].find(
    (name) => name && names.includes(name),
  );
  const matches = exact ? [exact] : names.filter((name) => name.replaceAll('\\', '/').endsWith(`/${given}`));
  if (matches.length === 1) return { file: matches[0], line };
  throw new UserError(
    matches.length === 0
      ? (ifUnknown ?? `--at: no remark is about ${file}. \`optlens stats --by file\` lists the files that have some.`)
      : `${ifUnknown ? '' : '--at: '}${file} could be ${matches.slice(0, 3).join(' or ')}. Give more of its path.`,
  );
}

/** The findings on one line in full, then the remarks that the compiler made there. */
export function* siteText(build: Build, result: Findings, { file, line }: Site): Generator<string> {
  const { userLocation } = ownershipOf(build);
  const isHere = (location: LocationId): boolean =>
    build.remarks.pools.lineAt(location) === line && positionOf(build, location)?.file === file;
  const all = selectRows(build).rows.filter((row) => isHere(build.remarks.location(row)) || isHere(userLocation(row)));
  const rows = all.filter(withoutGccTrace(build.remarks)).subarray(0, REMARKS_SHOWN);
  yield* findingsText(build, result, true);
  if (result.findings.length === 0) yield `No finding at ${printable(file)}:${line}.\n`;
  if (all.length === 0) return;
  yield style.bold("The compiler's own remarks on this line:\n");
  yield* remarkList(build, rows, 'text');
  if (all.length > rows.length)
    yield style.dim(`… and ${formatCount(all.length - rows.length)} more (optlens remarks lists them)\n`);
}
