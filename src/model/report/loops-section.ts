import type { Contained } from '../contents.ts';
import type { Region, StoredThroughput } from '../throughput.ts';

export interface ReportedRegion extends Region {
  /** Of the samples, from 0 to 1; null without a profile of this very code. */
  share: number | null;
  /** What this machine loop contains. Other copies of its source loop can differ. */
  contains: Contained[];
}

/** The data of the report's Loops view. */
export interface LoopsSection extends Omit<StoredThroughput, 'regions'> {
  regions: ReportedRegion[];
}
