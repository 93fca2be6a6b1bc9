import type { Build } from '../../model/build.ts';
import { type LocationId, NO_HOTNESS, NO_LOCATION } from '../../model/ids.ts';
import { holds, instructionsOf, type MachineCode, type MachineLoop } from '../../model/machine-code.ts';
import type { RegionRole } from '../../model/throughput.ts';
import { findingOfSite } from '../findings/records.ts';
import { elementsOfParts, type LoopRole } from '../machine/loop-roles.ts';
import { type Program, programOf } from '../program/program.ts';
import type { LoopCopy, LoopSite } from '../program/site.ts';
import { EventKind } from '../remarks/events.ts';
import type { FindingRecord } from '../topics/finding-record.ts';
import type { Subject } from './subject.ts';

const ROLES: Record<LoopRole, RegionRole> = {
  'vector-body': 'vector',
  'vector-epilogue': 'vector-remainder',
  remainder: 'remainder',
  scalar: 'scalar',
};

export interface LoopSubjects {
  /** The inner machine loops of each copy of a source loop, most promising first. */
  copies: Subject[][];
  /** How many inner loops lie outside the user's code, and were not asked for. */
  outside: number;
}

export function loopSubjects(build: Build, code: MachineCode, external: boolean): LoopSubjects {
  const program = programOf(build, external);
  const ranked = program.loops
    .filter(({ isUser }) => isUser || external)
    .flatMap((site) =>
      site.copies.filter(({ loops }) => loops.some(({ loop }) => loop.isInner)).map((copy) => ({ site, copy })),
    )
    .map(({ site, copy }) => {
      const finding = findingOfSite(build, external, site);
      const hotness = build.remarks.pools.roughHotness(finding?.hotness ?? NO_HOTNESS);
      return {
        subjects: subjectsOf(program, code, site, copy, finding),
        rank: [Number(site.isUser), hotness, promiseOf(program, copy)],
      };
    })
    .sort((a, b) => b.rank.map((value, i) => value - a.rank[i]).find(Boolean) ?? 0)
    .map(({ subjects }) => subjects);
  // One loop that was inlined in many places must not crowd out the others.
  const seen = new Set<LocationId>();
  const firsts = new Set(
    ranked.filter(([{ location }]) => location === NO_LOCATION || (!seen.has(location) && seen.add(location))),
  );
  const all = code.files
    .flatMap(({ functions }) => functions)
    .flatMap(({ loops }) => loops.filter(({ isInner }) => isInner));
  return {
    copies: [...firsts, ...ranked.filter((subjects) => !firsts.has(subjects))],
    outside: all.length - ranked.flat().length,
  };
}

function subjectsOf(
  program: Program,
  code: MachineCode,
  site: LoopSite,
  copy: LoopCopy,
  finding: FindingRecord | null,
): Subject[] {
  const parts = copy.loops.filter(({ loop }) => loop.isInner);
  const isPacked =
    copy.event?.fate !== 'vectorized' && (finding?.vectorizedBy === 'slp' || finding?.vectorizedBy === 'by-hand');
  let elements: (number | null)[] | undefined;
  return parts.map(({ loop, role }, i) => ({
    name: loop.label,
    role: isPacked && role === 'vector-body' ? 'simd' : ROLES[role],
    function: loop.function,
    frames: code.frames,
    ranges: fromHeader(loop),
    location: finding?.location ?? site.location,
    finding,
    get elements() {
      elements ??= elementsOfParts(
        parts.map((part) => part.loop),
        reportedElements(program, copy),
      );
      return elements[i];
    },
    exits: loop.exits,
    warnings: [],
  }));
}

/** The elements in an iteration of a copy's main loop, where LLVM's remarks leave only one answer. */
function reportedElements({ evidence: { args, events } }: Program, { event, fate }: LoopCopy): number | null {
  if (!event || event.isFromGcc || (fate === 'vectorized' && event.fate !== 'vectorized')) return null;
  const [decision, ...others] = event.outcomes;
  const unrolling = others.find((row) => events.kindOf(row) === EventKind.PartlyUnrolled);
  const count =
    (args.text(decision, args.VectorizationFactor) ? args.number(decision, args.VectorizationFactor) : 1) *
    args.number(decision, args.InterleaveCount);
  if (events.kindOf(decision) !== EventKind.Vectorized)
    return (unrolling !== undefined && args.number(unrolling, args.UnrollCount)) || null;
  // A remark does not say whether the vector body or its remainder was unrolled.
  return (unrolling === undefined && count) || null;
}

/** The file can place a loop's last blocks before its header. */
function fromHeader({ blocks, header }: MachineLoop): Subject['ranges'] {
  const after = blocks.map(({ start, end }) => ({ start: Math.max(start, header), end }));
  const before = blocks.map(({ start, end }) => ({ start, end: Math.min(end, header) }));
  return [...after, ...before].filter(({ start, end }) => start < end);
}

/** Without a profile: loops that the model fits, nested deeply, and with real work in them. */
function promiseOf(program: Program, { loops: [{ loop }], fate }: LoopCopy): number {
  const { calls, file } = loop.function;
  const hasCall = calls.some(({ instruction }) => holds(loop.blocks, instruction));
  const hasOnePath = loop.exits.length <= 1 && loop.forks === 0 && !hasCall;
  // A loop that lies wholly within one call into a library, such as a tree's descent, is seldom the user's concern.
  const places = new Set(
    instructionsOf(loop.blocks).map((instruction) => program.userLocationOf(file.frames[instruction])),
  );
  places.delete(NO_LOCATION);
  return (
    (hasCall ? 0 : 100) +
    (places.size > 1 ? 60 : 0) +
    (hasOnePath ? 30 : 0) +
    (fate === 'vectorized' ? 20 : 0) +
    10 * Math.min(loop.depth, 4) +
    Math.min(loop.instructionCount, 45) / 5
  );
}
