import { cycleMeasures, functionMeasures, genericMeasures, type Measured } from '../analysis/diff/measures.ts';
import type { Side } from '../analysis/diff/side.ts';
import { findingRecords } from '../analysis/findings/findings.ts';
import { storedThroughput } from '../load/stored-throughput.ts';
import type { Build } from '../model/build.ts';
import { memo, memoPerObject } from '../model/memo.ts';
import { generics } from './generics.ts';

function measure(build: Build): Measured[] {
  const { captures } = build;
  if (captures.length === 0) return functionMeasures(build);
  const compilers = captures.flatMap(({ manifest }) => manifest.units.map(({ compiler }) => compiler));
  const rustc = new Set(compilers.filter(({ family }) => family === 'rustc').map(({ version }) => version));
  return [
    ...functionMeasures(build),
    ...genericMeasures(generics(build).items, [...rustc].join(', ')),
    ...cycleMeasures(captures.flatMap(({ folder }) => storedThroughput(folder)?.regions ?? [])),
  ];
}

const measuredIn = memoPerObject(measure);

const textReader = memoPerObject((build: Build) => {
  const byName = new Map([...build.sources.values()].map((source) => [source.name, source]));
  return memo((file: string) => {
    const source = byName.get(file);
    const bytes = source && build.readSource(source);
    return bytes ? new TextDecoder().decode(bytes) : null;
  });
});

export const sideOf = (build: Build, external = false): Side => ({
  set: build,
  records: findingRecords(build, external),
  hasExternal: external,
  isCapture: build.captures.length > 0 && build.files.every(({ unit }) => unit !== null),
  textOf: textReader(build),
  get measured() {
    return measuredIn(build);
  },
});
