import type { RemarkSet } from '../../model/build.ts';
import type { Contained } from '../../model/contents.ts';
import type { Advice, Finding, Reason } from '../../model/finding.ts';
import { EMPTY_STRING, type LocationId } from '../../model/ids.ts';
import type { Position } from '../../model/source-file.ts';
import { causeOf, causeWithId, plainReason } from '../advice/causes.ts';
import { adviceOfFix } from '../advice/fixes.ts';
import { positionOf, sourceAt } from '../describe.ts';
import { argumentsOf, NO_ARGUMENT, type RemarkWords, wordsOf } from '../remarks/arguments.ts';
import {
  type ContentRecord,
  contentsOf,
  type FindingRecord,
  idOf,
  type Note,
  type Obstacle,
} from '../topics/finding-record.ts';
import { plural } from '../words.ts';
import { headlineOf, shortName } from './headline.ts';
import { timeNoteOf } from './time-note.ts';
import { provenFixesOf } from './tried-fixes.ts';

const NOTE_TEXTS: Record<NonNullable<Note>, string> = {
  Deferred: 'your build uses link-time optimization, which may still inline it',
  DeferredCall: 'a call in it is in the way here, but your own build may inline that call',
  NoRemark: 'the loop is in the machine code, but neither a remark nor the code shows why it is scalar',
  Undecoded: 'the instructions of this architecture are not decoded, and no remark speaks of the loop',
  IndirectCall: 'the function is chosen at run time, through a pointer or a virtual method',
  OnlyCall: 'GCC inlines the only call to a static function without a record, and this may be one',
  Scalarized: 'the vectorizer took the loop, but the machine code works on one value at a time',
  Recursive: 'the call is part of a recursion, of which only the first levels can be inlined',
  CopyRemoved: 'a copy of the loop was removed, and only the assembly would tell whether another is left',
  CallRemoved: 'no copy of this call is left: the code around it was removed',
};

/** The names of a finding's reasons, main cause first, without making any text. */
export function reasonNames({ remarks }: RemarkSet, { topic, note, obstacles, reasons }: FindingRecord): string[] {
  const names =
    topic === 'loop'
      ? obstacles.map(({ name }) => name)
      : reasons.map((row) => remarks.pools.text(remarks.pools.nameOf(remarks.type(row))));
  const all = note ? [note, ...names] : names;
  return all.length < 2 ? all : [...new Set(all)];
}

/** Makes a finding's texts. `adviceOf` works out the advice; a record from a report brings its own. */
export function describeFinding(
  set: RemarkSet,
  record: FindingRecord,
  advice: Advice[] = record.fixes.map(adviceOfFix),
): Finding {
  const { remarks, demangle } = set;
  const { pools } = remarks;
  const { topic, verdict } = record;
  const at = positionOf(set, record.location);
  const symbol = pools.text(record.symbol);
  const callee = record.callee === EMPTY_STRING ? null : demangle(pools.text(record.callee));
  const contents = contentsOf(record).map((content) => describeContent(set, content));
  return {
    id: idOf(record),
    topic,
    verdict,
    basis: record.basis,
    lanes: record.lanes || null,
    vectorizedBy: record.vectorizedBy,
    file: at?.file ?? null,
    line: at?.line || null,
    column: at?.column || null,
    function: demangle(symbol),
    symbol,
    callee: topic === 'call' ? callee : null,
    hotness: pools.exactHotness(record.hotness),
    share: record.share,
    timeNote: timeNoteOf(set, record),
    headline: headlineOf(set, record),
    contains: contents.filter(({ when }) => when !== 'hoisted'),
    hoisted: contents.filter(({ when }) => when === 'hoisted'),
    reasons: reasonsOf(set, record).map((reason) => (isSame(reason.at, at) ? { ...reason, at: null } : reason)),
    advice,
    provenFixes: provenFixesOf(set, record),
    ranks: record.score > 0,
    loopDepth: record.depth,
    copies: record.copies.map((copy) => ({ ...copy, function: demangle(pools.text(copy.function)) })),
  };
}

