import { readFileSync, statSync } from 'node:fs';
import { memo } from '../../model/memo.ts';
import type { CompiledUnit } from '../capture/unit-cache.ts';
import type { CrateDetails } from './recorder.ts';

export type Crate = CompiledUnit<CrateDetails>;

interface Message {
  reason: string;
  target: { name: string };
  filenames: string[];
}

/** cargo lists a final output under a second name, which is a link to it or, on macOS, a copy. */
function isSameFile(a: string, b: string): boolean {
  const [first, second] = [a, b].map((path) => statSync(path, { throwIfNoEntry: false }));
  if (!first?.isFile() || !second?.isFile() || first.size !== second.size) return false;
  return first.ino === second.ino || readFileSync(a).equals(readFileSync(b));
}

/** The recorded crates that cargo's JSON messages name, compiled just now or not. */
export function listedCrates(messages: string, recorded: Crate[]): Crate[] {
  const artifacts = messages
    .split('\n')
    // Procedural macros can print to the same stream.
    .filter((line) => line.startsWith('{"reason":"compiler-artifact"'))
    .map((line): Message => JSON.parse(line));
  return artifacts.flatMap(({ target, filenames }) => {
    const namesakes = recorded.filter(({ unit }) => unit.name === target.name.replaceAll('-', '_'));
    const writing = (matches: (output: string, listed: string) => boolean): Crate | undefined =>
      namesakes.find(({ details }) =>
        details.outputs.some((output) => filenames.some((name) => matches(output, name))),
      );
    return writing((output, listed) => output === listed) ?? writing(isSameFile) ?? [];
  });
}

/** Leaves out build scripts, procedural macros, and the libraries that were compiled only for them. */
export function shippedCrates(crates: Crate[], compilesPrimary: boolean): Crate[] {
  const servesTheBuild: (crate: Crate) => boolean = memo(({ details }: Crate) => {
    if (details.isBuildTool) return true;
    const users = crates.filter((other) => other.details.externs.some((path) => details.outputs.includes(path)));
    return users.length > 0 && users.every(servesTheBuild);
  });
  // Without optimization, cargo compiles a library once for both uses.
  const isOnlyCopy = (crate: Crate): boolean =>
    !crates.some(
      (other) => other !== crate && other.unit.name === crate.unit.name && other.details.home === crate.details.home,
    );
  return crates.filter(
    (crate) =>
      !servesTheBuild(crate) ||
      (compilesPrimary && !crate.details.isBuildTool && crate.details.isPrimary && isOnlyCopy(crate)),
  );
}
