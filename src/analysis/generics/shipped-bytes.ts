import { bytesOf } from '../../model/binary-image.ts';
import type { Build } from '../../model/build.ts';
import { functionName, homeOf } from '../machine-functions.ts';
import { withoutClone } from '../symbols/readable-name.ts';
import { isLegacyRust } from '../symbols/symbol-path.ts';
import type { CompiledFunctions } from './compiled-functions.ts';

/** Gives the size of each function in the binaries to its instance. Returns the bytes of text that are in none. */
export function addShippedBytes(functions: CompiledFunctions, build: Build): number {
  const { code } = build;
  const { pools } = build.remarks;
  const images = code?.files.filter(({ binary }) => binary) ?? [];
  if (!code || images.length === 0) return 0;
  for (const instance of functions.instances) instance.bytes = 0;
  let padding = 0;
  for (const image of images) {
    padding += image.binary?.textBytes ?? 0;
    for (const machine of image.functions) {
      const [symbol, location] = [pools.text(machine.symbol), homeOf(code.frames, machine)];
      // What only a binary has, such as the standard library, was not compiled here, and so counts as no copy.
      const instance =
        functions.find(machine.symbol, location) ??
        functions.find(pools.strings.intern(withoutClone(symbol)), location) ??
        functions.at(machine.symbol, location);
      const bytes = bytesOf(image, machine) ?? 0;
      instance.bytes = (instance.bytes ?? 0) + bytes;
      padding -= bytes;
      if (isLegacyRust(symbol)) instance.name = functionName(build, machine);
    }
  }
  return padding;
}
