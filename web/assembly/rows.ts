import type { ListedLoop } from '../../src/model/listing.ts';
import type { FunctionCode } from '../../src/model/report/assembly-section.ts';

/** A row of a listing: an instruction, or the heading of the loop that starts with it. */
export interface ListingRow {
  instruction: number;
  heading: ListedLoop | null;
  /** Those that it is in, outermost first. */
  loops: ListedLoop[];
  /** Its address in hexadecimal or, in code from an assembly file, its label if it has one. */
  label: string;
  file: string | null;
  line: number | null;
}

export interface Rows {
  rows: ListingRow[];
  /** By instruction. */
  rowOf: number[];
}

export function rowsOf({ addresses, lines, files, fileNames, inLoop, loops, labels }: FunctionCode): Rows {
  const nests: ListedLoop[][] = [];
  for (const loop of loops) nests.push([...(nests[loop.parent ?? -1] ?? []), loop]);
  const rows: ListingRow[] = [];
  const rowOf: number[] = [];
  let address = 0;
  inLoop.forEach((loop, instruction) => {
    const nest = nests[loop] ?? [];
    nest.forEach((heading, depth) => {
      const { first, file, line } = heading;
      if (first === instruction)
        rows.push({ instruction, heading, loops: nest.slice(0, depth + 1), label: '', file, line });
    });
    address += addresses?.[instruction] ?? 0;
    rowOf.push(rows.length);
    const line = lines[instruction] || null;
    const label = addresses ? address.toString(16) : (labels[instruction] ?? '');
    rows.push({
      instruction,
      heading: null,
      loops: nest,
      label,
      file: line ? fileNames[files[instruction]] : null,
      line,
    });
  });
  return { rows, rowOf };
}
