import { readFileSync } from 'node:fs';
import { readAssembly } from '../formats/assembly/reader.ts';
import { type CodeImage, MachineCode } from '../model/machine-code.ts';
import type { Capture, Unit } from '../model/manifest.ts';
import { memo } from '../model/memo.ts';
import type { Pools } from '../model/pools.ts';
import type { Damage } from '../model/remark.ts';
import type { Progress } from '../system/progress.ts';
import { isSystemError, systemReason } from '../system/system-error.ts';
import { unitFile } from './capture.ts';
import type { InputFile } from './discover.ts';
import type { SearchPlan } from './locate.ts';
import { fileResolver } from './locating-sink.ts';

export function capturedAssembly(captures: readonly Capture[], nameIn: (unit: Unit) => string | null): InputFile[] {
  return captures.flatMap((capture) =>
    capture.manifest.units.flatMap((unit) => {
      const name = nameIn(unit);
      return name ? [{ path: unitFile(capture, name), size: 0, unit, linkTime: false }] : [];
    }),
  );
}

/** Reads assembly files. One that cannot be read is damage, and costs the others nothing. */
export function loadCode(
  files: readonly InputFile[],
  pools: Pools,
  planOf: (file: InputFile) => SearchPlan,
  progress?: Progress,
  code = new MachineCode(),
): { code: MachineCode; skipped: Damage[] } {
  const skipped: Damage[] = [];
  const resolverFor = memo((plan: SearchPlan) => fileResolver(pools, plan));
  const read = (file: InputFile): CodeImage | string => {
    const target = { pools, frames: code.frames, resolveFile: resolverFor(planOf(file)) };
    try {
      const bytes = readFileSync(file.path);
      return bytes.subarray(0, 4096).includes(0)
        ? 'not assembly text'
        : readAssembly(bytes, file.path, file.unit, target);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ERR_FS_FILE_TOO_LARGE')
        return 'assembly is limited to 2 GB a file';
      if (isSystemError(error)) return systemReason(error);
      throw error;
    }
  };
  files.forEach((file, i) => {
    progress?.('Reading assembly', i, files.length);
    const result = read(file);
    if (typeof result === 'string') skipped.push({ file: file.path, line: null, offset: null, reason: result });
    else code.add(result);
  });
  return { code, skipped };
}
