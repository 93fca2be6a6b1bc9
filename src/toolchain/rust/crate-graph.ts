import { readFileSync, statSync } from 'node:fs';
import type { Binary } from '../../model/manifest.ts';
import { memo } from '../../model/memo.ts';
import { append } from '../../model/multimap.ts';
import type { CompiledUnit } from '../capture/unit-cache.ts';
import type { CompiledBinary } from '../project.ts';
import type { Artifact } from './cargo-messages.ts';
import { binaryFilesOf, symbolTablesOf } from './crate-binaries.ts';
import type { CrateDetails } from './recorder.ts';

export type Crate = CompiledUnit<CrateDetails>;

/** cargo lists a final output under a second name, which is a link to it or, on macOS, a copy. */
function isSameFile(a: string, b: string): boolean {
  const [first, second] = [a, b].map((path) => statSync(path, { throwIfNoEntry: false }));
  if (!first?.isFile() || !second?.isFile() || first.size !== second.size) return false;
  return first.ino === second.ino || readFileSync(a).equals(readFileSync(b));
}

const isLink = (a: string, b: string): boolean =>
  a === b || statSync(a, { throwIfNoEntry: false })?.ino === (statSync(b, { throwIfNoEntry: false })?.ino ?? -1);

/** The crates that cargo lists, compiled just now or not. */
export function listedCrates(artifacts: Artifact[], recorded: Crate[]): Map<Crate, Artifact> {
  const listed = new Map<Crate, Artifact>();
  for (const artifact of artifacts) {
    const namesakes = recorded.filter(({ unit }) => unit.name === artifact.target.name.replaceAll('-', '_'));
    const writing = (matches: (output: string, listed: string) => boolean): Crate | undefined =>
      namesakes.find(({ details }) =>
        details.outputs.some((output) => artifact.filenames.some((name) => matches(output, name))),
      );
    const crate = writing(isLink) ?? writing(isSameFile);
    if (crate) listed.set(crate, artifact);
  }
  return listed;
}

/** The crates of one build, and which of them uses which. */
export class CrateGraph {
  private readonly users = new Map<Crate, Crate[]>();
  private readonly used = new Map<Crate, Crate[]>();
  /** The recorded crates, less build scripts, procedural macros, and the libraries that were compiled only for them. */
  readonly shipped: Crate[];

  constructor(crates: Crate[], compilesPrimary: boolean) {
    const writers = new Map(crates.flatMap((crate) => crate.details.outputs.map((path) => [path, crate] as const)));
    for (const crate of crates) {
      for (const library of crate.details.externs.flatMap((path) => writers.get(path) ?? [])) {
        append(this.users, library, crate);
        append(this.used, crate, library);
      }
    }
    const servesTheBuild: (crate: Crate) => boolean = memo(
      (crate: Crate) => crate.details.isBuildTool || (this.users.get(crate)?.every(servesTheBuild) ?? false),
    );
    // Without optimization, cargo compiles a library once for both uses.
    const isOnlyCopy = (crate: Crate): boolean =>
      !crates.some(
        (other) => other !== crate && other.unit.name === crate.unit.name && other.details.home === crate.details.home,
      );
    this.shipped = crates.filter(
      (crate) =>
        crate.details.recording &&
        (!servesTheBuild(crate) || (compilesPrimary && crate.details.isPrimary && isOnlyCopy(crate))),
    );
  }

  /** The shipped crates that are linked into a crate's output. */
  private linkedInto(root: Crate): Crate[] {
    const reached = new Set([root]);
    for (const crate of reached) {
      for (const library of this.used.get(crate) ?? []) if (!library.details.isBuildTool) reached.add(library);
    }
    return this.shipped.filter((crate) => reached.has(crate));
  }

  /** What is linked, and each library that none of that holds. `artifacts` has cargo's own word on a crate, if it gave one. */
  binaries(artifacts: ReadonlyMap<Crate, Artifact>): CompiledBinary[] {
    const all = this.shipped.flatMap((crate) =>
      binaryFilesOf(crate).map(({ kind, path }) => {
        const artifact = artifacts.get(crate);
        // Only the first name of a program has a dSYM beside it.
        const finalPath = crate.unit.target.includes('-apple-')
          ? path
          : artifact?.filenames.find((name) => isLink(name, path));
        const isWhole = kind !== 'object' && !path.endsWith('.rlib');
        const units = isWhole ? this.linkedInto(crate) : [crate];
        const binary = {
          ...targetOf(crate, artifact),
          kind,
          path: finalPath ?? path,
          units,
          remarks: [],
          symbolTables: symbolTablesOf(units),
        };
        return { binary, crate, isWhole };
      }),
    );
    const held = new Set(all.flatMap(({ binary, isWhole }) => (isWhole ? binary.units : [])));
    return all.filter(({ crate, isWhole }) => isWhole || !held.has(crate)).map(({ binary }) => binary);
  }
}

function targetOf({ details }: Crate, artifact: Artifact | undefined): Pick<Binary, 'name' | 'role'> {
  if (!artifact) return details.target;
  const { name, kind } = artifact.target;
  return {
    name,
    role: (['bench', 'test', 'example'] as const).find((role) => kind.includes(role)) ?? details.target.role,
  };
}
