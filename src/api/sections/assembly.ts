import type { SectionMaker } from './section-maker.ts';

export const assemblySection: SectionMaker = async (build, options) =>
  build.code ? (await import('./assembly-data.ts')).assemblyData(build, options) : null;
