import { EMPTY_STRING, type LocationId, NO_LOCATION, type Row } from '../../../model/ids.ts';
import type { MachineLoop } from '../../../model/machine-code.ts';
import { memoPerObject } from '../../../model/memo.ts';
import { mayHoldSecrets, withoutQuotedValues } from '../../../model/secret-values.ts';
import { settingsOf } from '../../advice/facts/build-settings.ts';
import { loopFactsAt, loopSyntaxAt } from '../../advice/facts/sources.ts';
import { WHOLE_VALUES } from '../../machine/loop-work.ts';
import type { Evidence } from '../../program/evidence.ts';
import type { LoopCopy } from '../../program/site.ts';
import { EventKind } from '../../remarks/events.ts';
import type { CallFindings } from '../calls.ts';
import type { FindingRecord, Obstacle } from '../finding-record.ts';
import { type Sign, serialSign, signsInCode } from './from-code.ts';
import { RemarkObstacles } from './from-remarks.ts';
import { refineBySource } from './from-source.ts';
import { CALLS, EXITS, ObstacleList, obstacle } from './obstacle-list.ts';
import { fromRemarksAlone, reconcile } from './reconcile.ts';

/** The copies of a loop seldom differ in their causes, and a template can have hundreds. */
const MAX_COPIES = 3;

const SERIAL_NAMES = {
  'in-order-sum': 'InOrderSum',
  'scalar-call': 'ScalarCall',
  'scalar-operation': 'ScalarOperation',
};

const positionsOf = (evidence: Evidence, rows: Iterable<Row>): Set<LocationId> =>
  new Set(Array.from(rows, (row) => evidence.locationOf(row)));

const callPositions = memoPerObject((evidence: Evidence) =>
  positionsOf(evidence, evidence.events.all(EventKind.Inlined, EventKind.NoDefinition)),
);

const boundsCheckPositions = memoPerObject((evidence: Evidence) => {
  const isCheck = (row: Row): boolean => evidence.functions.plainName(evidence.calleeOf(row)) === 'panic_bounds_check';
  return positionsOf(evidence, evidence.events.all(EventKind.NoDefinition).filter(isCheck));
});

/** Finds why a loop stays scalar, from its remarks, its machine code and its source. */
export class LoopExplainer {
  readonly remarks: RemarkObstacles;

  constructor(
    private readonly evidence: Evidence,
    calls: CallFindings,
  ) {
    this.remarks = new RemarkObstacles(evidence, calls);
  }

  explain(record: FindingRecord, scalar: readonly LoopCopy[]): void {
    const { evidence } = this;
    const list = new ObstacleList();
    const isSilent = scalar.every(({ event }) => !event);
    const { unit } = record;
    if (isSilent && unit?.optimized === false)
      list.add(obstacle('vectorizer-off', { name: 'NotOptimized', detail: 'the code is not optimized' }));
    else {
      if (isSilent && settingsOf(unit).isVectorizerOff) list.add(obstacle('vectorizer-off'));
      const telling = scalar.toSorted((a, b) => Number(!a.event) - Number(!b.event)).slice(0, MAX_COPIES);
      for (const copy of telling) list.addAll(this.inCopy(record, copy));
      this.addSource(record, list);
      if (list.isEmpty && record.basis === 'machine-code' && scalar.every(({ loops }) => loops.length === 0))
        this.addExit(record, list);
    }

    record.obstacles = list.inOrder();
    // Findings get published, in a report, in SARIF and in a job's summary.
    if (mayHoldSecrets(evidence.build.captures))
      for (const found of record.obstacles)
        if (!found.detail.includes('`')) found.detail = withoutQuotedValues(found.detail);
    record.reasons = record.obstacles.flatMap(({ rows }) => rows);
    if (list.isEmpty && record.reasons.length === 0)
      record.note = scalar.some(({ event }) => event?.fate === 'vectorized') ? 'Scalarized' : 'NoRemark';
    const call = list.get(...CALLS);
    if (!call) return;
    record.callee = call.callees[0] ?? EMPTY_STRING;
    const left = call.rows.map((row) => this.remarks.callAt(row)).find((found) => found?.callee === record.callee);
    record.calleeAt = left?.calleeAt ?? evidence.functions.definitions.of(record.callee);
  }

  /** For a loop with others in it: what would keep it scalar even without them. Its code and its source tell. */
  explainOuter(record: FindingRecord, copies: readonly LoopCopy[]): void {
    const list = new ObstacleList();
    const telling = copies.filter(({ loops, work }) => loops.length > 0 && work).slice(0, MAX_COPIES);
    for (const copy of telling) list.addAll(this.inCopy(record, copy));
    if (telling.length === 0) this.addExit(record, list);
    record.obstacles = list.inOrder();
  }

