import type { SectionMaker } from '../reporting.ts';

export const assemblySection: SectionMaker = async (build, options) =>
  build.code ? (await import('./assembly-data.ts')).assemblyData(build, options) : null;
