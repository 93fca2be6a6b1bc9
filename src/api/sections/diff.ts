import type { SectionMaker } from './section-maker.ts';

/** Only a capture has a build before it, so a report of loose remarks does not load the code that compares. */
export const diffSection: SectionMaker = async (build, options) =>
  build.captures.length === 0 ? null : (await import('./comparison.ts')).previousBuildSection(build, options);
