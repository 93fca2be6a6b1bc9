import { readdirSync, readFileSync, renameSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { UNIT_STEM } from '../capture/unit-cache.ts';

const COUNT_RECORD = '\nName:            InstructionCount\n';

/** Names the crate's own remark files as a unit's. Those of the allocator shim, which rustc adds to programs, are left. */
export function collectRemarks(scratch: string, hasObject: boolean): string[] {
  const written = readdirSync(scratch);
  return ['opt', 'codegen'].flatMap((stage) => {
    const found = written.find((name) => name.endsWith(`-cgu.0.${stage}.opt.yaml`));
    if (!found) return [];
    const name = `${UNIT_STEM}.${stage}.opt.yaml`;
    renameSync(join(scratch, found), join(scratch, name));
    if (hasObject && stage === 'codegen') dropSecondRun(join(scratch, name));
    return name;
  });
}

/**
 * LLVM's back end runs once for the assembly and once for the object file, and reports everything both times.
 * Each run begins with the same record and counts each function's instructions once.
 */
function dropSecondRun(file: string): void {
  const bytes = readFileSync(file);
  const counts: number[] = [];
  for (let at = bytes.indexOf(COUNT_RECORD); at >= 0; at = bytes.indexOf(COUNT_RECORD, at + 1)) counts.push(at);
  if (counts.length === 0 || counts.length % 2 !== 0) return;
  const firstRecord = bytes.subarray(0, bytes.indexOf('\n...\n'));
  const secondRun = bytes.indexOf(firstRecord, counts[counts.length / 2 - 1]);
  if (secondRun > 0) truncateSync(file, secondRun);
}
