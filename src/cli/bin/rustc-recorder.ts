// Started by the rustc wrapper for each crate that goes into a capture.
import { ToolError } from '../../system/process.ts';
import { recordCrate } from '../../toolchain/rust/recorder.ts';

if (process.env.OPTLENS_CERTIFICATES) process.env.NODE_EXTRA_CA_CERTS = process.env.OPTLENS_CERTIFICATES;

recordCrate(process.argv.slice(2), JSON.parse(process.env.OPTLENS_RECORDING ?? ''), (text) =>
  process.stderr.write(text),
).catch((error: Error) => {
  // rustc's own errors have gone straight to cargo.
  process.stderr.write(error instanceof ToolError ? error.output : `error: ${error.message}\n`);
  process.exitCode = 1;
});
