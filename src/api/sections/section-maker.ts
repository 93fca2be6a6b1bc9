import type { Build } from '../../model/build.ts';
import type { ReportContent, Section } from '../../output/report/write.ts';
import type { Progress } from '../../system/progress.ts';

export type { Section };

export interface SectionOptions extends ReportContent {
  jobs?: number;
  progress?: Progress;
}

/** Makes the data of a further view. With null, the report has no such view. */
export type SectionMaker = (build: Build, options: SectionOptions) => Promise<Section | null>;
