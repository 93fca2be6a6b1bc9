import type { SectionMaker } from '../reporting.ts';

export const diffSection: SectionMaker = async () => null;
