import type { Build } from '../../model/build.ts';
import type { LocationId } from '../../model/ids.ts';
import { instructionsOf } from '../../model/machine-code.ts';
import { memo } from '../../model/memo.ts';
import { sourceAt } from '../describe.ts';
import { selectFindings } from '../findings/select.ts';
import { type LeftOut, NOT_SELECTED, OUTSIDE_USER_CODE } from '../select.ts';
import { matchersOf, type Selection } from '../selection.ts';
import { hottestFirst } from './heat.ts';
import { loopSubjects } from './loop-subjects.ts';
import { markedRegions } from './marked-regions.ts';
import type { Subject } from './subject.ts';

/** Tests of a remark's kind, pass, name or hotness apply to a loop's finding. */
export interface RegionSelection extends Selection {
  /** Only what starts on this line, or has instructions from it. `file` is a name within the project, or the end of one. */
  at?: { file?: string; line: number };
  /** Also loops in toolchain and dependency code. */
  external?: boolean;
}

export interface SelectedSubjects {
  marked: Subject[];
  /** By copy of a source loop, most promising first. */
  loops: Subject[][];
  leftOut: LeftOut[];
}

export function selectSubjects(build: Build, selection: RegionSelection = {}): SelectedSubjects {
  const { pools } = build.remarks;
  const { at } = selection;
  const matchers = matchersOf({ function: selection.function, file: selection.file }, build.demangle);
  const nameAt = (location: LocationId): string => sourceAt(build, location)?.name ?? '';
  const ending = at?.file && `/${at.file.replaceAll('\\', '/').replace(/^\.\//, '')}`;
  const isHere = memo(
    (location: LocationId) =>
      pools.lineAt(location) === at?.line &&
      (!ending || [`/${nameAt(location)}`, pools.text(pools.pathAt(location))].some((name) => name.endsWith(ending))),
  );
  const touches = ({ frames, function: { file }, ranges, location }: Subject): boolean =>
    isHere(location) ||
    instructionsOf(ranges).some((i) => frames.chain(file.frames[i]).some((frame) => isHere(frames.location(frame))));
  const keepsFinding = findingTest(build, selection);
  const keeps = (subject: Subject): boolean =>
    keepsFinding(subject) &&
    (!matchers.function ||
      [subject.function.symbol, subject.finding?.symbol].some(
        (symbol) => symbol && matchers.function?.(pools.text(symbol)),
      )) &&
    (!matchers.file || matchers.file(nameAt(subject.location))) &&
    (!at || touches(subject));

  const allMarked = markedRegions(build);
  const { copies: all, outside } = build.code
    ? loopSubjects(build, build.code, selection.external ?? false)
    : { copies: [], outside: 0 };
  const loops = all.filter((subjects) => subjects.some(keeps));
  const keptMarked = allMarked.filter(keeps);
  const count = (groups: Subject[][]): number => groups.flat().length;
  const leftOut = [
    { count: outside, reason: OUTSIDE_USER_CODE },
    { count: count(all) - count(loops) + allMarked.length - keptMarked.length, reason: NOT_SELECTED },
  ];
  return { marked: keptMarked, loops: hottestFirst(build, loops), leftOut };
}

function findingTest(build: Build, selection: Selection): (subject: Subject) => boolean {
  const { kinds, pass, name, excludeName, omit, minHotness } = selection;
  const ofRemarks = { kinds, pass, name, excludeName, omit, minHotness, external: true };
  const needsFinding = Boolean(kinds || pass || name || minHotness);
  if (!needsFinding && !excludeName && !omit) return () => true;
  return ({ finding }) => (finding ? selectFindings(build, [finding], ofRemarks).records.length > 0 : !needsFinding);
}
