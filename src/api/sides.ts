import { functionMeasures, genericMeasures, type Measured } from '../analysis/diff/measures.ts';
import type { Side } from '../analysis/diff/side.ts';
import { findingRecords } from '../analysis/findings/findings.ts';
import type { Build } from '../model/build.ts';
import { compilersOf } from '../model/manifest.ts';
import { memo, memoPerObject } from '../model/memo.ts';
import { generics } from './generics.ts';
import { loopCodeOf } from './loop-cycles.ts';

function measure(build: Build): Measured[] {
  if (build.captures.length === 0) return functionMeasures(build);
  return [...functionMeasures(build), ...genericMeasures(generics(build).items)];
}

const measuredIn = memoPerObject(measure);

const loopsIn = memoPerObject((build: Build) => memo((external: boolean) => loopCodeOf(build, external)));

const textReader = memoPerObject((build: Build) => {
  const byName = new Map([...build.sources.values()].map((source) => [source.name, source]));
  return memo((file: string) => {
    const source = byName.get(file);
    const bytes = source && build.readSource(source);
    return bytes ? new TextDecoder().decode(bytes) : null;
  });
});

const sidesOf = memoPerObject((build: Build) =>
  memo(
    (external: boolean): Side => ({
      set: build,
      records: findingRecords(build, external),
      hasExternal: external,
      isCapture: build.captures.length > 0 && build.files.every(({ unit }) => unit !== null),
      textOf: textReader(build),
      compilers: compilersOf(build.captures),
      get measured() {
        return measuredIn(build);
      },
      get loops() {
        return loopsIn(build)(external);
      },
    }),
  ),
);

export const sideOf = (build: Build, external = false): Side => sidesOf(build)(external);
