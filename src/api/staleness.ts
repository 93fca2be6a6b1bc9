import { currentRoot, unitFile } from '../load/capture.ts';
import type { Capture } from '../model/manifest.ts';
import { changeAround } from '../toolchain/capture/surroundings.ts';

/** Why a new build could give other code than a capture holds; null if nothing that the build looked at has changed. */
export function stalenessOf(capture: Capture): string | null {
  const { folder, manifest, changedSources } = capture;
  if (changedSources.length > 0) return `the capture is older than the sources: ${changedSources[0]} has changed`;
  const root = currentRoot(folder, manifest);
  const change =
    root && manifest.surroundings && changeAround(manifest, unitFile(capture, manifest.surroundings), root);
  return change ? `the capture is out of date: ${change}` : null;
}