  /** A loop that shares its machine loop with the one around it has no exit of its own in the code. */
  private addExit(record: FindingRecord, list: ObstacleList): void {
    const syntax = loopSyntaxAt(this.evidence.build, record);
    if (!syntax?.source) return;
    const isEndless = /^(loop|for\(;;\)|while\((1|true)\));?$/.test(
      syntax.file.code(syntax.source.header).replace(/\s/g, ''),
    );
    if (isEndless || syntax.hasExit) list.add(obstacle(isEndless ? 'unknown-trip-count' : 'early-exit'));
  }

  private inCopy(record: FindingRecord, { event, loops, work }: LoopCopy): ObstacleList {
    const { evidence } = this;
    const { code } = evidence.build;
    const said = this.remarks.of(event, record.isUser);
    if (work === WHOLE_VALUES)
      return fromRemarksAlone([obstacle('whole-values', { rows: said.flatMap(({ rows }) => rows) })]);
    // A scalar loop can have a shorter version for its first iterations, or for its last.
    const inner = loops.map((part) => part.loop).filter(({ isInner }) => isInner);
    const loop =
      (work?.serial ? null : inner.sort((a, b) => b.instructionCount - a.instructionCount)[0]) ?? loops[0]?.loop;
    if (!code || !loop || !work) return this.withoutCode(said, event?.start ?? NO_LOCATION);

    const place = ({ cause, instructions, detail, callees }: Sign): Obstacle =>
      obstacle(cause, { at: this.positionIn(loop, instructions, record), detail, callees });
    const all =
      record.site?.kind === 'loop' ? record.site.copies.flatMap((copy) => copy.loops.map((part) => part.loop)) : [];
    const isVersion = (other: MachineLoop): boolean =>
      other !== loop && other.function === loop.function && other.parent === loop.parent;
    const signs = signsInCode(code, loop, all.filter(isVersion));
    // A `continue` can put a loop's calls in a machine loop around the rest of it.
    for (const { loop: around } of loops.filter((part) => !part.loop.isInner && part.loop !== loop))
      signs.signs.push(...signsInCode(code, around, [], true).signs.filter(({ cause }) => CALLS.includes(cause)));
    if (work.serial && event?.fate !== 'scalar')
      return fromRemarksAlone([
        { ...place(serialSign(loop, work.serial, signs)), name: SERIAL_NAMES[work.serial.cause] },
      ]);
    const isFromGcc = event?.isFromGcc ?? record.unit?.compiler.family === 'gcc';
    const testimony = {
      said,
      isFromGcc,
      keepsTraps: isFromGcc && settingsOf(record.unit).trappingMath,
      isAboutFunction: ({ rows }: Obstacle) =>
        rows.every((row) => callPositions(evidence).has(evidence.locationOf(row))),
    };
    return reconcile(signs, testimony, place);
  }

  /** rustc's position for a loop that an index can leave is that of the index. */
  private withoutCode(said: readonly Obstacle[], start: LocationId): ObstacleList {
    const list = fromRemarksAlone(said);
    const mayBeCheck = this.evidence.languageAt(start) === 'rust' && !list.has(...CALLS) && list.has(...EXITS);
    if (mayBeCheck && boundsCheckPositions(this.evidence).has(start)) {
      const { rows } = list.get(...EXITS) as Obstacle;
      list.remove(...EXITS);
      list.add(obstacle('bounds-check', { at: this.evidence.isUserLine(start) ? start : NO_LOCATION, rows }));
    }
    return list;
  }

  private addSource(record: FindingRecord, list: ObstacleList): void {
    const { build, pools } = this.evidence;
    // Most loops have a call, and then the source adds nothing.
    const syntax = list.has('call-in-loop') && record.basis === 'remarks' ? null : loopSyntaxAt(build, record);
    if (!syntax) return;
    refineBySource(list, {
      syntax,
      facts: loopFactsAt(build, record),
      hasMachineCode: record.basis === 'machine-code',
      lineOf: (location) => pools.lineAt(location),
      locationOf({ file, start, end }) {
        const { line, column } = file.lines.range(start, end);
        return pools.internLocation(pools.fileAt(record.location), line, column);
      },
    });
  }

  /** The first of some instructions that has a line, on its inline chain up to the loop; in the user's loop, one of theirs. */
  private positionIn(
    { function: { file } }: MachineLoop,
    instructions: readonly number[],
    { isUser, site }: FindingRecord,
  ): LocationId {
    const { evidence } = this;
    const frames = evidence.build.code?.frames;
    if (!frames) return NO_LOCATION;
    const home = site?.frame ? frames.function(site.frame) : null;
    const chains = instructions.flatMap((instruction) => {
      const chain = frames.chain(file.frames[instruction]);
      const depth = chain.findIndex((frame) => frames.function(frame) === home) + 1;
      return chain.slice(0, depth || chain.length).map((frame) => frames.location(frame));
    });
    const found = chains.find((location) => (isUser ? evidence.isUserLine(location) : evidence.hasLine(location)));
    return found ? evidence.canonical(found) : NO_LOCATION;
  }
}
