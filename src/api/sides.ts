import { functionMeasures, genericMeasures, type Measured } from '../analysis/diff/measures.ts';
import { pairFiles } from '../analysis/diff/pairing.ts';
import type { Side } from '../analysis/diff/side.ts';
import { findingRecords } from '../analysis/findings/findings.ts';
import { sourceText } from '../analysis/source-text.ts';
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

const sidesOf = memoPerObject((build: Build) =>
  memo(
    (external: boolean): Side => ({
      set: build,
      records: findingRecords(build, external),
      hasExternal: external,
      isCapture: isCapture(build),
      textOf: sourceText(build),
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

/**
 * Findings draw on the source text, and only a capture keeps the text that was compiled. Where both builds of a file
 * lead to one text, it may have been edited in between, and where one has none, the other would be judged on more
 * evidence. Either would show changes that are none, so both are judged without that file's text.
 */
function onEqualTerms(old: Build, now: Build): Build[] {
  if (isCapture(old) && isCapture(now)) return [old, now];
  const ownFiles = ({ sources }: Build): string[] =>
    [...sources.values()].filter(({ owner }) => owner === 'user').map(({ name }) => name);
  const doubtful = [...pairFiles(ownFiles(old), ownFiles(now))].filter(([before, after]) => {
    const texts = [sourceText(old)(before), sourceText(now)(after)];
    return texts[0] === texts[1] || texts.includes(null);
  });
  const without = (build: Build, names: Set<string>): Build =>
    names.size === 0
      ? build
      : { ...build, readSource: (source) => (names.has(source.name) ? null : build.readSource(source)) };
  return [
    without(old, new Set(doubtful.map(([name]) => name))),
    without(now, new Set(doubtful.map(([, name]) => name))),
  ];
}

export function sidesOfPair(old: Build, now: Build, external = false): Side[] {
  const judged = onEqualTerms(old, now);
  return [old, now].map((build, i) => ({ ...sideOf(judged[i], external), textOf: sourceText(build) }));
}
