import type { SectionMaker } from './section-maker.ts';

export const loopsSection: SectionMaker = async (build, options) =>
  build.code ? (await import('./loops-data.ts')).loopsData(build, options) : null;
