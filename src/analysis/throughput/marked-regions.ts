import type { Build } from '../../model/build.ts';
import { holds, type MachineFunction, type Marker, NO_FRAME } from '../../model/machine-code.ts';
import { append } from '../../model/multimap.ts';
import { loopWork } from '../machine/loop-work.ts';
import { ownershipOf } from '../ownership.ts';
import { userSite } from '../remarks/attribution.ts';
import type { Subject } from './subject.ts';

const EMPTY = 'The region is empty: the compiler moved or removed its code. Tie its inputs and results to the markers.';
const NO_END = 'Unbalanced: no end marker follows in this function, so the region runs to the function’s end.';
const NO_BEGIN = 'Unbalanced: an end marker has no begin marker before it. The compiler may have copied or moved it.';
const IN_LOOP =
  'Markers inside a loop may have stopped its vectorization. Without them, the loop is measured as it is built.';
const AROUND_LOOP =
  'The region holds a loop, whose instructions count once. The loop’s own figure gives its cost per iteration.';

interface Pair {
  begin: Marker | null;
  end: Marker | null;
}

/** The regions between `LLVM-MCA-BEGIN` and `LLVM-MCA-END`. Copies of one name are numbered. */
export function markedRegions(build: Build): Subject[] {
  const { isUserLocation } = ownershipOf(build);
  const files = [build.markedCode, build.code].flatMap((code) => code?.files.map((file) => ({ code, ...file })) ?? []);
  // A unit with a second compile has all its markers there.
  const isSuperseded = ({ unit, code }: (typeof files)[number]): boolean =>
    code === build.code && Boolean(unit?.markedAssembly);
  const subjects = files
    .filter((file) => !isSuperseded(file))
    .flatMap(({ code, markers, functions }) =>
      pairUp(markers).flatMap((pair): Subject[] => {
        const marker = (pair.begin ?? pair.end) as Marker;
        const machine = marker.function ?? functions.at(-1);
        if (!machine) return [];
        const start = marker.instruction;
        const end = pair.end?.instruction ?? machine.end;
        const site = userSite(code, marker.frame, isUserLocation);
        const subject: Subject = {
          name: marker.name || 'unnamed',
          role: 'marked',
          function: machine,
          frames: code.frames,
          ranges: end > start ? [{ start, end }] : [],
          location: code.frames.location(site === NO_FRAME ? marker.frame : site),
          finding: null,
          elements: null,
          exits: [],
          warnings: warningsOf(pair, machine, start, end),
        };
        return [subject];
      }),
    );
  const byName = new Map<string, Subject[]>();
  for (const subject of subjects) append(byName, subject.name, subject);
  for (const copies of byName.values()) {
    if (copies.length > 1) for (const [i, copy] of copies.entries()) copy.name += ` #${i + 1}`;
  }
  return subjects;
}

/** An end marker closes the latest open region of its name, or of any name if it has none. */
function pairUp(markers: readonly Marker[]): Pair[] {
  const pairs: Pair[] = [];
  let open: Pair[] = [];
  for (const marker of markers) {
    if (open[0]?.begin?.function !== marker.function) open = [];
    const at = marker.isBegin
      ? -1
      : open.findLastIndex(({ begin }) => marker.name === '' || begin?.name === marker.name);
    if (at >= 0) open.splice(at, 1)[0].end = marker;
    else pairs.push(marker.isBegin ? { begin: marker, end: null } : { begin: null, end: marker });
    if (marker.isBegin) open.push(pairs[pairs.length - 1]);
  }
  return pairs;
}

function warningsOf(pair: Pair, { loops }: MachineFunction, start: number, end: number): string[] {
  if (!pair.begin) return [NO_BEGIN];
  const surrounds = (at: number): boolean =>
    loops.some(
      (loop) => loop.isInner && holds(loop.blocks, at - 1) && holds(loop.blocks, at) && !loopWork(loop).inLanes,
    );
  const holdsLoop = loops.some(({ blocks }) => blocks.every((block) => block.start >= start && block.end <= end));
  return [
    !pair.end && NO_END,
    end <= start && EMPTY,
    (surrounds(start) || surrounds(end)) && IN_LOOP,
    holdsLoop && AROUND_LOOP,
  ].filter((warning) => warning !== false);
}
