// Decides which item each row of each crate's statistics belongs to.

import type { RemarkSet } from '../../model/build.ts';
import type { CrateEstimates, Estimate, GenericInstance } from '../../model/generics.ts';
import { append } from '../../model/multimap.ts';
import { type Definition, demangleV0Path, sampleNames } from './definitions.ts';
import { joinEstimates } from './join.ts';
import { matchLeftovers, type Presence } from './leftovers.ts';

export interface Attachments {
  definitionOf: Map<Estimate, Definition>;
  /** The lists of instances, a definition's or one crate's, that a row has counted already. */
  counted: Set<readonly GenericInstance[]>;
  /** Definitions that share one item, since nothing tells their rows apart: each with the one that stands for it. */
  mergedInto: Map<Definition, Definition>;
}

const lastSegment = (name: string): string => name.slice(name.lastIndexOf(':') + 1);

export function attachEstimates(
  set: RemarkSet,
  definitions: readonly Definition[],
  files: readonly CrateEstimates[],
): Attachments {
  const attachments: Attachments = { definitionOf: new Map(), counted: new Set(), mergedInto: new Map() };
  if (files.length === 0 || definitions.length === 0) return attachments;

  function join(present: readonly Presence[], file: CrateEstimates, isCertain: boolean) {
    const claimants = present.map(([definition, instances]) => ({
      definition,
      instances,
      samples: sampleNames(set, definition, instances),
      module: definition.module,
      instanceCount: isCertain ? instances.length : 0,
    }));
    const rows = present.length > 0 ? file.rows.filter((row) => !attachments.definitionOf.has(row)) : [];
    return joinEstimates(claimants, rows, { crate: file.crate, isCertain });
  }

  function accept(definition: Definition, instances: readonly GenericInstance[], row: Estimate): void {
    attachments.definitionOf.set(row, definition);
    attachments.counted.add(instances);
  }

  const byCrate = new Map<string, Presence[]>();
  for (const definition of definitions) {
    for (const [crate, instances] of definition.byCrate) {
      append(byCrate, crate, [definition, instances]);
    }
  }
  // A library and a binary of one name each go with the file that they share the most items with.
  const pairings = [...byCrate].flatMap(([crate, present]) =>
    files
      .filter((file) => file.crate === demangleV0Path(set, crate))
      .map((file) => {
        const joined = join(present, file, true);
        return { present, file, joined, overlap: joined.size / (present.length + file.rows.length) };
      }),
  );
  const paired = new Set<object>();
  const pairs: [Presence[], CrateEstimates][] = [];
  for (const { present, file, joined } of pairings.sort((a, b) => b.overlap - a.overlap)) {
    if (paired.has(present) || paired.has(file)) continue;
    paired.add(present).add(file);
    pairs.push([present, file]);
    for (const [{ definition, instances }, row] of joined) accept(definition, instances, row);
  }

  // These symbols do not say where they are from: any crate may have a copy of an #[inline] function.
  // Such a function keeps its own crate's mangling, so legacy symbols occur in every build.
  const roaming = definitions
    .filter(({ mangling, instances }) => mangling === 'legacy' || (mangling === 'v0' && instances[0].crate === null))
    .map((definition): Presence => [definition, definition.instances]);
  for (const file of files) {
    const done = new Set(file.rows.map((row) => attachments.definitionOf.get(row)));
    const wanted = new Set(
      file.rows.flatMap((row) => (attachments.definitionOf.has(row) ? [] : lastSegment(row.name))),
    );
    const present = roaming.filter(([definition]) => !done.has(definition) && wanted.has(lastSegment(definition.name)));
    for (const [{ definition, instances }, row] of join(present, file, false)) accept(definition, instances, row);
  }

  // A library's function that is still alone has its row in one of the files, under the path of a re-export.
  const compiled = new Set(files.map(({ crate }) => crate));
  const strays = roaming.filter(
    ([{ module }, instances]) => !compiled.has(module[0]) && !attachments.counted.has(instances),
  );
  const anywhere = { crate: '', rows: files.flatMap(({ rows }) => rows) };
  for (const [{ definition, instances }, row] of join(strays, anywhere, true)) accept(definition, instances, row);

  // A #[no_mangle] function's symbol is the last segment of its path.
  const byLastSegment = new Map<string, Estimate | null>();
  for (const row of anywhere.rows) {
    if (attachments.definitionOf.has(row)) continue;
    const segment = lastSegment(row.name);
    byLastSegment.set(segment, byLastSegment.has(segment) || row.copies > 1 ? null : row);
  }
  for (const definition of definitions) {
    const row = definition.mangling === 'unmangled-rust' && byLastSegment.get(definition.name);
    if (row) accept(definition, definition.instances, row);
  }

  const { counted, definitionOf, mergedInto } = attachments;
  for (const [present, file] of pairs) {
    const alone = present.filter(
      ([definition, instances]) => !counted.has(instances) && !counted.has(definition.instances),
    );
    for (const [group, rows] of matchLeftovers(
      alone,
      file.rows.filter((row) => !definitionOf.has(row)),
    )) {
      const [[first]] = group;
      for (const row of rows) definitionOf.set(row, first);
      for (const [definition, instances] of group) {
        counted.add(instances);
        if (rows.length > 0 && definition !== first && !mergedInto.has(first)) mergedInto.set(definition, first);
      }
    }
  }
  return attachments;
}
