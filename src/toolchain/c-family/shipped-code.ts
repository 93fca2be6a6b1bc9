import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Unit } from '../../model/manifest.ts';
import { memo } from '../../model/memo.ts';
import { groupBy } from '../../model/multimap.ts';
import { findProgram } from '../../system/find-tool.ts';
import { realFile } from '../../system/paths.ts';
import type { Looked } from '../capture/surroundings.ts';
import { someOf, unoptimizedWarning } from '../notes.ts';
import { outsideCopy } from '../private-copy/private-copy.ts';
import type { Compiled, CompiledBinary } from '../project.ts';
import { sourceOf, unitName } from './compile-unit.ts';
import { writeReaders } from './readers.ts';
import { ENVIRONMENT, type RecordedBuild } from './recorded-build.ts';
import { OBJECT_NAME, type RecordedLink, type RecordedUnit } from './records.ts';

const objectOf = (unit: RecordedUnit): string => join(unit.folder, OBJECT_NAME);

/** Finds the units that a link took, as objects or from archives. */
export function linkedUnits(units: readonly RecordedUnit[]): (link: RecordedLink) => RecordedUnit[] {
  const real = (path: string): string => realFile(path) ?? path;
  const byPath = new Map(units.map((unit) => [real(unit.details.output), unit]));
  const byName = groupBy(units, ({ details }) => basename(details.output));
  const bytesOf = memo((path: string) => (existsSync(path) ? readFileSync(path) : Buffer.alloc(0)));
  return ({ inputs, members }) => {
    const fromArchives = members.flatMap(([archive, member]) => {
      const namesakes = byName.get(basename(member)) ?? [];
      // An archive keeps only the last part of a member's path.
      const held =
        namesakes.length > 1 ? namesakes.filter((unit) => bytesOf(archive).includes(bytesOf(objectOf(unit)))) : [];
      return held.length > 0 ? held : namesakes;
    });
    return [...new Set([...Object.keys(inputs).flatMap((path) => byPath.get(real(path)) ?? []), ...fromArchives])];
  };
}

const holdsBitcode = ({ unit, details }: RecordedUnit): boolean =>
  unit.shipped.lto !== 'none' && !details.command.withoutLto;
const sizeOf = (path: string): number | undefined => statSync(path, { throwIfNoEntry: false })?.size;

export interface Recorded {
  units: RecordedUnit[];
  links: RecordedLink[];
  /** The target that a link makes, if that is not named like its file. */
  nameOf?(link: RecordedLink): string | undefined;
  root: string;
  howToOptimize: string;
}

/** The code to judge: each linked program and shared library, and the object of each unit that none of them holds. */
export async function shippedCode(
  build: RecordedBuild,
  { units, links, nameOf, root, howToOptimize }: Recorded,
): Promise<Compiled> {
  const own = units.filter(({ details }) => details.role === 'unit');
  const unitsIn = linkedUnits(own);
  const linked = links.flatMap((link): (CompiledBinary & { units: RecordedUnit[] }) | [] => {
    const { kind, output, saved, remarks } = link;
    const held = unitsIn(link).filter(({ unit }) => unit.assembly === null);
    if (!kind || held.length === 0) return [];
    // It runs only where the build put it, but a later step may have stripped it there.
    const path = sizeOf(output) === sizeOf(saved) && !existsSync(`${saved}.dSYM`) ? output : saved;
    return {
      name: nameOf?.(link) ?? basename(output),
      kind,
      role: 'target',
      path,
      units: held,
      remarks: remarks.filter(sizeOf),
    };
  });
  const held = new Set(linked.flatMap((binary): RecordedUnit[] => binary.units));
  const loose = own.filter((unit) => !held.has(unit));

  // Only a link would make machine code of bitcode.
  const again = await build.compile(
    loose.filter(holdsBitcode).map(({ details }) => ({ ...details.command, withoutLto: true })),
  );
  build.keepOnly([...units, ...again], links);
  const objects = [...loose.filter((unit) => !holdsBitcode(unit)), ...again];
  const { work, copy } = build.records.settings;
  const isLasting = (path: string): boolean => !path.startsWith(`${work}/`) && !/\.(pch|gch|pcm|gcm)$/.test(path);
  const all = [...held, ...objects];
  writeReaders(build.records, [...held, ...loose], root);
  // Under `wrap`, the project's folder is known only once all is compiled.
  for (const { unit, details } of all) unit.name = unitName(details.command, root, copy);
  return {
    sourceRoots: [root],
    units: all,
    binaries: [
      ...linked,
      ...objects
        .filter(({ unit }) => unit.assembly === null)
        .map(
          (unit): CompiledBinary => ({
            name: unit.unit.name,
            kind: 'object',
            role: 'target',
            path: objectOf(unit),
            units: [unit],
            remarks: [],
          }),
        ),
    ],
    differences: unlinkedLto(objects.map(({ unit }) => unit).filter(({ shipped }) => shipped.lto !== 'none')),
    buildFiles: [...new Set(all.flatMap(({ details }) => Object.keys(details.flagFiles)))]
      .filter(isLasting)
      .map((path) => outsideCopy(path, copy)),
    looked: lookedAt(units, links, (paths) =>
      [...new Set(paths)].filter(isLasting).map((path) => outsideCopy(path, copy)),
    ),
    warnings: [
      ...unoptimizedWarning(
        all.map(({ unit }) => unit),
        howToOptimize,
      ),
      ...links.flatMap(({ warnings }) => warnings),
    ],
    notes: [],
  };
}

/** `lasting` gives the user's own paths for those that do not belong to the work folder. */
function lookedAt(
  units: readonly RecordedUnit[],
  links: readonly RecordedLink[],
  lasting: (paths: string[]) => string[],
): Looked {
  const commands = [...units.map(({ details }) => details.command), ...links.map(({ command }) => command)];
  const programs = [...new Set(commands.map(({ program }) => program))].flatMap(
    (name) => realFile(name) ?? findProgram(name) ?? [],
  );
  const mainFiles = units.map(({ details }) => sourceOf(details.command));
  const resolved = memo((path: string) => resolve(path));
  const headers = [
    ...new Set(
      units.flatMap(({ inputs }, i) => Object.keys(inputs).filter((path) => resolved(path) !== resolved(mainFiles[i]))),
    ),
  ];
  const lastingHeaders = lasting(headers);
  return {
    variables: ENVIRONMENT,
    files: [...programs, ...lastingHeaders],
    headers: {
      inputs: lastingHeaders,
      folders: lasting(
        [...units.flatMap(({ details }) => details.search.folders), ...mainFiles.map(dirname)].map(
          (folder) => `${folder}/`,
        ),
      ).map((folder) => resolve(folder)),
      // A header that the build generates can be shadowed too.
      probed: [
        ...new Set([
          ...units.flatMap(({ details }) => details.search.probed),
          ...headers.filter((path) => lasting([path]).length === 0).map((path) => basename(path)),
        ]),
      ],
    },
  };
}

function unlinkedLto(units: readonly Unit[]): string[] {
  if (units.length === 0) return [];
  const [names, kinds] = [someOf(units.map(({ name }) => name)), someOf(units.map(({ shipped }) => shipped.lto))];
  return [
    `Nothing here links ${names}, so the ${kinds} LTO of your build was left out. It can inline from one file into another.`,
  ];
}
