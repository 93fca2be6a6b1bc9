import type { Build, RemarkSet } from '../../model/build.ts';
import type { Measure } from '../../model/comparison.ts';
import type { TrackedKind } from '../../model/contents.ts';
import { VERDICTS } from '../../model/finding.ts';
import type { StringId } from '../../model/ids.ts';
import { memo } from '../../model/memo.ts';
import { sourceAt } from '../describe.ts';
import { qualifiedName } from '../symbols/plain-name.ts';
import { readableScopes, withoutClone } from '../symbols/readable-name.ts';
import type { FindingRecord } from '../topics/finding-record.ts';
import { compareText } from '../words.ts';
import type { LoopCode } from './loop-cycles.ts';
import { calleeName, scopeName } from './names.ts';
import { NO_PLACE, type Site } from './site.ts';
import { codeOfCall, codeOfLoop, codeOnLine } from './site-code.ts';
import type { Origin } from './tracked-contents.ts';

/** One figure of one build. */
export interface Measured {
  measure: Measure;
  /** The same in another build. */
  key: string;
  /** A symbol, or a readable name. */
  name: string;
  file: string | null;
  line: number | null;
  isUser: boolean;
  value: number;
}

/** One of the two builds in a comparison. */
export interface Side {
  set: RemarkSet & Pick<Build, 'readSource' | 'sourceIndex'> & Partial<Pick<Build, 'code'>>;
  records: readonly FindingRecord[];
  /** By record. */
  contents: readonly (TrackedKind[] | null)[];
  origins: readonly (Origin[] | null)[];
  /** Whether the records outside the user's code were worked out too. */
  hasExternal: boolean;
  /** Whether the text of a file, by its name in findings, is at hand as it was compiled. */
  hasCode(file: string): boolean;
  /** GCC and LLVM, which is in clang and rustc, record different things. */
  optimizer: 'gcc' | 'llvm';
  /** The names and versions of a capture's compilers, or ''. */
  compilers: string;
  /** What a capture's build was given after `--`, or null. It is only compared, since it can hold secrets. */
  args: string | null;
  measured: Measured[];
  loops: LoopCode[];
}

const LIBRARY_LINE_WIDTH = 1000;

/** Makes the site of a record. Its `index` is the record's. */
function siteMaker({ set, records, hasCode, contents, origins }: Side): (index: number) => Site {
  const { remarks, demangle } = set;
  const { pools } = remarks;
  const scopeOf = memo((symbol: StringId) => scopeName(pools.text(symbol), demangle));
  const calleeOf = memo((symbol: StringId) => qualifiedName(pools.text(symbol)));
  // Line tables may know an inlined function by no more than its own name.
  const bareNameOf = memo(
    (symbol: StringId) => readableScopes(withoutClone(demangle(pools.text(symbol)))).path.findLast(Boolean) ?? '',
  );
  return (index) => {
    const { topic, verdict, location, definition, symbol, callee, obstacles, reasons, note, isUser } = records[index];
    const [source, home] = [sourceAt(set, location), sourceAt(set, definition)];
    const [line, column] = [pools.lineAt(location), pools.columnAt(location)];
    // A library's line in one of the user's functions belongs to that function, and has no place in its text.
    const isInLibrary = isUser && source?.owner !== 'user';
    // Such a loop is shown at its function, and nothing but its verdict can give it an order.
    const isUnplaced = topic === 'loop' && location === definition;
    const file = isInLibrary ? home : source;
    const cause =
      note ?? obstacles[0]?.name ?? (reasons.length > 0 ? pools.text(pools.nameOf(remarks.type(reasons[0]))) : '');
    const read = topic === 'loop' ? codeOfLoop : topic === 'call' ? codeOfCall : codeOnLine;
    let code: string | undefined;
    const readCode = (): string => {
      const text = code === undefined && file && set.sourceIndex(file);
      code ??= text && line <= text.lineCount ? read(text, line, column) : '';
      return code;
    };
    const isPlaced = !isInLibrary && !isUnplaced && line > 0;
    return {
      index,
      topic,
      verdict,
      contains: contents[index],
      readOrigins: () =>
        (origins[index] ?? []).map(({ kind, callee, inlinedFrom }) => ({
          kind,
          callee: bareNameOf(callee),
          inlinedFrom: inlinedFrom.map(bareNameOf),
        })),
      file: file?.name ?? '',
      readCode: isPlaced && file && hasCode(file.name) ? readCode : null,
      line: isPlaced ? line : null,
      column: isUnplaced ? VERDICTS.indexOf(verdict) : isInLibrary ? line * LIBRARY_LINE_WIDTH + column : column,
      scope: scopeOf(symbol),
      scopeLine: (home === file && pools.lineAt(definition)) || null,
      // Which of several writes LLVM blames for a reload differs from run to run, so a cause tells nothing apart.
      subject: topic === 'call' ? calleeName(calleeOf(callee), file?.name ?? '') : '',
      cause,
    };
  };
}

const bySourceOrder = (a: Site, b: Site): number =>
  (a.line ?? 0) - (b.line ?? 0) || a.column - b.column || compareText(a.subject, b.subject);

/** In source order. */
export function sitesOf(side: Side, external = false): Site[] {
  const siteAt = siteMaker(side);
  const sites: Site[] = [];
  for (const [index, { isUser, outcomes }] of side.records.entries()) {
    if (!isUser && !external) continue;
    const site = siteAt(index);
    // Without assembly, all of a function's loops over one library iterator are one finding, though each can regress.
    const isShared = site.verdict === 'vectorized' && site.line === null && site.file.endsWith('.rs');
    const vectorized = isShared
      ? outcomes.filter(
          (row) =>
            side.set.remarks.pools.text(side.set.remarks.pools.nameOf(side.set.remarks.type(row))) === 'Vectorized',
        )
      : [];
    const loops = vectorized.reduce((sum, row) => sum + side.set.remarks.count(row), 0) || 1;
    for (let i = 0; i < loops; i++) sites.push(i === 0 ? site : { ...site });
  }
  sites.sort(bySourceOrder);
  for (const site of sites) if (side.hasCode(site.file)) Object.assign(site, NO_PLACE);
  return sites;
}
