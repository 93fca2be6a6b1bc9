import type { CarriedProfile } from '../../model/hot-spots.ts';
import type { ProfiledRun } from '../../model/profiled-run.ts';
import { type Samples, type StackId, StackTable } from '../../model/samples.ts';
import { UserError } from '../../model/user-error.ts';

const VERSION = 1;

/** What `optlens profile` keeps in a capture. Later builds leave it there. */
export interface StoredProfile {
  run: ProfiledRun;
  /** Why the run cannot be repeated, if it cannot. */
  unrepeatable: string | null;
  samples: Samples;
  /** By binary: the name of its code in the capture, if it was the capture's. */
  code: (string | null)[];
  /** For builds whose code is no longer that of the samples. */
  carried: CarriedProfile;
}

const toText = (column: Int32Array | Float64Array): string =>
  Buffer.from(column.buffer, column.byteOffset, column.byteLength).toString('base64');

const fromText = (text: string): ArrayBuffer => new Uint8Array(Buffer.from(text, 'base64')).buffer;

export function encodeProfile({ samples, ...rest }: StoredProfile): string {
  const columns = {
    stacks: toText(samples.stacks.data()),
    weights: toText(samples.weights),
    symbols: [...samples.symbols],
  };
  return JSON.stringify({ format: 'optlens-profile', version: VERSION, ...rest, samples: { ...samples, ...columns } });
}

export function decodeProfile(bytes: Uint8Array, path: string): StoredProfile {
  try {
    const { version, run, unrepeatable, samples: stored, code, carried } = JSON.parse(new TextDecoder().decode(bytes));
    if (version > VERSION)
      throw new UserError(`${path} has format version ${version}, from a newer optlens. Upgrade optlens.`);
    const samples: Samples = {
      ...stored,
      stacks: new StackTable(new Int32Array(fromText(stored.stacks))),
      weights: new Float64Array(fromText(stored.weights)),
      symbols: new Map(stored.symbols),
    };
    const lists = [run.args, code, samples.binaries, samples.jumps, samples.warnings, carried.spots, carried.findings];
    if (!lists.every(Array.isArray) || !isSound(samples) || !isRun(run)) throw new TypeError('not a profile');
    return { run, unrepeatable, samples, code, carried };
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(`${path} is damaged. Run \`optlens profile\` again.`);
  }
}

const isText = (value: unknown): boolean => typeof value === 'string';

const isRun = ({ program, args, directory, stdin, ending, writes = [] }: ProfiledRun): boolean =>
  [program, ...args, directory, stdin ?? '', ending, ...writes].every(isText);

function isSound({ stacks, weights, binaries, symbols, warnings, total }: Samples): boolean {
  const isSoundAt = (stack: StackId): boolean =>
    stacks.caller(stack) >= 0 && stacks.caller(stack) < stack && stacks.binary(stack) in binaries;
  return (
    [
      ...binaries.flatMap(({ path, buildId }) => [path, buildId === null ? '' : buildId]),
      ...symbols.values(),
      ...warnings,
    ].every(isText) &&
    Number.isInteger(total) &&
    total > 0 &&
    weights.length === stacks.length &&
    weights.every((weight, i) => weight >= 0 && (i === 0 || isSoundAt(i as StackId)))
  );
}
