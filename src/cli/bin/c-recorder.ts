// Started by a build system in place of each C or C++ compile and link.
import { readFileSync, writeFileSync } from 'node:fs';
import { STOP_SIGNALS } from '../../system/stop-signals.ts';
import { recordCommand } from '../../toolchain/c-family/recorder.ts';

const [settingsFile, ...line] = process.argv.slice(2);
const stopper = new AbortController();
for (const name of STOP_SIGNALS) process.once(name, () => stopper.abort());

recordCommand(line, JSON.parse(readFileSync(settingsFile, 'utf8')), {
  signal: stopper.signal,
  // `process.stdout` would make the build's pipe non-blocking, on which the writes of other jobs can fail.
  print: (text, descriptor) => writeFileSync(descriptor, text),
}).then(
  (status) => {
    process.exitCode = status;
  },
  (error: Error) => {
    if (!stopper.signal.aborted) writeFileSync(2, `error: ${error.message}\n`);
    process.exitCode = 1;
  },
);
