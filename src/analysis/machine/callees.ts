import type { StringId } from '../../model/ids.ts';
import type { CodeImage, MachineCode, MachineFunction } from '../../model/machine-code.ts';
import { memo, memoPerObject } from '../../model/memo.ts';
import { type RuntimeJob, runtimeJobOf } from '../../model/runtime-symbols.ts';

const jobsOf = memoPerObject((image: CodeImage) => memo((symbol: StringId) => runtimeJobOf(image.nameOf(symbol))));

export const jobOf = (image: CodeImage, symbol: StringId): RuntimeJob | null => jobsOf(image)(symbol);

/** The code that a call from an image runs: the image's own, else the only one of that name in the build. */
export function definitionOf(code: MachineCode, image: CodeImage, symbol: StringId): MachineFunction | null {
  const named = code.functionsNamed(symbol);
  const isCopied = /^_[ZR]/.test(image.nameOf(symbol));
  return named.find(({ file }) => file === image) ?? (named.length === 1 || isCopied ? named[0] : null) ?? null;
}
