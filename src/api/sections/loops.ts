import type { SectionMaker } from '../reporting.ts';

export const loopsSection: SectionMaker = async () => null;
