import type { RemarkSet } from '../../model/build.ts';
import type { RollUp } from '../../model/finding.ts';
import { plural } from '../words.ts';
import { reasonNames } from './describe.ts';
import { type FindingRecord, idOf } from './record.ts';

interface Rule {
  id: string;
  reason: RegExp;
  text(records: FindingRecord[]): string;
}

const callees = (records: FindingRecord[]): number => new Set(records.map(({ callee }) => callee)).size;

const RULES: Rule[] = [
  {
    id: 'lto',
    reason: /^NoDefinition$/,
    text: (calls) =>
      `${plural(calls.length, 'call')} to ${plural(callees(calls), 'function')} defined in other files: turn on LTO`,
  },
];

/** Causes that several ranking findings share, and that one change would remove; the largest first. */
export function rollUps(set: RemarkSet, records: readonly FindingRecord[]): RollUp[] {
  const ranking = records.filter(({ score }) => score > 0);
  const mainReasons = ranking.map((record) => reasonNames(set, record)[0] ?? '');
  return RULES.map((rule) => ({ rule, members: ranking.filter((_, i) => rule.reason.test(mainReasons[i])) }))
    .filter(({ members }) => members.length > 1)
    .sort((a, b) => b.members.length - a.members.length)
    .map(({ rule, members }) => ({ id: rule.id, text: rule.text(members), findings: members.map(idOf) }));
}
