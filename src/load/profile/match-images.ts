import { basename, join } from 'node:path';
import { isSameBuild } from '../../binary/sampled-files.ts';
import type { ObjectFile } from '../../formats/binary/object-file.ts';
import { instructionAt } from '../../model/binary-image.ts';
import type { CodeImage } from '../../model/machine-code.ts';
import type { Capture } from '../../model/manifest.ts';
import { NO_STACK, type SampledBinary, type Samples, type StackId } from '../../model/samples.ts';
import { linkAddress } from './addresses.ts';

export interface Match {
  /** By binary: its code. */
  images: (CodeImage | null)[];
  /** The paths of the binaries for which there is code of another build. */
  outdated: string[];
}

/** Whether the sampled addresses are the starts of instructions, as they all are only in the code that ran. */
function fits(samples: Samples, binary: number, image: CodeImage): boolean {
  const { stacks, weights, addressing } = samples;
  for (let stack = (NO_STACK + 1) as StackId; stack < stacks.length; stack++) {
    if (weights[stack] === 0 || stacks.binary(stack) !== binary) continue;
    const address = linkAddress(addressing, image.binary?.segments ?? [], stacks.address(stack));
    if (address === null) return false;
    const instruction = instructionAt(image, address);
    if (instruction >= 0 && image.addresses?.[instruction] !== address) return false;
  }
  return true;
}

/** The names of the file that an image was read from. */
function namesOf({ path }: CodeImage, captures: readonly Capture[]): string[] {
  const captured = captures.flatMap(({ folder, manifest }) =>
    manifest.binaries.filter(({ code }) => code && join(folder, code) === path),
  );
  return captured.length > 0 ? captured.map((binary) => basename(binary.path)) : [basename(path)];
}

/** What a file with this build id and these names is to a sampled binary. A namesake can be told only by its addresses. */
function kinship(
  sampled: SampledBinary,
  buildId: string | null | undefined,
  names: readonly string[],
): 'same-build' | 'other-build' | 'namesake' | null {
  if (sampled.buildId && buildId && isSameBuild(sampled.buildId, buildId)) return 'same-build';
  if (!names.includes(basename(sampled.path))) return null;
  return sampled.buildId && buildId ? 'other-build' : 'namesake';
}

/** By build id or, where there is none, by name and addresses. */
export function matchImages(samples: Samples, all: readonly CodeImage[], captures: readonly Capture[]): Match {
  const linked = all.filter(({ binary }) => binary?.segments.length);
  const outdated: string[] = [];
  const images = samples.binaries.map((sampled, binary) => {
    const kinships = linked.map((image) => kinship(sampled, image.binary?.buildId, namesOf(image, captures)));
    const found =
      linked.find((_, i) => kinships[i] === 'same-build') ??
      linked.find((image, i) => kinships[i] === 'namesake' && fits(samples, binary, image));
    if (!found && kinships.some(Boolean)) outdated.push(sampled.path);
    return found ?? null;
  });
  return { images, outdated };
}

/**
 * The link-time addresses on the stacks that `matchImages` could give to the binary at `path`. Without `wantsAll`, those are
 * left out whose function's name tells enough: all but the calls into another binary, provided that a build id matches.
 */
export function sampledAddresses(
  { binaries, stacks, addressing }: Samples,
  path: string,
  file: ObjectFile,
  wantsAll: boolean,
): number[] {
  const kinships = binaries.map((sampled) => kinship(sampled, file.buildId, [basename(path)]));
  const mayBe = kinships.map((found) => found === 'same-build' || found === 'namesake');
  const addresses = new Set<number>();
  for (let stack = (NO_STACK + 1) as StackId; stack < stacks.length; stack++) {
    const [binary, caller] = [stacks.binary(stack), stacks.caller(stack)];
    if (mayBe[binary] && (wantsAll || kinships[binary] === 'namesake')) addresses.add(stacks.address(stack));
    if (caller !== NO_STACK && stacks.binary(caller) !== binary && mayBe[stacks.binary(caller)])
      addresses.add(stacks.address(caller));
  }
  return [...addresses].flatMap((address) => linkAddress(addressing, file.segments, address) ?? []);
}
