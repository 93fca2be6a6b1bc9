import type { LocationId, Row, StringId } from '../../model/ids.ts';
import { LINK_TIME } from '../../model/remark-table.ts';
import type { RemarkReader } from './remark-reader.ts';

/** What a compiler says that it did with one copy of a loop. */
export interface LoopEvent {
  readonly fate: 'vectorized' | 'scalar' | 'unrolled' | 'replaced';
  /** The function that was being compiled. Empty in rustc's text remarks. */
  readonly function: StringId;
  /** Where the compiler says that the loop starts, which may be in a library. */
  readonly start: LocationId;
  /** The nearest position in the user's code on the inline chain of `start`, if that is known. */
  readonly userStart: LocationId;
  /** The remarks that say why it stayed scalar. */
  readonly reasons: Row[];
  /** The remarks that tell its fate, the deciding one first. */
  readonly outcomes: Row[];
  readonly isFromGcc: boolean;
  readonly isLinkTime: boolean;
  /** For a loop that stayed scalar: the remark of a later pass that unrolled it fully. */
  unrolledBy: Row | null;
}

export function loopEvent(reader: RemarkReader, row: Row, fate: LoopEvent['fate'], reasons: Row[] = []): LoopEvent {
  return {
    fate,
    function: reader.remarks.function(row),
    start: reader.locationOf(row),
    userStart: reader.userLocationOf(row),
    reasons,
    outcomes: [row],
    isFromGcc: reader.events.isFromGcc(row),
    isLinkTime: (reader.remarks.stages(row) & LINK_TIME) !== 0,
    unrolledBy: null,
  };
}

/** Whether the loop still existed when the vectorizer ran. */
export const reachedVectorizer = ({ fate }: { fate: string }): boolean => fate === 'vectorized' || fate === 'scalar';
