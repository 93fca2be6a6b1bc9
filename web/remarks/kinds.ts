import type { Kind } from '../../src/model/remark.ts';
import { type Outcome, outcomeOf } from '../../src/model/report/report-index.ts';
import type { Tone } from '../ui/parts.tsx';

export const OUTCOME_TONES: Record<Outcome, Tone> = { missed: 'bad', passed: 'good', analysis: 'info' };
export const toneOfKind = (kind: Kind): Tone => OUTCOME_TONES[outcomeOf(kind)];

export const KIND_LABELS: Record<Kind, string> = {
  passed: 'passed',
  missed: 'missed',
  analysis: 'analysis',
  'analysis-fp-commute': 'fp-commute',
  'analysis-aliasing': 'aliasing',
  failure: 'failure',
};
