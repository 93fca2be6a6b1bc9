import type { Build } from '../model/build.ts';
import { checkReportFolder } from '../output/report/folder.ts';
import { type Section, type WrittenReport, writeReportFiles } from '../output/report/write.ts';
import type { Waiting } from '../system/lock.ts';
import { assemblySection } from './sections/assembly.ts';
import { diffSection } from './sections/diff.ts';
import { genericsSection } from './sections/generics.ts';
import { hotSection } from './sections/hot.ts';
import { loopsSection } from './sections/loops.ts';
import type { SectionMaker, SectionOptions } from './sections/section-maker.ts';

export type { Section, SectionMaker, WrittenReport };
export { checkReportFolder };

const SECTION_MAKERS = {
  generics: genericsSection,
  loops: loopsSection,
  diff: diffSection,
  hot: hotSection,
  assembly: assemblySection,
};
type SectionName = keyof typeof SECTION_MAKERS;

export interface ReportOptions extends SectionOptions, Waiting {
  /** Sections that the caller has made already, or null for those to leave out. */
  sections?: Partial<Record<SectionName, Section | null>>;
}

/** Writes the web report into `folder`, in place of an earlier one. */
export async function writeReport(build: Build, folder: string, options: ReportOptions = {}): Promise<WrittenReport> {
  options.progress?.('Writing the report');
  checkReportFolder(folder);
  return writeReportFiles(build, folder, options, () => sectionsOf(build, options));
}

async function sectionsOf(build: Build, options: ReportOptions): Promise<[string, Section][]> {
  const sections: [string, Section][] = [];
  for (const [name, make] of Object.entries(SECTION_MAKERS)) {
    const given = options.sections?.[name as SectionName];
    const section = given === undefined ? await make(build, options) : given;
    if (section) sections.push([name, section]);
  }
  return sections;
}
