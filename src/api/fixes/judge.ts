import { stripVTControlCharacters } from 'node:util';
import { positionOf, sourceAt } from '../../analysis/describe.ts';
import { changeTitle } from '../../analysis/diff/words.ts';
import { findingRecords } from '../../analysis/findings/records.ts';
import { Batch } from '../../analysis/fixes/batch.ts';
import { type Candidate, isBrief } from '../../analysis/fixes/candidate.ts';
import { errorsIn, newWarnings } from '../../analysis/fixes/compiler-messages.ts';
import { holdsLine, type LineSpan } from '../../analysis/fixes/line-edits.ts';
import { describeState, isGain, type LoopState, loopState, lossBetween } from '../../analysis/fixes/loop-state.ts';
import type { ProjectFiles } from '../../analysis/fixes/project-files.ts';
import type { Judgement } from '../../analysis/fixes/search.ts';
import { selectSubjects } from '../../analysis/throughput/select.ts';
import { withUsualCallee } from '../../analysis/topics/calls.ts';
import { type FindingRecord, idOf } from '../../analysis/topics/finding-record.ts';
import type { Build } from '../../model/build.ts';
import { memoPerObject } from '../../model/memo.ts';
import { groupBy } from '../../model/multimap.ts';
import { UserError } from '../../model/user-error.ts';
import { ToolError } from '../../system/process.ts';
import { simulate } from '../../toolchain/mca/simulate.ts';
import type { Analyzer } from '../analyzer.ts';
import { compare } from '../comparing.ts';

export const FIX_SERIES = 'fix';

/** Trouble, and the candidates that may have caused it. */
interface Problem {
  reason: string;
  suspects: Candidate[];
}

function recordsIn(build: Build, topic: 'loop' | 'call', file: string, lines: LineSpan): FindingRecord[] {
  const { pools } = build.remarks;
  return findingRecords(build, false).filter(
    (record) =>
      record.topic === topic &&
      holdsLine(lines, pools.lineAt(record.location)) &&
      positionOf(build, record.location)?.file === file,
  );
}

const knownCycles = memoPerObject((_: Build) => new Map<FindingRecord, number | null>());

/** Predicts the cycles per element of each loop's slowest copy. Without llvm-mca, verdicts and checks decide alone. */
async function predict(build: Build, records: readonly FindingRecord[]): Promise<void> {
  const known = knownCycles(build);
  const wanted = new Set<FindingRecord | null>(records.filter((record) => !known.has(record)));
  if (wanted.size === 0) return;
  const subjects = selectSubjects(build, {})
    .loops.flat()
    .filter(({ finding, role }) => wanted.has(finding) && !role.endsWith('remainder'));
  const regions = await simulate(build, subjects, {}).catch((error) => {
    if (error instanceof UserError) return [];
    throw error;
  });
  const byFinding = groupBy(regions, ({ finding }) => finding?.id);
  for (const record of wanted as Set<FindingRecord>) {
    // llvm-mca runs all paths one after another, so a loop with branches would seem to gain by losing them.
    const cycles = (byFinding.get(idOf(record)) ?? []).map((region) =>
      region.modelApplies && !region.sumsPaths ? region.cyclesPerElement : null,
    );
    known.set(record, cycles.length > 0 && !cycles.includes(null) ? Math.max(...(cycles as number[])) : null);
  }
}

/** Compiles candidates in private, and says what each did. */
export class Judge {
  compiles = 0;

  constructor(
    private readonly analyzer: Analyzer,
    private readonly base: Build,
    private readonly files: ProjectFiles,
  ) {}

  compile(candidates: readonly Candidate[]): Promise<Analyzer> {
    const texts = [...new Batch(candidates, this.files).texts()];
    this.compiles++;
    return this.analyzer.withEdits(new Map(texts.map(([name, bytes]) => [this.files.pathOf(name), bytes])), {
      series: FIX_SERIES,
    });
  }

  async judge(candidates: readonly Candidate[]): Promise<Map<Candidate, Judgement>> {
    const batch = new Batch(candidates, this.files);
    let variant: Analyzer;
    try {
      variant = await this.compile(candidates);
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      return blamed(batch, await this.errorsOf(batch, error), () => ({ kind: 'unjudged' }));
    }
    const build = await variant.load();
    const loops = candidates.filter(({ target }) => target.record.topic === 'loop');
    await Promise.all([
      predict(
        this.base,
        loops.flatMap((candidate) => this.loopsBefore(candidate)),
      ),
      predict(
        build,
        loops.flatMap((candidate) => loopsAfter(build, batch, candidate)),
      ),
    ]);
    const problems = [
      ...this.unreadEdits(candidates, variant),
      ...this.warningsOf(batch, variant),
      ...(await this.regressionsOf(batch, build)),
    ];
    return blamed(batch, problems, (candidate) =>
      loops.includes(candidate) ? this.judgeLoop(candidate, build, batch) : this.judgeCall(candidate, build, batch),
    );
  }

  /** A build that names a file by its absolute path passes the private copy by, and then tells nothing of an edit. */
  private unreadEdits(candidates: readonly Candidate[], variant: Analyzer): Problem[] {
    const digestIn = ({ capture }: Analyzer, name: string): string | undefined =>
      capture.manifest.sources.find(({ path }) => path === this.files.pathOf(name))?.sha256;
    return candidates
      .filter(({ target }) => digestIn(variant, target.file) === digestIn(this.analyzer, target.file))
      .map((candidate) => ({
        reason: 'it cannot be tried, since the build names this file by its absolute path',
        suspects: [candidate],
      }));
  }