export function describeContent(set: RemarkSet, { kind, location, callee, mnemonic, when }: ContentRecord): Contained {
  const at = positionOf(set, location);
  const name = callee === EMPTY_STRING ? null : set.demangle(set.remarks.pools.text(callee));
  return {
    kind,
    file: at?.file ?? null,
    line: at?.line || null,
    column: at?.column || null,
    callee: name,
    mnemonic: set.remarks.pools.text(mnemonic) || null,
    when,
  };
}

const linePosition = (set: RemarkSet, location: LocationId): Position | null =>
  set.remarks.pools.lineAt(location) === 0 ? null : positionOf(set, location);

const isSame = (a: Position | null, b: Position | null): boolean =>
  a?.file === b?.file && a?.line === b?.line && a?.column === b?.column;

function reasonsOf(set: RemarkSet, record: FindingRecord): Reason[] {
  const { topic, note, noteAt, obstacles } = record;
  const reasons =
    topic === 'loop' ? obstacles.map((obstacle) => reasonOfObstacle(set, obstacle)) : reasonsInRemarks(set, record);
  if (note) reasons.unshift(reasonOf({ pass: '', name: note, text: NOTE_TEXTS[note] }, linePosition(set, noteAt)));
  // Several remark names can stand for one cause, which is then given once.
  const keys = reasons.map(({ cause, name, message }) => cause ?? name + message);
  return reasons.filter((_, i) => keys.indexOf(keys[i]) === i);
}

const NAMES_CALLEE = ['call-in-loop', 'missing-instruction', 'reloaded-after-call'];

function reasonOfObstacle(set: RemarkSet, { cause, name, at, detail, callees: [callee] }: Obstacle): Reason {
  if (cause === null) return { name, cause, message: detail, at: linePosition(set, at) };
  const isCall = callee !== undefined && NAMES_CALLEE.includes(cause);
  const particular = !isCall ? detail : callee === EMPTY_STRING ? 'through a pointer' : `\`${shortName(set, callee)}\``;
  const message = causeWithId(cause).summary + (particular && ` (${particular})`);
  return { name, cause, message, at: linePosition(set, at) };
}

function reasonsInRemarks(set: RemarkSet, record: FindingRecord): Reason[] {
  const { remarks } = set;
  const { topic, callee, reasons } = record;
  const args = argumentsOf(remarks);
  return reasons.map((row, i) => {
    // A memory finding stands at its store or call, and its first reason shows the load.
    const clobber = row === reasons[0] ? NO_ARGUMENT : args.find(row, args.ClobberedBy);
    const location = clobber === NO_ARGUMENT ? remarks.location(row) : remarks.pools.argumentLocation(clobber);
    const isHidden = record.isUser && sourceAt(set, location)?.owner === 'toolchain';
    const reason = reasonOf(wordsOf(remarks, row, set.demangle), isHidden ? null : linePosition(set, location));
    if (topic === 'call' && i === 0) reason.message += sizeDetail(set, record);
    if (callee !== EMPTY_STRING && NAMES_CALLEE.includes(reason.cause ?? ''))
      reason.message += ` (\`${shortName(set, callee)}\`)`;
    return reason;
  });
}

function sizeDetail(set: RemarkSet, { reasons: [miss], calleeSize, location }: FindingRecord): string {
  const args = argumentsOf(set.remarks);
  const [cost, threshold] = [args.number(miss, args.Cost), args.number(miss, args.Threshold)];
  // clang stops counting once the cost reaches the threshold.
  const more = sourceAt(set, location)?.language === 'rust' ? '' : ' or more';
  const parts = [
    ...(calleeSize > 0 ? [plural(calleeSize, 'instruction')] : []),
    ...(Number.isFinite(cost + threshold) ? [`cost ${cost}${more}, threshold ${threshold}`] : []),
  ];
  return parts.length > 0 ? ` (${parts.join('; ')})` : '';
}

const reasonOf = (remark: RemarkWords, at: Position | null): Reason => ({
  name: remark.name,
  cause: causeOf(remark)?.id ?? null,
  message: plainReason(remark),
  at,
});
