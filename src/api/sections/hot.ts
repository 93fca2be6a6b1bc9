import type { SectionMaker } from './section-maker.ts';

export const hotSection: SectionMaker = async (build, options) =>
  build.profile ? (await import('./hot-data.ts')).hotData(build, options) : null;
