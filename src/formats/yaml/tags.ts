import type { Kind } from '../../model/remark.ts';

export const TAG_OF_KIND: Record<Kind, string> = {
  passed: 'Passed',
  missed: 'Missed',
  analysis: 'Analysis',
  'analysis-fp-commute': 'AnalysisFPCommute',
  'analysis-aliasing': 'AnalysisAliasing',
  failure: 'Failure',
};

export const KIND_OF_TAG = new Map(Object.entries(TAG_OF_KIND).map(([kind, tag]) => [tag, kind as Kind]));
