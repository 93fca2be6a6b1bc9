import { functionMeasures, genericMeasures } from '../analysis/diff/measures.ts';
import { pairFiles } from '../analysis/diff/pairing.ts';
import type { Measured, Side } from '../analysis/diff/side.ts';
import { originsOf, trackedContents } from '../analysis/diff/tracked-contents.ts';
import { findingRecords } from '../analysis/findings/records.ts';
import { sourceText } from '../analysis/source-text.ts';
import { withUsualCallee } from '../analysis/topics/calls.ts';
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

const isCapture = ({ captures, files }: Build): boolean =>
  captures.length > 0 && files.every(({ unit }) => unit !== null);

function optimizerOf({ captures, files }: Build): Side['optimizer'] {
  const units = captures.flatMap(({ manifest }) => manifest.units);
  const isGcc =
    units.length > 0
      ? units.every(({ compiler }) => compiler.family === 'gcc')
      : files.length > 0 && files.every(({ path }) => /\.json(\.gz)?$/.test(path));
  return isGcc ? 'gcc' : 'llvm';
}

function argsOf({ captures }: Build): string | null {
  const request = captures.length === 1 ? captures[0].manifest.request : null;
  return request && (request.cargoCommand?.slice(1) ?? request.args).join(' ').replaceAll('=', ' ');
}

function codeTest({ sources, editedSources }: Build): Side['hasCode'] {
  const known = [...sources.values()].filter(({ text, language }) => text === 'available' && language !== 'other');
  const names = new Set(known.map(({ name }) => name));
  for (const name of editedSources) names.delete(name);
  return (file) => names.has(file);
}

const sidesOf = memoPerObject((build: Build) =>
  memo(
    (external: boolean): Side => ({
      set: build,
      records: findingRecords(build, external).map(withUsualCallee),
      contents: findingRecords(build, external).map((record) => (record.isUser ? trackedContents(record) : null)),
      origins: findingRecords(build, external).map((record) =>
        record.isUser && record.topic === 'loop' && build.code ? originsOf(record, build.code.frames) : null,
      ),
      hasExternal: external,
      hasCode: codeTest(build),
      optimizer: optimizerOf(build),
      compilers: compilersOf(build.captures),
      args: argsOf(build),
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

/**
 * Findings draw on the source text, and only a capture keeps the text that was compiled. Where both builds of a file
 * lead to one text, it may have been edited in between, and where one has none, the other would be judged on more
 * evidence. Either would show changes that are none, so both are judged without that file's text.
 */
export function sidesOfPair(old: Build, now: Build, external = false): Side[] {
  if (isCapture(old) && isCapture(now)) return [sideOf(old, external), sideOf(now, external)];
  const ownFiles = ({ sources }: Build): string[] =>
    [...sources.values()].filter(({ owner }) => owner === 'user').map(({ name }) => name);
  const [hasOld, hasNew] = [codeTest(old), codeTest(now)];
  const doubtful = [...pairFiles(ownFiles(old), ownFiles(now))].filter(
    ([before, after]) => !hasOld(before) || !hasNew(after) || sourceText(old)(before) === sourceText(now)(after),
  );
  return [old, now].map((build, i) => {
    const names = new Set(doubtful.map((pair) => pair[i]));
    if (names.size === 0) return sideOf(build, external);
    const judged: Build = {
      ...build,
      editedSources: [...build.editedSources, ...names],
      readSource: (source) => (names.has(source.name) ? null : build.readSource(source)),
      sourceIndex: (source) => (names.has(source.name) ? null : build.sourceIndex(source)),
    };
    return { ...sideOf(judged, external), set: build };
  });
}
