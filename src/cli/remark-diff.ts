import { readFileSync } from 'node:fs';
import { formatCount, plural } from '../analysis/words.ts';
import { compareRemarks, previousRemarks } from '../api/comparing.ts';
import type { Build } from '../model/build.ts';
import { UserError } from '../model/user-error.ts';
import { writeRemarkDiff } from '../output/diff/remark-yaml.ts';
import { STDOUT } from '../output/output-file.ts';
import { type RemarkListFormat, remarkList } from '../output/remark-list.ts';
import { realFile } from '../system/paths.ts';
import { print, printNote, printWarning } from './console.ts';
import { type DiffFlags, noPreviousBuild, writeDiffReport, writesYaml } from './diffing.ts';
import { selectionOf } from './options.ts';
import { noteLeftOut } from './reading.ts';

/** Only an earlier diff is replaced, and not if it is being read. */
function checkYamlOutput(path: string, inputs: Build['files']): void {
  const real = realFile(path);
  if (!real) return;
  if (inputs.some((input) => realFile(input.path) === real)) {
    throw new UserError(`${path} is one of the inputs, and is never overwritten. Give -o another name.`);
  }
  const bytes = readFileSync(real);
  if (bytes.length > 0 && !bytes.includes('\nAdded:')) {
    throw new UserError(`${path} is not a diff of remarks, so it is not overwritten. Give -o another name.`);
  }
}

/** `optlens diff --remarks`. With no `old`, compares a capture with its previous build. */
export async function printRemarkDiff(old: Build | null, now: Build, flags: DiffFlags): Promise<void> {
  const before = old ?? previousRemarks(now);
  if (!before) throw noPreviousBuild(now);
  const diff = compareRemarks(before, now, { ...selectionOf(flags), external: flags.external });
  const { remarks } = diff;
  const rows = remarks.rows();
  if (writesYaml(flags)) {
    const { output = STDOUT } = flags;
    checkYamlOutput(output, [...(old?.files ?? []), ...now.files]);
    let losses = 0;
    await writeRemarkDiff(diff, output, () => losses++);
    if (losses > 0) printWarning(`YAML cannot hold ${plural(losses, 'text')} exactly. --format jsonl can.`);
  } else {
    await print(remarkList(diff, rows.subarray(0, flags.top), flags.format as RemarkListFormat));
    await writeDiffReport(diff, null, flags);
  }
  const added = rows.filter((row) => remarks.pools.changeOf(remarks.type(row)) === 'added').length;
  printNote(`${plural(added, 'remark')} added, ${formatCount(rows.length - added)} removed.`);
  noteLeftOut(diff.leftOut);
}
