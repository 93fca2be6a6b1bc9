import { resolve } from 'node:path';
import type { Range } from 'vscode-languageserver';
import { judgeFile } from '../analysis/check/judge-file.ts';
import { sourceAt } from '../analysis/describe.ts';
import { adviceOf } from '../analysis/findings/advice-of.ts';
import { describeFinding } from '../analysis/findings/describe.ts';
import { findingRecords } from '../analysis/findings/records.ts';
import { selectSubjects } from '../analysis/throughput/select.ts';
import type { FindingRecord } from '../analysis/topics/finding-record.ts';
import { storedThroughput } from '../load/stored-throughput.ts';
import type { Build } from '../model/build.ts';
import type { Failure } from '../model/check.ts';
import type { Finding } from '../model/finding.ts';
import { memo, memoPerObject } from '../model/memo.ts';
import { groupBy } from '../model/multimap.ts';
import type { SourceFile } from '../model/source-file.ts';
import type { SourceIndex } from '../model/source-index.ts';
import type { Region } from '../model/throughput.ts';
import { UserError } from '../model/user-error.ts';
import { simulate } from '../toolchain/mca/simulate.ts';
import { linesOf } from './follow-edits.ts';

/** How long llvm-mca may work on the loops of one file. */
const SIMULATION_MS = 2000;

/** A finding at its place in the text that was compiled. */
export interface Mark {
  record: FindingRecord;
  /** Its keyword or name. */
  range: Range;
  /** The lines, from 0, on which its verdict depends. An edit in them takes the mark away. */
  lines: [first: number, last: number];
}

const recordsByFile = memoPerObject((build: Build) =>
  groupBy(
    findingRecords(build, false).filter(({ isUser }) => isUser),
    ({ location }) => sourceAt(build, location)?.name,
  ),
);

export const pathOfSource = ({ roots }: Build, name: string): string => resolve(roots[0] ?? '', name);

const sourcesByPath = memoPerObject(
  (build: Build) => new Map([...build.sources.values()].map((source) => [pathOfSource(build, source.name), source])),
);

/** What one build knows of one of the user's files. */
export class CompiledFile {
  readonly lines: string[];
  /** Those that rank come first, in their order. */
  readonly marks: Mark[];
  private regions: readonly Region[];

  /** Null if the build has no code from the file. `path` is a real path. */
  static of(build: Build, path: string): CompiledFile | null {
    const source = sourcesByPath(build).get(path);
    const index = source?.owner === 'user' ? build.sourceIndex(source) : null;
    return source && index ? new CompiledFile(build, source, index) : null;
  }

  private constructor(
    readonly build: Build,
    readonly source: SourceFile,
    readonly index: SourceIndex,
  ) {
    const { pools } = build.remarks;
    this.lines = linesOf(new TextDecoder().decode(build.readSource(source) ?? undefined));
    this.regions = build.captures.flatMap((capture) => storedThroughput(capture)?.regions ?? []);
    const placed = (recordsByFile(build).get(source.name) ?? []).filter(
      ({ location, topic, score }) => pools.lineAt(location) > 0 && (topic === 'loop' || topic === 'call' || score > 0),
    );
    this.marks = placed.map((record) => {
      const line = pools.lineAt(record.location);
      const loop = record.site?.kind === 'loop' ? record.site.source : null;
      return {
        record,
        range: this.wordAt(line, pools.columnAt(record.location)),
        lines: [line - 1, (loop?.range.endLine ?? line) - 1],
      };
    });
  }

  /** Compilers count a column in bytes from 1, and editors in UTF-16 code units from 0. Without a column, the whole line. */
  wordAt(line: number, column: number): Range {
    const text = this.lines[line - 1] ?? '';
    const { start } = this.index.lineRange(Math.min(line, this.index.lineCount));
    const before =
      column > 0
        ? this.index.text({ start, end: start + column - 1 }).replace(/^\ufeff/, '').length
        : text.search(/\S|$/);
    const length =
      column > 0 ? (/^[\w$]+|^\S/.exec(text.slice(before))?.[0].length ?? 0) : text.trimEnd().length - before;
    return { start: { line: line - 1, character: before }, end: { line: line - 1, character: before + length } };
  }

  readonly findingOf = memo(({ record }: Mark): Finding => {
    const { build } = this;
    return describeFinding(build, record, adviceOf(build, record));
  });

  private knownFailures?: Failure[];

  /** Of the file's expectations. */
  get failures(): Failure[] {
    this.knownFailures ??= judgeFile(this.build, { ...this.source, isBuilt: true }, this.index, false).flat();
    return this.knownFailures;
  }

  /** llvm-mca's prediction for a loop's main machine loop. */
  regionOf({ id }: Finding): Region | null {
    const own = this.regions.filter(
      ({ finding, role, modelApplies }) => finding?.id === id && modelApplies && !role.endsWith('remainder'),
    );
    return own[0] ?? null;
  }

  /** Simulates the file's loops. Those of `earlier` whose code is the same are not simulated again. */
  async predictCycles(earlier?: CompiledFile | null): Promise<void> {
    const records = new Set(this.marks.map(({ record }) => record));
    const subjects = selectSubjects(this.build)
      .loops.map(([main]) => main)
      .filter(({ finding }) => finding && records.has(finding));
    const allowance = {
      deadline: performance.now() + SIMULATION_MS,
      earlier: [...this.regions, ...(earlier?.regions ?? [])],
    };
    try {
      this.regions = await simulate(this.build, subjects, {}, allowance);
    } catch (error) {
      // Without llvm-mca, hints have no cycles.
      if (!(error instanceof UserError)) throw error;
    }
  }
}
