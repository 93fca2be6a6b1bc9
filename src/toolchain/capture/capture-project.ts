import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { BuildRequest, Capture } from '../../model/manifest.ts';
import { UserError } from '../../model/user-error.ts';
import { type Waiting, withLock } from '../../system/lock.ts';
import type { Project } from '../project.ts';
import { createCaptureFolder, publish, readSources } from './publish.ts';

export const WORK_FOLDER_NAME = 'optlens-work';
const MAX_ATTEMPTS = 3;

/** Compiles `project` into the capture `destination`, and runs `finish` before any other build can replace it. */
export function captureProject<T>(
  project: Project,
  request: BuildRequest,
  destination: string,
  waiting: Waiting,
  finish: (capture: Capture) => Promise<T>,
): Promise<T> {
  createCaptureFolder(destination);
  const folder = realpathSync.native(destination);
  const workFolder = project.workFolder ?? join(folder, WORK_FOLDER_NAME);
  return withLock(folder, waiting, async () => {
    const manifest = await withLock(workFolder, waiting, async () => {
      for (let attempt = 1; ; attempt++) {
        const compiled = await project.compile(workFolder);
        const sources = readSources(compiled);
        waiting.signal?.throwIfAborted();
        if (typeof sources !== 'string') return publish(folder, project.kind, request, compiled, sources);
        if (attempt === MAX_ATTEMPTS)
          throw new UserError(`${sources} keeps changing during the build. Build again once it is at rest.`);
      }
    });
    return finish({ folder, manifest, changedSources: [] });
  });
}
