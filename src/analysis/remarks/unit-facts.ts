import type { RemarkFile } from '../../model/build.ts';
import type { Unit } from '../../model/manifest.ts';
import { groupBy } from '../../model/multimap.ts';
import { gccLoopEvents } from './gcc-loop-events.ts';
import { llvmLoopEvents } from './llvm-loop-events.ts';
import type { LoopEvent } from './loop-event.ts';
import type { RemarkReader } from './remark-reader.ts';

/** What one compile reported, in terms that are the same for LLVM and GCC. */
export interface UnitFacts {
  /** Null for the remark files that belong to no capture, and for the linker's. */
  unit: Unit | null;
  loops: LoopEvent[];
}

export function unitFacts(reader: RemarkReader, files: readonly RemarkFile[]): UnitFacts[] {
  const loopsIn = ({ loopOrder }: RemarkFile): LoopEvent[] =>
    loopOrder.length > 0 && reader.events.isFromGcc(loopOrder[0])
      ? gccLoopEvents(reader, loopOrder)
      : llvmLoopEvents(reader, loopOrder);
  return Array.from(
    groupBy(files, ({ unit }) => unit),
    ([unit, own]) => ({ unit, loops: own.flatMap(loopsIn) }),
  );
}
