import {
  copyFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { compareText } from '../../analysis/words.ts';
import {
  type Binary,
  type BuildRequest,
  type CapturedSource,
  MANIFEST_NAME,
  MANIFEST_VERSION,
  type Manifest,
  type Unit,
} from '../../model/manifest.ts';
import { languageOf } from '../../model/source-file.ts';
import { realFile } from '../../system/paths.ts';
import { replaceFile, writeWhole } from '../../system/replace-file.ts';
import type { Compiled, CompiledBinary } from '../project.ts';
import { readBinaryCode } from './binary-code.ts';
import { buildFilesOf, sha256Of } from './build-files.ts';
import { describeSurroundings } from './surroundings.ts';
import { type CompiledUnit, digestOf, inputStamp, outputStamp, UNIT_STEM } from './unit-cache.ts';
import { userFileTest } from './user-files.ts';

/** Lists what optlens has put in the capture, from before it is written until after it is removed. */
const LEDGER_NAME = 'optlens-files.txt';
const OWN_FILE = /^(yaml|asm|code|mono|sources|surroundings)\/[^/]*[\da-f]{12}[^/]*$/;

export interface SourceText extends CapturedSource {
  bytes: Buffer;
}

const shortName = (path: string): string =>
  basename(path)
    .replace(/[^\w.+-]/g, '_')
    .slice(-60);

/** Makes the folder. One that holds nothing of the user's ignores itself in git. */
export function createCaptureFolder(folder: string): void {
  mkdirSync(folder, { recursive: true });
  if (readdirSync(folder).length === 0) writeFileSync(join(folder, '.gitignore'), '*\n');
}

/** The user's sources as they were compiled, or the path of one that has been edited since. */
export function readSources({ units, sourceRoots, copy }: Compiled): SourceText[] | string {
  const sources = new Map<string, SourceText>();
  const checked = new Set<string>();
  for (const { unit, inputs } of units) {
    const isUserFile = userFileTest(unit, sourceRoots);
    for (const [input, stamp] of Object.entries(inputs)) {
      if (checked.has(`${stamp}${input}`)) continue;
      checked.add(`${stamp}${input}`);
      const compiled = realFile(input);
      const path = compiled && (copy?.originalOf(compiled) ?? compiled);
      if (path && !sources.has(path) && isUserFile(path, compiled)) {
        sources.set(path, readSource(path, compiled, unit, copy?.isGenerated(compiled)));
      }
      if (path && sources.has(path) && inputStamp(input) !== stamp) return path;
    }
  }
  return [...sources.values()].sort((a, b) => compareText(a.path, b.path));
}

function readSource(path: string, compiled: string, unit: Unit, isGenerated = false): SourceText {
  const bytes = readFileSync(compiled);
  const sha256 = sha256Of(bytes);
  return {
    path,
    copy: `sources/${sha256.slice(0, 12)}-${shortName(path)}`,
    sha256,
    bytes,
    ...(languageOf(path) === null && { language: unit.language }),
    ...(isGenerated && { generated: true }),
  };
}

/** The unit with its names in the capture, which follow from its content. Adds each file's origin to `origins`. */
function placeUnit({ unit, folder, digest }: CompiledUnit, origins: Map<string, string>): Unit {
  const place = (subfolder: string, name: string): string => {
    const placed = `${subfolder}/${shortName(unit.name)}-${digest.slice(0, 12)}${name.slice(UNIT_STEM.length)}`;
    origins.set(placed, join(folder, name));
    return placed;
  };
  return {
    ...unit,
    remarks: unit.remarks.map((name) => place('yaml', name)),
    assembly: unit.assembly && place('asm', unit.assembly),
    markedAssembly: unit.markedAssembly && place('asm', unit.markedAssembly),
    mono: unit.mono && place('mono', unit.mono),
    irLines: unit.irLines && place('mono', unit.irLines),
    instances: unit.instances && place('mono', unit.instances),
  };
}

/** Like `placeUnit`. `digests` are those of the capture's units, in their order. */
function placeBinary(binary: CompiledBinary, digests: string[], origins: Map<string, string>): Omit<Binary, 'code'> {
  const remarks = binary.remarks.map((origin) => {
    const placed = `yaml/${sha256Of(readFileSync(origin)).slice(0, 12)}-${shortName(origin)}`;
    origins.set(placed, origin);
    return placed;
  });
  const units = new Set(binary.units.map(({ digest }) => digests.indexOf(digest)));
  const { name, kind, role, path } = binary;
  return { name, kind, role, path, units: [...units].sort((a, b) => a - b), remarks };
}

async function linkOrCopy(origin: string, path: string): Promise<void> {
  if (outputStamp(origin) === outputStamp(path)) return;
  await replaceFile(path, (temporary) => {
    try {
      linkSync(origin, temporary);
    } catch {
      // Links cannot cross file systems, and some have none.
      copyFileSync(origin, temporary);
    }
  });
}

/**
 * Makes `folder` the capture of this build. New files get new names and the manifest is replaced in one step,
 * so the folder holds one whole capture at every moment.
 */
export async function publish(
  folder: string,
  project: Manifest['project'],
  request: BuildRequest,
  compiled: Compiled,
  texts: SourceText[],
): Promise<Manifest> {
  const origins = new Map<string, string>();
  const distinct = [...new Map(compiled.units.map((unit) => [unit.digest, unit])).values()].sort(
    (a, b) => compareText(a.unit.name, b.unit.name) || compareText(a.digest, b.digest),
  );
  const units = distinct.map((unit) => placeUnit(unit, origins));
  const digests = distinct.map(({ digest }) => digest);
  const code = await readBinaryCode(folder, compiled);
  const binaries = compiled.binaries
    .toSorted((a, b) => compareText(a.name, b.name) || compareText(a.path, b.path))
    .map((binary) => ({
      ...placeBinary(binary, digests, origins),
      code: code.names.get(binary) ?? null,
      symbols: code.symbols.get(binary),
    }));
  const sources = texts.map(({ bytes: _, ...source }) => source);
  const { sourceRoots, differences } = compiled;
  const review = (await compiled.reviewCode?.(code.stored)) ?? { warnings: [], notes: [] };
  const notes = [...compiled.notes, ...review.notes];
  const warnings = [...new Set([compiled, ...compiled.units, code, review].flatMap(({ warnings }) => warnings))];
  const fingerprint = digestOf(units, binaries, sources, sourceRoots);
  const buildFiles = buildFilesOf(sources, compiled, project);
  const around = describeSurroundings(
    compiled.looked ?? {},
    new Set([...sources, ...buildFiles].map(({ path }) => path)),
  );
  const surroundings = `surroundings/${digestOf(around)}.json`;
  const manifest: Manifest = {
    version: MANIFEST_VERSION,
    project,
    folder,
    fingerprint,
    sourceRoots,
    differences,
    warnings,
    notes,
    request,
    units,
    binaries,
    sources,
    buildFiles,
    surroundings,
    secretVariables: compiled.secretVariables,
  };

  const ledger = join(folder, LEDGER_NAME);
  const current = new Set([
    ...origins.keys(),
    ...code.names.values(),
    ...code.symbols.values(),
    ...sources.map(({ copy }) => copy),
    surroundings,
  ]);
  const earlier = existsSync(ledger) ? readFileSync(ledger, 'utf8').split('\n') : [];
  const obsolete = earlier.filter((name) => OWN_FILE.test(name) && !current.has(name));
  await writeWhole(ledger, [...current, ...obsolete].join('\n'));
  for (const [name, origin] of origins) await linkOrCopy(origin, join(folder, name));
  for (const [name, bytes] of code.fresh) await writeWhole(join(folder, name), bytes);
  for (const { copy, bytes } of [...texts, { copy: surroundings, bytes: Buffer.from(around) }]) {
    const path = join(folder, copy);
    if (!existsSync(path) || !readFileSync(path).equals(bytes)) await writeWhole(path, bytes);
  }
  await writeWhole(join(folder, MANIFEST_NAME), `${JSON.stringify(manifest, null, 2)}\n`);
  for (const name of obsolete) rmSync(join(folder, name), { force: true });
  await writeWhole(ledger, [...current].join('\n'));
  return manifest;
}
