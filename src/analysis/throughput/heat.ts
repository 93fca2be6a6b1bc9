import type { Build } from '../../model/build.ts';
import { instructionsOf } from '../../model/machine-code.ts';
import { instructionShares } from '../samples/places.ts';
import type { Subject } from './subject.ts';

/** The part of the profiled time that is spent in these instructions; null unless the profile is of this very code. */
export function shareOfSubject({ profile }: Build, { function: { file }, ranges }: Subject): number | null {
  if (!profile?.images.includes(file)) return null;
  const shares = instructionShares(profile)(file);
  return instructionsOf(ranges).reduce((sum, instruction) => sum + (shares.get(instruction) ?? 0), 0);
}

/** An older profile knows only each source loop's share. Loops that never ran keep their order. */
export function hottestFirst(build: Build, loops: Subject[][]): Subject[][] {
  if (!build.profile) return loops;
  const shareOf = (subjects: Subject[]): number =>
    build.profile?.carried
      ? (subjects[0].finding?.share ?? 0)
      : subjects.reduce((sum, subject) => sum + (shareOfSubject(build, subject) ?? 0), 0);
  const shares = new Map(loops.map((subjects) => [subjects, shareOf(subjects)]));
  return loops.toSorted((a, b) => (shares.get(b) ?? 0) - (shares.get(a) ?? 0));
}
