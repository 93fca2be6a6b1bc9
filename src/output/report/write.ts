import { type LeftOut, selectRows } from '../../analysis/select.ts';
import { matchersOf, type Selection } from '../../analysis/selection.ts';
import { compareText } from '../../analysis/words.ts';
import type { Build } from '../../model/build.ts';
import { asIds, type StringId } from '../../model/ids.ts';
import { packRows } from '../../model/report/packed-rows.ts';
import { DEFAULT_HOTTEST, type ReportFile, type ReportIndex } from '../../model/report/report-index.ts';
import type { Waiting } from '../../system/lock.ts';
import { withoutLocalPaths } from '../private-paths.ts';
import { addFindings, addFrontPage, fixesIn, reportedFindings } from './findings-section.ts';
import { addFirstScreens } from './first-screens.ts';
import { ReportFolder } from './folder.ts';
import { hottestRows } from './hottest.ts';
import { namesFrom } from './own-demangler.ts';
import { compressedDemangler, pageWith, provenanceOf } from './page.ts';
import { publishedPools } from './published-pools.ts';
import { shardByFile } from './shards.ts';
import { addSources } from './sources.ts';
import { tally } from './tally.ts';

/** The data of one further view, which the viewer loads when it is needed. */
export interface Section {
  /** Anything that JSON can hold. */
  data: unknown;
  /** Shown on the view's tab. */
  count?: number;
  /** More data, which the view loads piece by piece. Each goes into a script named after the section and its key. */
  parts?: Record<string, unknown>;
  /** By name: each source's share of the time. */
  fileShares?: Map<string, number>;
}

export interface ReportContent {
  selection?: Selection;
  /** Also cover toolchain and dependency code. */
  external?: boolean;
  /** False leaves source code uncoloured. */
  highlight?: boolean;
  /** How many of the hottest remarks the overview lists, where there is a profile. */
  hottest?: number;
  /** A shell command that demangles a name a line, in place of the built-in demangler. */
  demangler?: string;
}

export interface WrittenReport {
  /** The path of the page to open. */
  index: string;
  /** How many remarks it holds, repeats included. */
  total: number;
  leftOut: LeftOut[];
}

/** Writes a report. The steps come in the order that lets the thread pool compress while this thread goes on. */
export async function writeReportFiles(
  build: Build,
  path: string,
  options: ReportContent & Waiting,
  makeSections: () => Promise<[string, Section][]>,
): Promise<WrittenReport> {
  const { selection = {}, external, highlight = true, hottest = DEFAULT_HOTTEST, demangler } = options;
  const { sources } = build;
  const keepsFile = matchersOf(selection, build.demangle).file ?? (() => true);
  const folder = new ReportFolder(path, withoutLocalPaths(build.roots));
  const texts = await addSources(folder, build, keepsFile);
  const namedPaths = new Set<StringId>();
  const nameOf = (id: StringId): string => {
    namedPaths.add(id);
    return sources.get(id)?.name ?? '';
  };

  const records = reportedFindings(build, { ...selection, external });
  const { rows, leftOut } = selectRows(build, selection, external ? 'all' : 'user');
  const { paths, countsIn, ...counts } = tally(build, rows);
  const fixesOf = fixesIn(build, folder, keepsFile);
  const subset = publishedPools(build);
  const placed = shardByFile(build, paths, rows);
  for (const [shard, items] of placed.items.entries())
    await folder.addShard(`rows-${shard}`, packRows(build.remarks, asIds(items), subset));
  const findings = await addFindings(folder, build, records, subset, fixesOf);
  folder.add('pools', subset.pack(nameOf, folder.redact));
  const summary = addFrontPage(folder, build, records, nameOf, fixesOf);
  const tables = { rows, ranking: records.slice(0, summary.ranking), maxHotness: counts.maxHotness };
  const firstScreens = addFirstScreens(folder, build, tables, nameOf, fixesOf);
  folder.addCompressed('demangler', compressedDemangler());
  if (demangler) folder.addJson('names', namesFrom(demangler, build, rows));

  const hot = counts.maxHotness > 0 ? hottestRows(build, rows, hottest) : rows.subarray(0, 0);
  if (hot.length > 0) {
    const hotSubset = publishedPools(build);
    folder.add('hottest-rows', packRows(build.remarks, hot, hotSubset));
    folder.add('hottest-pools', hotSubset.pack(nameOf, folder.redact));
  }

  const sections = await makeSections();
  for (const [name, { data, parts = {} }] of sections) {
    folder.addJson(name, data);
    for (const [key, part] of Object.entries(parts)) folder.addJson(`${name}-${key}`, part);
  }
  const fileShares = sections.find(([, { fileShares }]) => fileShares)?.[1].fileShares;

  const files = [...sources]
    .filter(([id, source]) => namedPaths.has(id) || texts.has(source))
    .map(
      ([id, source]): ReportFile => ({
        ...source,
        text: source.text === 'available' && !texts.has(source) ? 'withheld' : source.text,
        share: fileShares?.get(source.name) ?? null,
        counts: countsIn(id),
        rows: placed.slices.get(id) ?? null,
        findings: findings.slicesOf(id),
        bytes: texts.get(source) ?? null,
      }),
    );
  const index: Omit<ReportIndex, 'scripts'> = {
    ...provenanceOf(build),
    ...counts,
    leftOut,
    files: files.sort((a, b) => compareText(a.name, b.name)),
    rowShards: placed.items.map(({ length }) => length),
    findings: summary,
    findingShards: findings.shardCounts,
    hottestRows: hot.length,
    firstScreens,
    highlight,
    sections: Object.fromEntries(sections.map(([name, { count }]) => [name, count ?? null])),
  };
  const page = await folder.commit(options, (scripts) => pageWith({ ...index, scripts }, folder.redact));
  return { index: page, total: counts.types.reduce((sum, { total }) => sum + total, 0), leftOut };
}
