import type { SectionMaker } from '../reporting.ts';

export const genericsSection: SectionMaker = async () => null;
