import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createDemangler } from '../analysis/demangle.ts';
import type { Demangle } from '../model/build.ts';

const demanglerCode = (): Uint8Array<ArrayBuffer> =>
  readFileSync(createRequire(import.meta.url).resolve('gecko-profiler-demangle/index_bg.wasm'));

export const demangle: Demangle = createDemangler(demanglerCode);
