import type { RemarkSet } from '../../model/build.ts';
import { writeLlvmFile } from '../llvm-files.ts';

/** Writes a diff of remarks as opt-diff does: each distinct one once, with `Added: true` or `Added: false`. */
export function writeRemarkDiff({ remarks }: RemarkSet, path: string, onLoss: () => void): Promise<void> {
  const lose = (loss: string): void => (loss === 'inlining' ? undefined : onLoss());
  return writeLlvmFile(path, 'yaml', remarks.pools, lose, async (writer) => {
    for (const row of remarks.rows()) {
      writer.add(
        remarks.type(row),
        remarks.function(row),
        remarks.location(row),
        remarks.arguments(row),
        remarks.hotness(row),
        remarks.inlining(row),
      );
    }
    writer.flush();
  });
}
