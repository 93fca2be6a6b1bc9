import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, isAbsolute } from 'node:path';
import { describeEdits } from '../../analysis/damage.ts';
import type { Build } from '../../model/build.ts';
import type { Manifest } from '../../model/manifest.ts';
import type { ReportIndex } from '../../model/report/report-index.ts';
import { packagePath } from '../../system/package-root.ts';
import { pathWithin } from '../../system/paths.ts';
import { type Redact, redactedJson } from '../private-paths.ts';

const INDEX_SLOT = '<script type="application/json" id="index">';

/** The viewer's page with `index` in it. No `<` is left in the JSON, so no text can end its element. */
export function pageWith(index: ReportIndex, redact: Redact): Uint8Array {
  const template = readFileSync(packagePath('dist/web/index.html'));
  const slot = template.indexOf(INDEX_SLOT) + INDEX_SLOT.length;
  const json = Buffer.from(redactedJson(index, redact).replaceAll('<', '\\u003c'));
  return Buffer.concat([template.subarray(0, slot), json, template.subarray(slot)]);
}

export const compressedDemangler = (): Buffer => readFileSync(packagePath('dist/web/demangler.wasm.gz'));

type Provenance = Pick<
  ReportIndex,
  'title' | 'compilers' | 'inputFiles' | 'warnings' | 'differences' | 'changedSources' | 'skipped'
>;

const distinct = (texts: string[]): string[] => [...new Set(texts)];

/** An input's path from the working directory, or its name alone if it lies elsewhere. */
const publishedInputName = (path: string): string =>
  isAbsolute(path) ? (pathWithin(process.cwd(), path) ?? basename(path)) : path;

/** What a build says of itself can quote its arguments. Those that carry a value can carry a secret. */
function flagRemover(manifests: Manifest[]): Redact {
  const flags = manifests.flatMap(({ units, request }) => [
    ...units.flatMap(({ flags }) => flags),
    ...(request?.args ?? []),
  ]);
  const withValues = distinct(flags.filter((flag) => /^-[DUI].|=./.test(flag))).sort((a, b) => b.length - a.length);
  return (text) =>
    withValues.reduce(
      (rest, flag) => rest.replaceAll(flag, '…'),
      text.replace(/^Compiled with .* added\.$/s, 'Compiled with flags added.'),
    );
}

/** Where the remarks came from, and all that a reader must know before trusting them. */
export function provenanceOf({ captures, files, skipped, roots, editedSources }: Build): Provenance {
  const manifests = captures.map(({ manifest }) => manifest);
  const units = manifests.flatMap((manifest) => manifest.units);
  const withoutFlags = flagRemover(manifests);
  return {
    title: (roots[0] !== homedir() && basename(roots[0] ?? '')) || 'Remarks',
    compilers: distinct(
      units.map(({ compiler, target, cpu }) =>
        [`${compiler.family} ${compiler.version}`, target, cpu].filter(Boolean).join(' · '),
      ),
    ),
    inputFiles: files.length,
    warnings: distinct([
      ...manifests.flatMap(({ warnings }) => warnings.map(withoutFlags)),
      ...(editedSources.length > 0 ? [describeEdits(editedSources)] : []),
    ]),
    differences: distinct(manifests.flatMap(({ differences }) => differences.map(withoutFlags))),
    changedSources: distinct(captures.flatMap(({ changedSources }) => changedSources.map(publishedInputName))),
    skipped: skipped.map((damage) => ({ ...damage, file: publishedInputName(damage.file) })),
  };
}
