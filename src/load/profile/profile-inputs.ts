import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { SampledFiles } from '../../binary/sampled-files.ts';
import type { ObjectFile } from '../../formats/binary/object-file.ts';
import { profileKindIn } from '../../formats/profile/kinds.ts';
import { readProfile } from '../../formats/profile/readers.ts';
import { decodeProfile, type StoredProfile } from '../../formats/profile/stored.ts';
import type { Profile } from '../../model/hot-spots.ts';
import type { MachineCode } from '../../model/machine-code.ts';
import type { Capture } from '../../model/manifest.ts';
import type { Damage } from '../../model/remark.ts';
import { NO_STACK, PROFILE_NAME, type SampledBinary, type Samples, type StackId } from '../../model/samples.ts';
import type { SourceFile } from '../../model/source-file.ts';
import { UserError } from '../../model/user-error.ts';
import { withFile } from '../../system/open-file.ts';
import { binaryContents } from '../binary-inputs.ts';
import type { InputFile, Inputs } from '../discover.ts';
import { mergeSamples, resolveAddresses } from './addresses.ts';
import { matchImages, sampledAddresses } from './match-images.ts';

const SYSTEM_FOLDER = /^\/(usr\/(lib|s?bin)|lib|s?bin|nix\/store\/|System\/)|^\[/;
/** A binary with less of the time is not worth disassembling. */
const MIN_BINARY_SHARE = 0.001;

/** A profile that has been read, and waits for the code. */
export interface PendingProfile {
  /** The binaries to read for it, beyond those among the inputs. */
  binaries: InputFile[];
  /** See `sampledAddresses`. */
  sampledIn(path: string, file: ObjectFile, wantsAll: boolean): number[];
  attach(code: MachineCode, sources: Iterable<SourceFile>): Profile | null;
}

/** Reads profiles that the user has named, or takes samples that were just recorded. */
export function namedProfile(source: string[] | Samples, inputs: Inputs): PendingProfile {
  const files = new SampledFiles();
  if (!Array.isArray(source)) return profileOfBinaries(source, null, inputs, files, 'the run');
  const kept = source.find((path) => withFile(path, profileKindIn) === 'stored');
  if (kept && source.length > 1) throw new UserError(`${kept} cannot be added to other profiles. Name it alone.`);
  const stored = kept ? readStoredProfile(kept) : null;
  const samples = stored?.samples ?? mergeSamples(source.map((path) => readNamed(path, files)));
  return profileOfBinaries(samples, stored, inputs, files, source[0]);
}

function readNamed(path: string, files: SampledFiles): Samples {
  try {
    const samples = withFile(path, (readAt, size) => readProfile(readAt, size, files.unwinding));
    return { ...samples, warnings: samples.warnings.map((warning) => warning.replace('the profile', () => path)) };
  } catch (error) {
    throw error instanceof UserError ? new UserError(`cannot read ${path}: ${error.message}`) : error;
  }
}

const readStoredProfile = (path: string): StoredProfile => decodeProfile(readFileSync(path), path);

/** Whether none of the capture's code ran, and the program that did is still there. */
export function isOfOtherProgram(path: string): boolean {
  const { code, run } = readStoredProfile(path);
  return !code.some(Boolean) && existsSync(run.program);
}

/** A damaged one is added to `skipped`, and costs the capture nothing. */
export function capturedProfile(capture: Capture, skipped: Damage[]): PendingProfile | null {
  const file = join(capture.folder, PROFILE_NAME);
  try {
    const { samples, carried, code } = readStoredProfile(file);
    return {
      binaries: [],
      sampledIn: () => [],
      attach({ files }, sources) {
        const images = code.map(
          (name) => files.find(({ path }) => name && path === join(capture.folder, name)) ?? null,
        );
        const isCurrent = images.some(Boolean) && images.every((image, binary) => image || !code[binary]);
        if (isCurrent) return { samples, images, carried: null };
        // One folder serves each single file that is built in it, and the profile of another says nothing of this one.
        const names = new Set(Array.from(sources, ({ name }) => name));
        return carried.spots.some(({ file }) => file && names.has(file)) ? { samples, images: [], carried } : null;
      },
    };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    skipped.push({ file, line: null, offset: null, reason: error.message.replace(file, 'it') });
    return null;
  }
}

/** Those that may be the user's, the one with most time first. A binary that only calls others counts too. */
function candidatesIn({ binaries, stacks, weights, total }: Samples): SampledBinary[] {
  const under = weights.slice();
  const shares = binaries.map(() => 0);
  for (let stack = (stacks.length - 1) as StackId; stack > NO_STACK; stack--) {
    under[stacks.caller(stack)] += under[stack];
    shares[stacks.binary(stack)] += under[stack] / total;
  }
  const shareOf = (binary: SampledBinary): number => shares[binaries.indexOf(binary)];
  const own = binaries.filter(({ path }) => !SYSTEM_FOLDER.test(path)).sort((a, b) => shareOf(b) - shareOf(a));
  return own.filter((binary, i) => i === 0 || shareOf(binary) >= MIN_BINARY_SHARE);
}

/** `stored` is set for a profile that `optlens profile` kept, which outlasts a new build of its binaries. */
function profileOfBinaries(
  samples: Samples,
  stored: StoredProfile | null,
  inputs: Inputs,
  files: SampledFiles,
  name: string,
): PendingProfile {
  const given = [
    ...inputs.files.filter(binaryContents).map(({ path }) => path),
    ...inputs.captures.flatMap(({ manifest }) => manifest.binaries.map(({ path }) => path)),
  ];
  const isGiven = ({ path, buildId }: SampledBinary): boolean =>
    given.some(
      (other) => basename(other) === basename(path) || (buildId && files.of({ path: resolve(other), buildId })),
    );
  const candidates = candidatesIn(samples).filter((binary) => !isGiven(binary));
  const hasLines = ({ path }: SampledBinary): boolean => {
    const file = files.at(path);
    return file !== null && (file.hasDwarf || file.isMachO || file.section('.gnu_debuglink') !== null);
  };
  const readable = candidates.filter(hasLines);
  const lacking = candidates
    .filter((binary) => !hasLines(binary))
    .map(({ path }) =>
      existsSync(path)
        ? `${path} has no line tables. Compile it with -g (in Cargo, debug = 1), or let \`optlens profile\` build it.`
        : `${path} is gone. Name a copy of it beside the profile.`,
    );
  if (given.length === 0 && readable.length === 0)
    throw new UserError(lacking[0] ?? `${name} has no samples of a program of yours. Profile a longer run.`);
  const added = [...new Set(readable.map(({ path }) => path))];

  return {
    binaries: added.map((path) => ({ path, size: statSync(path).size, unit: null, linkTime: false, isNamed: true })),
    sampledIn: (...binary) => sampledAddresses(samples, ...binary),
    attach(code) {
      const { images, outdated } = matchImages(samples, code.files, inputs.captures);
      if (stored)
        return outdated.length > 0
          ? { samples, images: [], carried: stored.carried }
          : { samples, images, carried: null };
      if (outdated.length > 0)
        throw new UserError(
          `${name} is a profile of another build of ${basename(outdated[0])}. Profile this build, or name the binary that ran.`,
        );
      if (given.length > 0 && !images.some((image) => image && !added.includes(image.path))) {
        const ran = candidatesIn(samples)[0]?.path ?? 'other programs';
        throw new UserError(`${name} is a profile of another binary: of ${ran}, not of ${basename(given[0])}.`);
      }
      const settled = resolveAddresses(samples, images, files);
      return { samples: { ...settled, warnings: [...settled.warnings, ...lacking] }, images, carried: null };
    },
  };
}
