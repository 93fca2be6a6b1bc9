import type { GenericInstance, GenericItem } from '../generics.ts';

export interface ReportedItem extends GenericItem {
  /** How many instances are known. The report holds the costliest. */
  instanceCount: number;
}

/** The data of the report's Generics view. */
export interface GenericsSection {
  items: ReportedItem[];
  remainder: GenericInstance[];
}
