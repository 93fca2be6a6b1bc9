import type { Checked, Failure } from '../../model/check.ts';
import type { Finding } from '../../model/finding.ts';
import { groupBy } from '../../model/multimap.ts';
import { pairFiles } from '../diff/pairing.ts';
import { type Side, sitesOf } from '../diff/side.ts';
import { codeOf, NO_PLACE, type Site, standingOf } from '../diff/site.ts';
import { describeAfter, kindOfChange, type Match, matchAll, worstFirst } from '../diff/verdict-changes.ts';
import { kindsText } from '../diff/words.ts';
import { sourcesByName } from '../source-text.ts';
import type { FindingRecord } from '../topics/finding-record.ts';
import { compareText, plural } from '../words.ts';
import type { Baseline } from './baseline.ts';

const NO_FINDING = { file: null, line: null, column: null, expected: null, finding: null };
const UPDATE = 'If this is intended, run `optlens check` again with --update.';

/**
 * A build's loops and calls as a baseline knows them: in source order but with no place, and with a file outside the
 * source roots named by the shortest end of its path that tells it apart.
 */
export function baselineSites(side: Side, external?: boolean): Site[] {
  const sites = sitesOf(side, external).filter(({ topic }) => topic === 'loop' || topic === 'call');
  const outside = [...new Set(sites.map(({ file }) => file))].filter((file) => /^(\/|[a-z]:)/i.test(file));
  const tails = new Map<string, string>();
  for (let depth = 1; tails.size < outside.length; depth++) {
    for (const [tail, files] of groupBy(outside, (file) => file.split('/').slice(-depth).join('/'))) {
      if (files.length === 1 && !tails.has(files[0])) tails.set(files[0], tail);
    }
  }
  return sites.map((site) => ({ ...site, file: tails.get(site.file) ?? site.file, ...NO_PLACE }));
}

/** Overloads and lambdas share a name. Ordering them by their code keeps a baseline the same when they change places. */
export function inStableOrder(sites: Site[], { set, records }: Side): Site[] {
  const definitionLine = ({ index }: Site): number => set.remarks.pools.lineAt(records[index].definition);
  return [...groupBy(sites, ({ file, scope }) => `${file}\0${scope}`).values()].flatMap((namesakes) => {
    const functions = [...groupBy(namesakes, definitionLine).values()];
    return functions.sort((a, b) => compareText(a.map(codeOf).join(), b.map(codeOf).join())).flat();
  });
}

export interface Project {
  /** Whether a file is in the project, and ought to be in the build. */
  isExpected(file: string): boolean;
}

const ITERATOR = /^(iter(_mut)?|into_iter|chunks\w*|windows|bytes|chars|for_each|fold)$/;
const ownName = ({ scope }: Site): string => scope.match(/(?<=^|::)\w+/g)?.at(-1) ?? '';

/** A public Rust function that turns generic or inline has no code in its own crate, so its loops only seem deleted. */
function uncompiledLoops(gone: Site[], present: Site[], side: Side): Failure[] {
  const heard = new Set(present.map(ownName));
  const lost = gone.filter((site) => site.topic === 'loop' && site.file.endsWith('.rs') && !heard.has(ownName(site)));
  return [...groupBy(lost, (site) => `${site.file}\0${ownName(site)}`).values()].flatMap(([site]): Failure[] => {
    const source = sourcesByName(side.set).get(site.file);
    const index = source && side.set.sourceIndex(source);
    const written = index?.functions.find(
      ({ name, range, body }) =>
        name === ownName(site) && /\bpub\s/.test(index.code({ start: range.start, end: body.start })),
    );
    if (!written || (written.loops.length === 0 && !written.calls.some(({ callee }) => ITERATOR.test(callee))))
      return [];
    return [
      {
        kind: 'unseen',
        message: `the baseline lists a loop in \`${site.scope}\` as ${site.verdict}, but the build has no remark on that function`,
        ...NO_FINDING,
        file: site.file,
        line: written.body.line,
        help: `If it is generic or inline, build an example, bench or test that calls it. ${UPDATE}`,
      },
    ];
  });
}

/** Compares a build with its baseline. */
export function judgeBaseline(
  { version, optimizer, sites: baseline }: Baseline,
  side: Side,
  { isExpected }: Project,
): { failures: Failure[]; tally: NonNullable<Checked['baseline']> } {
  const everywhere = baselineSites(side, true);
  const listed = new Set(
    pairFiles(
      baseline.map(({ file }) => file),
      everywhere.map(({ file }) => file),
    ).values(),
  );
  const sites = everywhere
    .filter(({ index, file }) => side.records[index].isUser || listed.has(file))
    // Version 1 knows a function's innermost loops by their order, which outer loops would upset.
    .filter(({ verdict }) => version > 1 || verdict !== 'outer');
  // Loops with the same code are paired by their order, so it must be the one in which they were written.
  const ordered = version > 1 ? inStableOrder(sites, side) : sites;
  const byKind = groupBy(matchAll(baseline, side, ordered, optimizer), kindOfChange);
  const of = (kind: ReturnType<typeof kindOfChange>): Match[] => byKind.get(kind) ?? [];

  const regressions = worstFirst(of('regressed'), side.set, ({ after }) => after as FindingRecord).map(
    (match): Failure => {
      const finding = describeAfter(side.set, match) as Finding;
      const { file, line, column, headline } = finding;
      const expected = match.before?.verdict ?? null;
      const isSame = expected !== null && standingOf(expected) === standingOf(finding.verdict);
      return {
        kind: 'regressed',
        message: isSame
          ? `loop contains ${kindsText(match.gained ?? [], file)}, which it did not in the baseline`
          : `${headline}, but ${expected} in the baseline`,
        file,
        line,
        column,
        expected,
        finding,
        help: UPDATE,
      };
    },
  );

  const gone = of('removed').flatMap(({ before }) => (before && standingOf(before.verdict) > 0 ? before : []));
  const compiled = pairFiles(
    gone.map(({ file }) => file),
    [...side.set.sources.values()].map(({ name }) => name),
  );
  const unseen = [...groupBy(gone, (site) => site.file)]
    .filter(([file]) => !compiled.has(file) && isExpected(file))
    .map(([file, lost]): Failure => {
      const message = `the baseline lists ${plural(lost.length, 'success', 'successes')} in this file, but the build has no remark on it`;
      return {
        kind: 'unseen',
        message,
        ...NO_FINDING,
        file,
        help: `Build it too, or name it with --not-built. ${UPDATE}`,
      };
    });
  unseen.push(...uncompiledLoops(gone, everywhere, side));
  if (unseen.length === 0 && of('removed').length === baseline.length) {
    const help = `See that this is the right build, and that it is optimized. ${UPDATE}`;
    unseen.push({
      kind: 'unseen',
      message: 'the build has none of the loops and calls in the baseline',
      ...NO_FINDING,
      help,
    });
  }

  const added = of('added').filter(({ after }) => after && standingOf(after.verdict) > 0).length;
  return {
    failures: [...regressions, ...unseen],
    tally: {
      version,
      total: baseline.length,
      regressed: regressions.length,
      improved: of('improved').length,
      removed: gone.length,
      added,
    },
  };
}
