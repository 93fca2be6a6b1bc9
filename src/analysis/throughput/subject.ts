import type { LocationId } from '../../model/ids.ts';
import type { FrameTable, InstructionRange, MachineFunction } from '../../model/machine-code.ts';
import type { RegionRole } from '../../model/throughput.ts';
import type { FindingRecord } from '../topics/finding-record.ts';

/** Instructions to simulate, an inner loop or a marked region, with what the build says of them. */
export interface Subject {
  name: string;
  role: RegionRole;
  function: MachineFunction;
  frames: FrameTable;
  /** In the order in which they run. */
  ranges: InstructionRange[];
  location: LocationId;
  finding: FindingRecord | null;
  /** The source iterations in one of its own; null if that cannot be told. */
  readonly elements: number | null;
  /** Its conditional branches that leave it: they add no path. */
  exits: number[];
  warnings: string[];
}