  private loopsBefore({ target, before }: Candidate): FindingRecord[] {
    return recordsIn(this.base, 'loop', target.file, before);
  }

  private judgeLoop(candidate: Candidate, build: Build, batch: Batch): Judgement {
    const stateOf = (side: Build, records: FindingRecord[]): LoopState =>
      loopState(side, records, (record) => knownCycles(side).get(record) ?? null);
    const [before, after] = [
      stateOf(this.base, this.loopsBefore(candidate)),
      stateOf(build, loopsAfter(build, batch, candidate)),
    ];
    const loss = lossBetween(before, after);
    if (loss) return { kind: 'failed', reason: loss };
    const kind = isGain(before, after) ? 'better' : 'same';
    const { file } = candidate.target;
    return { kind, before: describeState(before, file), after: describeState(after, file), states: [before, after] };
  }

  private judgeCall({ target: { at, record } }: Candidate, build: Build, batch: Batch): Judgement {
    const calleeOf = (side: Build, call: FindingRecord): string =>
      side.demangle(side.remarks.pools.text(withUsualCallee(call).callee));
    const line = batch.lineOf(at.file, at.line);
    const calls = recordsIn(build, 'call', at.file, { first: line, end: line + 1 });
    const isStillCalled = calls.some(
      (call) => call.verdict !== 'inlined' && calleeOf(build, call) === calleeOf(this.base, record),
    );
    const before = record.verdict.replace('-', ' ');
    return {
      kind: isStillCalled ? 'same' : 'better',
      before,
      after: isStillCalled ? 'not inlined' : 'inlined',
      states: null,
    };
  }

  private async errorsOf(batch: Batch, error: ToolError): Promise<Problem[]> {
    const errors = errorsIn(stripVTControlCharacters(error.output)).flatMap(({ path, line, text }) => {
      const file = this.files.named(path);
      const suspects = batch.suspectsFor(file, line);
      return suspects.some(({ target }) => target.file === file)
        ? { reason: `it does not compile: ${text}`, suspects }
        : [];
    });
    if (errors.length > 0) return errors;
    // If the project fails without any edit too, that is the error to show.
    await this.compile([]);
    const said = /^.*\b(error|undefined)\b.*/im.exec(error.output)?.[0].trim() ?? error.message;
    return [{ reason: `it does not build: ${said}`, suspects: [...batch.candidates] }];
  }

  private warningsOf(batch: Batch, variant: Analyzer): Problem[] {
    return newWarnings(this.analyzer.capture.manifest, variant.capture.manifest).flatMap((warnings) => {
      const places = warnings.map(({ path, line }) => [this.files.named(path), line] as const);
      const rewritten = places.filter((place) => batch.at(...place).length > 0);
      const reason = `it brings a new warning: ${warnings[0].text}`;
      // clang warns of a pragma that it could not follow where the function was inlined.
      const pragmas = batch.candidates.filter(({ edits }) => edits.some(({ text }) => text.includes('#pragma')));
      const isAtPragma = places.every((place) => batch.at(...place).some((each) => pragmas.includes(each)));
      if (!isAtPragma && warnings[0].text.includes('-Wpass-failed') && pragmas.length > 0)
        return { reason, suspects: pragmas };
      if (rewritten.length > 0) return rewritten.map((place) => ({ reason, suspects: batch.at(...place) }));
      return { reason, suspects: [...new Set(places.flatMap((place) => batch.suspectsFor(...place)))] };
    });
  }

  private async regressionsOf(batch: Batch, build: Build): Promise<Problem[]> {
    const { regressed, changed } = await compare(this.base, build);
    return [...regressed, ...changed.filter(({ slowdown }) => slowdown)]
      .filter(
        ({ topic, file, line }) =>
          topic === 'call' ||
          (topic === 'loop' && !batch.at(file, line ?? 0).some(({ target }) => target.record.topic === 'loop')),
      )
      .map((change) => ({
        reason: `it makes ${change.file}:${change.line} worse: ${changeTitle(change)}`,
        suspects: batch.suspectsFor(change.file, change.line ?? 0),
      }));
  }
}

function loopsAfter(build: Build, batch: Batch, candidate: Candidate): FindingRecord[] {
  const records = recordsIn(build, 'loop', candidate.target.file, batch.linesOf(candidate));
  return records.filter(({ site, location }) => {
    const [header, source] = [site?.kind === 'loop' && site.source?.header, sourceAt(build, location)];
    return !header || !source || !isBrief(candidate, build.sourceIndex(source)?.code(header) ?? '');
  });
}

function blamed(
  batch: Batch,
  problems: Problem[],
  otherwise: (candidate: Candidate) => Judgement,
): Map<Candidate, Judgement> {
  const judgementOf = (candidate: Candidate): Judgement => {
    const own = problems.filter(({ suspects }) => suspects.includes(candidate));
    const certain = own.find(({ suspects }) => suspects.length === 1);
    return certain
      ? { kind: 'failed', reason: certain.reason }
      : own.length > 0
        ? { kind: 'suspect' }
        : otherwise(candidate);
  };
  return new Map(batch.candidates.map((candidate) => [candidate, judgementOf(candidate)]));
}
