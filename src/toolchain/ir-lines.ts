import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { formatIrLines, IrLineCounter } from '../formats/mono/ir-lines.ts';
import { writeWhole } from '../system/replace-file.ts';

/** Added to a compile's own flags, these leave the IR as the front end hands it to LLVM. */
export const UNOPTIMIZED_IR_FLAGS = {
  rustc: ['-Cno-prepopulate-passes', '-Cpasses=name-anon-globals'],
  clang: ['-S', '-emit-llvm', '-Xclang', '-disable-llvm-passes'],
} as const;

/** Counts the textual IR in `irFile`, of any size, and writes the file that `Unit.irLines` names. */
export async function writeIrLines(irFile: string, outputFile: string): Promise<void> {
  const counter = new IrLineCounter();
  const lines = createInterface({ input: createReadStream(irFile), crlfDelay: Infinity });
  lines.on('line', (line) => counter.add(line));
  await once(lines, 'close');
  await writeWhole(outputFile, formatIrLines(counter.functions));
}
