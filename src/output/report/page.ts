import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { describeEdits } from '../../analysis/damage.ts';
import type { Build } from '../../model/build.ts';
import type { ReportIndex } from '../../model/report/report-index.ts';
import { packagePath } from '../../system/package-root.ts';
import { publishedInputName } from './names.ts';

const INDEX_SLOT = '<script type="application/json" id="index">';

/** The viewer's page with `index` in it. No `<` is left in the JSON, so no text can end its element. */
export function pageWith(index: ReportIndex): Uint8Array {
  const template = readFileSync(packagePath('dist/web/index.html'));
  const slot = template.indexOf(INDEX_SLOT) + INDEX_SLOT.length;
  const json = Buffer.from(JSON.stringify(index).replaceAll('<', '\\u003c'));
  return Buffer.concat([template.subarray(0, slot), json, template.subarray(slot)]);
}

export const compressedDemangler = (): Buffer => readFileSync(packagePath('dist/web/demangler.wasm.gz'));

type Provenance = Pick<
  ReportIndex,
  'title' | 'compilers' | 'inputFiles' | 'warnings' | 'differences' | 'changedSources' | 'skipped'
>;

const distinct = (texts: string[]): string[] => [...new Set(texts)];

/** Where the remarks came from, and all that a reader must know before trusting them. */
export function provenanceOf({ captures, files, skipped, roots, editedSources }: Build): Provenance {
  const manifests = captures.map(({ manifest }) => manifest);
  const units = manifests.flatMap((manifest) => manifest.units);
  return {
    title: basename(roots[0] ?? '') || 'Remarks',
    compilers: distinct(
      units.map(({ compiler, target, cpu }) =>
        [`${compiler.family} ${compiler.version}`, target, cpu].filter(Boolean).join(' · '),
      ),
    ),
    inputFiles: files.length,
    warnings: distinct([
      ...manifests.flatMap(({ warnings }) => warnings),
      ...(editedSources.length > 0 ? [describeEdits(editedSources)] : []),
    ]),
    differences: distinct(manifests.flatMap(({ differences }) => differences)),
    changedSources: distinct(captures.flatMap(({ changedSources }) => changedSources.map(publishedInputName))),
    skipped: skipped.map((damage) => ({ ...damage, file: publishedInputName(damage.file) })),
  };
}
