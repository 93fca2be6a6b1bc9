import { bytesOf } from '../../model/binary-image.ts';
import type { Build } from '../../model/build.ts';
import { EMPTY_STRING, type StringId } from '../../model/ids.ts';
import type { ListedInstruction, ListedLoop, Listing } from '../../model/listing.ts';
import {
  type FrameId,
  type FrameTable,
  type InstructionRange,
  instructionsOf,
  type MachineCode,
  type MachineFunction,
  type MachineLoop,
} from '../../model/machine-code.ts';
import { memo } from '../../model/memo.ts';
import { positionOf } from '../describe.ts';
import { functionName, homeOf } from '../machine-functions.ts';
import { ownershipOf } from '../ownership.ts';
import { instructionShares } from '../samples/places.ts';
import { briefName } from '../symbols/readable-name.ts';
import { describeLoop } from './describe-loop.ts';
import { instructionText } from './instruction-text.ts';

/** A function, or some of its instructions. */
export interface Excerpt {
  code: MachineFunction;
  /** Ascending. By default, the whole function. */
  ranges?: readonly InstructionRange[];
  /** The function whose inlined copy the ranges are. */
  inlined?: StringId;
}

export interface ListingOptions {
  /** Intel syntax for x86-64. */
  intel?: boolean;
  /** Whether loops outside the user's code get findings too, which takes longer. */
  external?: boolean;
}

/** Machine code with its source lines, loops, call targets and samples. `{ code }` is a whole function of `build.code`. */
export function listingOf(
  build: Build,
  { code, ranges = [code], inlined }: Excerpt,
  { intel = false, external = false }: ListingOptions,
): Listing {
  const { pools } = build.remarks;
  const { frames } = build.code as MachineCode;
  const { file: image } = code;
  const { addresses, binary } = image;
  const shares = build.profile?.images.includes(image) ? instructionShares(build.profile)(image) : null;
  const nameOf = (symbol: StringId): string => briefName(build.demangle(pools.text(symbol)));
  const placeOf = memo((frame: FrameId) => sourcePlace(build, frames, frame, nameOf));
  const calls = new Map(code.calls.map((call) => [call.instruction, call]));
  const jumps = jumpsOf(code);
  const labels = labelsOf(code, jumps);
  const innermost = new Array<MachineLoop | undefined>(code.end - code.start);
  for (const loop of code.loops)
    for (const { start, end } of loop.ownBlocks) innermost.fill(loop, start - code.start, end - code.start);

  const numbers = instructionsOf(ranges);
  const listed = new Map<MachineLoop, ListedLoop & { index: number }>();
  // An excerpt that lies inside a loop shows only the loops whose headers it has.
  const placeIn = new Map(numbers.map((at, i) => [at, i]));
  const shown = (loop: MachineLoop | null | undefined): (ListedLoop & { index: number }) | undefined =>
    loop ? (listed.get(loop) ?? shown(loop.parent)) : undefined;
  for (const loop of code.loops.filter(({ header, latches }) => [header, ...latches].some((at) => placeIn.has(at)))) {
    const [label, parent] = [labels.get(loop.header) ?? loop.label, shown(loop.parent)?.index ?? null];
    listed.set(loop, {
      label,
      parent,
      first: -1,
      last: -1,
      ...describeLoop(build, loop, external),
      share: shares && 0,
      index: listed.size,
    });
  }
  const loops = [...listed.values()];

  const instructions = numbers.map((at, i): ListedInstruction => {
    const share = shares && (shares.get(at) ?? 0);
    const own = shown(innermost[at - code.start]);
    for (let loop = own; loop; loop = loops[loop.parent ?? -1]) {
      if (loop.first < 0) loop.first = i;
      loop.last = i;
      if (share) loop.share = (loop.share ?? 0) + share;
    }
    const isApart = i > 0 && addresses && binary && addresses[at] !== addresses[at - 1] + binary.sizes[at - 1];
    const { text, comment } = instructionText(build, image, at, calls.get(at), intel);
    const { file, line, inlined } = placeOf(image.frames[at]);
    const follows = i > 0 && numbers[i - 1] !== at - 1 ? 'gap' : isApart ? 'cold' : null;
    const [address, label] = [addresses?.[at] ?? null, labels.get(at) ?? null];
    const targets = (jumps.get(at) ?? []).flatMap((target) => placeIn.get(target) ?? []);
    const callee = calls.has(at) ? pools.text(calls.get(at)?.target ?? EMPTY_STRING) || null : null;
    return {
      address,
      text,
      file,
      line,
      share,
      label,
      targets,
      callee,
      comment,
      inlined,
      loop: own?.index ?? null,
      follows,
    };
  });

  const position = positionOf(build, homeOf(frames, code));
  return {
    function: functionName(build, code),
    symbol: pools.text(pools.strings.former(code.symbol)),
    binary: binary?.name ?? null,
    file: position?.file ?? null,
    line: position?.line || null,
    inlined: inlined ? nameOf(inlined) : null,
    isWhole: numbers.length === code.end - code.start,
    bytes: binary && ranges.reduce((sum, range) => sum + (bytesOf(image, range) ?? 0), 0),
    share: shares && instructions.reduce((sum, { share }) => sum + (share ?? 0), 0),
    loops: loops.map(({ index: _, ...loop }) => loop),
    instructions,
  };
}

function sourcePlace(
  build: Build,
  frames: FrameTable,
  innermost: FrameId,
  nameOf: (symbol: StringId) => string,
): Pick<ListedInstruction, 'file' | 'line' | 'inlined'> {
  const { pools } = build.remarks;
  const { isUserLocation } = ownershipOf(build);
  const chain = frames.chain(innermost);
  const own = chain.findIndex(
    (frame) => isUserLocation(frames.location(frame)) && pools.lineAt(frames.location(frame)) > 0,
  );
  const depth = own < 0 ? chain.length - 1 : own;
  const position = depth < 0 ? null : positionOf(build, frames.location(chain[depth]));
  return {
    file: position?.line ? position.file : null,
    line: position?.line || null,
    inlined: depth > 0 ? nameOf(frames.function(chain[depth - 1])) : null,
  };
}

/** By jump or branch, the instructions that it leads to within the function. */
function jumpsOf(code: MachineFunction): Map<number, number[]> {
  const { instructions, blocks } = code.file;
  const jumps = new Map<number, number[]>();
  for (const block of blocks.within(code)) {
    const last = blocks.end(block) - 1;
    const targets = Array.from(blocks.successors(block), (next) => blocks.start(next));
    if (instructions.flow(last) === 'jump') jumps.set(last, targets);
    else if (instructions.flow(last) === 'branch')
      jumps.set(
        last,
        targets.filter((target) => target !== last + 1),
      );
  }
  return jumps;
}

/** By instruction, the label by which the function's jumps name it. In a binary, that is its address. */
function labelsOf(
  { file: { instructions, addresses }, loops }: MachineFunction,
  jumps: Map<number, number[]>,
): Map<number, string> {
  if (addresses) {
    const labelled = [...loops.map(({ header }) => header), ...[...jumps.values()].flat()];
    return new Map(labelled.map((at) => [at, `.L${addresses[at].toString(16)}`]));
  }
  const labels = new Map(loops.map(({ header, label }) => [header, label]));
  for (const [jump, targets] of jumps) {
    const label = /\.?L\w+$/.exec(instructions.text(jump))?.[0];
    if (label && targets.length === 1) labels.set(targets[0], label);
  }
  return labels;
}
