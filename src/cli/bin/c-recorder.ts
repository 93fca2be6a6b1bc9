// Started by a build system in place of each C or C++ compile and link.
import { readFileSync } from 'node:fs';
import { recordCommand } from '../../toolchain/c-family/recorder.ts';

const [settingsFile, ...line] = process.argv.slice(2);
const stopper = new AbortController();
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(name, () => stopper.abort());

recordCommand(line, JSON.parse(readFileSync(settingsFile, 'utf8')), {
  signal: stopper.signal,
  print: (text) => process.stdout.write(text),
}).then(
  (status) => {
    process.exitCode = status;
  },
  (error: Error) => {
    if (!stopper.signal.aborted) process.stderr.write(`error: ${error.message}\n`);
    process.exitCode = 1;
  },
);
