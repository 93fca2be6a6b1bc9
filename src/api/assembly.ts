import { positionOf } from '../analysis/describe.ts';
import { excerptsOfLine, functionsMatching } from '../analysis/listing/excerpts.ts';
import type { Excerpt } from '../analysis/listing/listing.ts';
import type { Build } from '../model/build.ts';

export { type Excerpt, type ListingOptions, listingOf as assembly } from '../analysis/listing/listing.ts';
export type { ListedInstruction, ListedLoop, Listing } from '../model/listing.ts';

/** A function of the source that fits a name, or one instance of it. */
export interface AssemblyMatch {
  name: string;
  file: string | null;
  line: number | null;
  /** Its own code first, then its inlined copies. */
  excerpts: Excerpt[];
}

/** The functions that a name fits best: a symbol, a whole name, the end of a path, or failing those any part of a name. */
export function findFunctions(build: Build, name: string): AssemblyMatch[] {
  return (build.code ? functionsMatching(build, build.code, name) : []).map(({ name, location, excerpts }) => {
    const position = positionOf(build, location);
    return { name, file: position?.file ?? null, line: position?.line || null, excerpts };
  });
}

/** The loops at a line in each function that holds it, or else the function around it. `file` is named as in findings. */
export const findLine = (build: Build, file: string, line: number): Excerpt[] =>
  build.code ? excerptsOfLine(build, build.code, file, line) : [];
