import type { RemarkSet } from '../../model/build.ts';
import { EMPTY_STRING, type Row, type StringId } from '../../model/ids.ts';
import { argumentsOf, wordsOf } from '../remarks/arguments.ts';
import { LOCAL } from '../symbols/local.ts';
import { plainName } from '../symbols/plain-name.ts';
import { briefName, namesDrop } from '../symbols/readable-name.ts';
import { symbolPath } from '../symbols/symbol-path.ts';
import type { FindingRecord } from '../topics/finding-record.ts';
import { formatCount, plural } from '../words.ts';

export const shortName = ({ remarks, demangle }: RemarkSet, symbol: StringId): string =>
  briefName(demangle(remarks.pools.text(symbol)));

const isNamed = ({ remarks }: RemarkSet, row: Row, name: RegExp): boolean =>
  name.test(remarks.pools.text(remarks.pools.nameOf(remarks.type(row))));

/** "width 4, interleaved 2 times" and the like, for all copies together. */
function loopShape({ remarks }: RemarkSet, outcomes: readonly Row[]): string {
  const args = argumentsOf(remarks);
  const values = (key: StringId, least = '1'): string =>
    [...new Set(outcomes.map((row) => args.text(row, key) || least))]
      .filter((value) => value !== least)
      .sort((a, b) => Number(a) - Number(b))
      .join(' or ');
  const bytes = outcomes.map((row) => /using (\d+) byte vectors/.exec(wordsOf(remarks, row).text)?.[1]).find(Boolean);
  if (bytes) return ` (${bytes}-byte vectors)`;
  const parts = [
    ['width', values(args.VectorizationFactor)],
    ['interleave', values(args.InterleaveCount)],
    ['unroll', values(args.UnrollCount)],
  ].filter(([, value]) => value);
  return parts.length > 0 ? ` (${parts.map((part) => part.join(' ')).join(', ')})` : '';
}

function loopHeadline(set: RemarkSet, record: FindingRecord): string {
  const isUnplaced = record.location === record.definition && record.location !== 0;
  const holder = set.remarks.pools.text(record.within);
  const within = plainName(holder, symbolPath(holder));
  const holderName = within === LOCAL ? 'a closure' : `\`${within}\``;
  const subject = within ? `loop in ${holderName}` : isUnplaced ? 'a loop in this function:' : 'loop';
  return loopVerdict(set, record).replace(/^loop/, () => subject);
}

const DONE_BY = {
  slp: ' within each iteration, by SLP',
  'outer-loop': ' across its outer loop',
  'by-hand': ' by hand',
};

function loopVerdict(set: RemarkSet, record: FindingRecord): string {
  const { verdict, outcomes, optimized, count, note, lanes, vectorizedBy, callee } = record;
  const reported = loopShape(
    set,
    outcomes.filter((row) => !isNamed(set, row, /^Interleaved$/)),
  );
  const by = vectorizedBy === null || vectorizedBy === 'loop-vectorizer' ? '' : DONE_BY[vectorizedBy];
  const shape = by + (reported || (lanes > 0 ? ` (width ${lanes})` : ''));
  if (verdict === 'vectorized') return `loop vectorized${shape}`;
  if (verdict === 'partly-vectorized') return `loop vectorized in ${optimized} of ${count} copies${shape}`;
  if (verdict === 'not-vectorized') return 'loop not vectorized';
  if (verdict === 'outer') return 'outer loop';
  if (verdict === 'unrolled') return 'loop fully unrolled';
  if (verdict === 'unknown') return `loop may or may not be ${note === 'CopyRemoved' ? 'removed' : 'vectorized'}`;
  const builtin = /^__builtin_(\w+)/.exec(set.remarks.pools.text(callee))?.[1];
  if (builtin) return `loop replaced by an inline \`${builtin}\``;
  if (callee !== EMPTY_STRING) return `loop replaced by a call to \`${shortName(set, callee)}\``;
  const passes = outcomes.map((row) => wordsOf(set.remarks, row).pass).join();
  if (record.basis === 'machine-code')
    return /loop-idiom/.test(passes) ? 'loop replaced by straight code' : 'loop removed';
  const texts = outcomes.map((row) => wordsOf(set.remarks, row)).map(({ name, text }) => `${name} ${text}`);
  const call = /mem(set|cpy|move)|StrLen/.exec(texts.join())?.[0].toLowerCase();
  if (call) return `loop replaced by a call to \`${call}\``;
  return /library call|builtin/.test(texts.join()) ? 'loop replaced by a library call' : 'loop removed';
}

function callHeadline(set: RemarkSet, { verdict, callee, optimized, count, note }: FindingRecord): string {
  const call = callee === EMPTY_STRING ? 'indirect call' : `call to \`${shortName(set, callee)}\``;
  if (verdict === 'inlined') return `${call} inlined`;
  // Rust gives all the drops at the end of a block one position.
  if (verdict === 'partly-inlined' && namesDrop(call)) return `some drops inlined, but not the ${call}`;
  if (verdict === 'partly-inlined') return `${call} inlined in ${optimized} of ${count} copies`;
  if (verdict === 'not-inlined') return `${call} not inlined`;
  if (note === 'CallRemoved') return `${call} removed`;
  return verdict === 'deferred' ? `${call} left to link time` : `${call} may or may not be inlined`;
}

function memoryHeadline(set: RemarkSet, { reasons, count, depth }: FindingRecord): string {
  const args = argumentsOf(set.remarks);
  const clobber = args.text(reasons[reasons.length - 1], args.ClobberedBy);
  if (clobber === '') return 'value read from memory again on each iteration';
  const cause = /^(call|invoke)/.test(clobber) ? 'call' : clobber === 'store' ? 'store' : 'memory operation';
  return `${plural(count, 'value')} read from memory ${depth > 0 ? 'on each iteration, because of' : 'again after'} a ${cause}`;
}

function registersHeadline(set: RemarkSet, { reasons, count }: FindingRecord): string {
  const args = argumentsOf(set.remarks);
  const bytes = args.number(reasons[0], args.NumStackBytes);
  if (bytes >= 0) return `stack frame of ${formatCount(bytes)} bytes`;
  return `loop runs out of registers: ${plural(count, 'access', 'accesses')} to the stack`;
}

const HEADLINES = { loop: loopHeadline, call: callHeadline, memory: memoryHeadline, registers: registersHeadline };

export const headlineOf = (set: RemarkSet, record: FindingRecord): string => HEADLINES[record.topic](set, record);
