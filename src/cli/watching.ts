import { dirname, relative } from 'node:path';
import { watch } from 'chokidar';
import { Analyzer } from '../api/analyzer.ts';
import type { Capture } from '../model/manifest.ts';
import { UserError } from '../model/user-error.ts';
import { printable, style } from '../output/terminal/style.ts';
import { pathWithin } from '../system/paths.ts';
import { ToolError } from '../system/process.ts';
import type { SummaryFlags } from './build-analysis.ts';
import { summaryOf } from './build-summary.ts';
import { print, printError, printNote } from './console.ts';
import { withTools } from './stopping.ts';

/** An editor writes a file in several steps, and a checkout writes many files. */
const SETTLE_MS = 80;

/** The folders of the sources and build files, where a new file can appear too. */
function foldersOf({ folder, manifest }: Capture): string[] {
  const paths = [...manifest.sources, ...manifest.buildFiles.filter(({ sha256 }) => sha256 !== '')].map(
    ({ path }) => path,
  );
  return [...new Set(paths.map((path) => dirname(path)))].filter((path) => pathWithin(folder, path) === null);
}

/** Builds again on each save, and prints what that changed, until it is interrupted. */
export function watchProject(capture: Capture, flags: SummaryFlags): Promise<never> {
  const analyzer = new Analyzer(capture, flags);
  const saved = new Set<string>();
  let [running, queue] = [new AbortController(), Promise.resolve()];

  async function rebuild(signal: AbortSignal): Promise<void> {
    const [files, started] = [[...saved], performance.now()];
    const names = printable(files.map((file) => relative(process.cwd(), file)).join(', '));
    try {
      signal.throwIfAborted();
      const isNew = await analyzer.update(files, signal);
      const { change = '' } = isNew ? await summaryOf(analyzer, flags, performance.now() - started) : {};
      await print(`${style.bold(`${names}:`)} ${change.trim() || 'the code is as it was.'}\n`);
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof UserError)) throw error;
      if (error instanceof ToolError && error.output) printNote(error.output.trimEnd());
      printError(error.message);
    }
    for (const file of files) if (!signal.aborted) saved.delete(file);
  }

  return withTools(
    (stop) =>
      new Promise((_, fail) => {
        let timer: NodeJS.Timeout | undefined;
        const watcher = watch(foldersOf(capture), { depth: 0, ignoreInitial: true });
        watcher.on('ready', () => printNote('Watching for saves. Press Ctrl-C to stop.')).on('error', fail);
        watcher.on('all', (_event, path) => {
          if (!analyzer.mayUse(path)) return;
          saved.add(path);
          running.abort();
          clearTimeout(timer);
          timer = setTimeout(() => {
            running = new AbortController();
            const signal = AbortSignal.any([running.signal, stop]);
            queue = queue.then(() => rebuild(signal)).then(() => void watcher.add(foldersOf(analyzer.capture)), fail);
          }, SETTLE_MS);
        });
        stop.addEventListener('abort', () => void queue.then(() => fail(stop.reason)));
      }),
  );
}
