import type { RemarkSet } from '../../model/build.ts';
import type { Contained } from '../../model/contents.ts';
import type { Advice, Finding, Reason } from '../../model/finding.ts';
import { EMPTY_STRING, type LocationId, type Row } from '../../model/ids.ts';
import type { Position } from '../../model/source-file.ts';
import { causeOf, plainReason } from '../advice/causes.ts';
import { adviceOfFix } from '../advice/fixes.ts';
import { positionOf, sourceAt } from '../describe.ts';
import { argumentsOf, NO_ARGUMENT, type RemarkWords, wordsOf } from '../remarks/arguments.ts';
import { plural } from '../words.ts';
import { headlineOf, shortName } from './headline.ts';
import { type ContentRecord, contentsOf, type FindingRecord, idOf, type Note } from './record.ts';
import { timeNoteOf } from './time-note.ts';
import { provenFixesOf } from './tried-fixes.ts';

const NOTE_TEXTS: Record<NonNullable<Note>, string> = {
  BoundsCheck: 'an index is checked on each iteration',
  Deferred: 'your build uses link-time optimization, which may still inline it',
  DeferredCall: 'a call in it is in the way here, but your own build may inline that call',
  NotOptimized: 'the code is compiled without optimization',
  VectorizerOff: 'the vectorizer is switched off at this optimization level',
  NoRemark: 'the loop is in the machine code, but the compiler said nothing about it',
  Undecoded: 'the instructions of this architecture are not decoded, and no remark speaks of the loop',
  InOrderSum: 'the values are added one lane at a time, in their order',
  ScalarCall: 'the loop has vector instructions, but calls a function once for each lane',
  ScalarOperation: 'the loop has vector instructions, but its main operation runs on one lane at a time',
  IndirectCall: 'the function is chosen at run time, through a pointer or a virtual method',
  OnlyCall: 'GCC inlines the only call to a static function without a record, and this may be one',
  Scalarized: 'the vectorizer took the loop, but the machine code works on one value at a time',
  Recursive: 'the call is part of a recursion, of which only the first levels can be inlined',
  CopyRemoved: 'a copy of the loop was removed, and only the assembly would tell whether another is left',
  CallRemoved: 'no copy of this call is left: the code around it was removed',
};

type Cause = RemarkWords & { at: Position | null; detail: string };

/** The names of a finding's reasons, main cause first, without making any text. */
export function reasonNames({ remarks }: RemarkSet, { note, reasons }: FindingRecord): string[] {
  const names = reasons.map((row) => remarks.pools.text(remarks.pools.nameOf(remarks.type(row))));
  return [...new Set(note ? [note, ...names] : names)];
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
  const causes = causesOf(set, record);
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
    reasons: causes.map((cause) => reasonOf(cause, at)),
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

export const linePosition = (set: RemarkSet, location: LocationId): Position | null =>
  set.remarks.pools.lineAt(location) === 0 ? null : positionOf(set, location);

/** Several remark names can stand for one cause, which is then given once. */
export function causesOf(set: RemarkSet, record: FindingRecord): Cause[] {
  const { topic, callee, note, noteAt, reasons } = record;
  // A memory finding stands at its store or call, and its first reason shows the load.
  const causes = reasons.map((row) => causeIn(set, row, row !== reasons[0]));
  if (topic === 'call' && reasons.length > 0) causes[0].detail = sizeDetail(set, record);
  if (note) causes.unshift({ pass: '', name: note, text: NOTE_TEXTS[note], at: linePosition(set, noteAt), detail: '' });
  const keys = causes.map((cause) => causeOf(cause)?.id ?? cause.name + cause.text);
  if (topic !== 'call' && callee !== EMPTY_STRING) {
    const call = causes.find((cause) => /^(call-in-loop|reloaded-after-call)$/.test(causeOf(cause)?.id ?? ''));
    if (call) call.detail = ` (\`${shortName(set, callee)}\`)`;
  }
  return causes.filter((_, i) => keys.indexOf(keys[i]) === i);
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

function causeIn(set: RemarkSet, row: Row, atClobber: boolean): Cause {
  const { remarks } = set;
  const args = argumentsOf(remarks);
  const clobber = atClobber ? args.find(row, args.ClobberedBy) : NO_ARGUMENT;
  const location = clobber === NO_ARGUMENT ? remarks.location(row) : remarks.pools.argumentLocation(clobber);
  return { ...wordsOf(remarks, row, set.demangle), at: linePosition(set, location), detail: '' };
}

function reasonOf(cause: Cause, finding: Position | null): Reason {
  const { name, at, detail } = cause;
  const isElsewhere = at?.file !== finding?.file || at?.line !== finding?.line || at?.column !== finding?.column;
  return { name, cause: causeOf(cause)?.id ?? null, message: plainReason(cause) + detail, at: isElsewhere ? at : null };
}
