// Joins rustc's estimates, emitted instructions and IR lines into one row for each item.
import type { Build, RemarkSet } from '../../model/build.ts';
import type { CrateEstimates, Estimate, GenericItem, GenericsEvidence, GenericsTable } from '../../model/generics.ts';
import { NO_LOCATION } from '../../model/ids.ts';
import { append } from '../../model/multimap.ts';
import type { SourceFile } from '../../model/source-file.ts';
import { positionOf, sourceAt } from '../describe.ts';
import { STANDARD_CRATES } from '../symbols/rust-name.ts';
import { compareText } from '../words.ts';
import { type Attachments, attachEstimates } from './attach.ts';
import { type Definition, distinctInstances, groupByDefinition, kindOf, nameFromInstances } from './definitions.ts';
import { variesInConstants } from './fixes.ts';
import { compiledFunctions } from './functions.ts';
import { sum } from './measures.ts';
import { type KnownCrates, type Origin, originOf } from './origin.ts';
import { unpairedDefinitions } from './unpaired.ts';

const PADDING = { symbol: '(padding)', crate: null, copies: 0, instructions: null, irLines: null };

/** A row of the statistics and the file that it is from. */
interface Sighting {
  row: Estimate;
  file: CrateEstimates;
}

/** All the evidence on one item. It has a definition, sightings, or both. */
interface Entry {
  definition: Definition | null;
  sightings: Sighting[];
  origin: Origin | null;
}

function knownCrates(definitions: readonly Definition[], { estimates, packages }: GenericsEvidence): KnownCrates {
  const fromSymbols = definitions.filter(({ mangling }) => mangling === 'v0').map(({ module }) => module[0]);
  const compiled = estimates.map(({ crate }) => crate);
  return {
    names: new Set([...STANDARD_CRATES, ...fromSymbols, ...compiled, ...(packages?.keys() ?? [])]),
    isComplete: fromSymbols.length > 0 || packages !== null,
  };
}

/** Rows without a symbol are summed across crates where defining crate, name and estimate all agree. */
function collectEntries(
  definitions: readonly Definition[],
  evidence: GenericsEvidence,
  { definitionOf }: Attachments,
): Entry[] {
  const entries = new Map<object, Entry>(
    definitions.map((definition) => [definition, { definition, sightings: [], origin: null }]),
  );
  const known = knownCrates(definitions, evidence);
  const sightings = evidence.estimates.flatMap((file) => file.rows.map((row) => ({ row, file })));
  const namesakes = new Map<string, Entry[]>();
  const pending: [Sighting, Origin, string][] = [];
  for (const sighting of sightings) {
    const { row, file } = sighting;
    const definition = definitionOf.get(row);
    const joined = definition && entries.get(definition);
    joined?.sightings.push(sighting);
    if (joined && evidence.estimates.length === 1) continue;
    const origin = originOf(row.name, file.crate, known);
    if (evidence.estimates.length === 1) {
      create(sighting, origin);
      continue;
    }
    const key = `${STANDARD_CRATES.has(origin.crate ?? '') ? 'std' : origin.crate} ${row.estimate} ${origin.localName}`;
    if (joined) index(key, joined);
    else if (origin.isLocal) index(key, create(sighting, origin));
    else pending.push([sighting, origin, key]);
  }
  for (const [sighting, origin, key] of pending) {
    const [only, ...others] = namesakes.get(key) ?? [];
    const isSameItem = only && others.length === 0 && !only.sightings.some(({ file }) => file === sighting.file);
    // An instance of that definition in this crate would have been joined by its symbol, had it been unambiguous.
    const isUnclaimed =
      isSameItem &&
      !only.definition?.instances.some(({ crate, copies }) => copies > 0 && crate === sighting.file.crate);
    if (isUnclaimed) only.sightings.push(sighting);
    else index(key, create(sighting, origin));
  }
  return [...entries.values()];

  function create(sighting: Sighting, origin: Origin): Entry {
    const entry = { definition: null, sightings: [sighting], origin };
    entries.set(sighting, entry);
    return entry;
  }

  function index(key: string, entry: Entry): void {
    const listed = namesakes.get(key);
    if (!listed) namesakes.set(key, [entry]);
    else if (listed.length === 1 && listed[0] !== entry) listed.push(entry);
  }
}

/** rustc's own spelling. Where crates differ, that of one which sees the item from outside, with its crate. */
function nameOf(set: RemarkSet, { definition, sightings }: Entry, crate: string | null): string {
  const sighting = sightings.find(({ file }) => file.crate !== crate) ?? sightings[0];
  return sighting?.row.name ?? nameFromInstances(set, definition as Definition);
}

function describeEntry(set: RemarkSet, entry: Entry, { counted }: Attachments, ownCrates: Set<string>): GenericItem {
  const { definition, sightings, origin } = entry;
  const instances = definition?.instances ?? [];
  const isRust = definition?.mangling !== 'c++';
  const unmangledCrate = definition?.mangling === 'unmangled-rust' ? sightings[0]?.file.crate : undefined;
  const crate = origin ? origin.crate : isRust ? (definition?.module[0] ?? unmangledCrate ?? null) : null;
  const name = nameOf(set, entry, crate);
  const estimated = sum(sightings, ({ row }) => row.copies);
  const totalEstimate = sum(sightings, ({ row }) => row.totalEstimate);
  const isOneEstimate = sightings.every(({ row }) => row.estimate === sightings[0].row.estimate);
  const lists = definition?.byCrate.size ? [...definition.byCrate.values()] : [instances];
  const uncounted = counted.has(instances) ? [] : lists.filter((list) => !counted.has(list)).flat();
  const copies = (estimated ?? 0) + (sum(uncounted, (one) => one.copies) ?? 0);
  // A function that is not generic has one symbol for all its copies, so only rustc knows their number.
  const identified =
    definition?.mangling === 'v0' && instances[0].crate === null ? copies : (sum(instances, (one) => one.copies) ?? 0);
  const distinct = definition ? distinctInstances(definition) : 0;
  const location = definition?.location ?? NO_LOCATION;
  const isInUserFile = sourceAt(set, location)?.owner === 'user';
  const own = crate === null ? isInUserFile : ownCrates.has(crate);
  const position = isInUserFile && !own && isRust && crate !== null ? null : positionOf(set, location);
  const holders = new Set(sightings.map(({ file }) => file.crate));
  for (const [first] of definition?.byCrate.values() ?? []) if (first.crate) holders.add(first.crate);
  return {
    name,
    crate,
    copies,
    estimate: isOneEstimate
      ? (sightings[0]?.row.estimate ?? null)
      : Math.round((totalEstimate ?? 0) / (estimated || 1)),
    totalEstimate,
    instructions: sum(instances, ({ instructions }) => instructions),
    irLines: sum(instances, ({ irLines }) => irLines),
    bytes: sum(instances, ({ bytes }) => bytes),
    file: position?.file ?? null,
    line: position?.line || null,
    instantiatedIn: [...holders].sort(compareText),
    repeats: identified - distinct,
    module: unmangledCrate ?? (definition ?? (origin as Origin)).module.join('::'),
    kind: kindOf(name),
    language: isRust ? 'rust' : 'c++',
    generic: definition
      ? definition.generic || (isRust && distinct > 1) || instances.some(({ name }) => name?.includes('::<'))
      : /\w(::)?<[^i]/.test(name) || sightings.some(({ row }) => row.copies > 1),
    own,
    variesInConstants:
      own &&
      variesInConstants(
        instances.filter(({ copies }) => copies > 0),
        ({ symbol, name }) => name ?? set.demangle(symbol),
      ),
    instances: instances.sort(
      (a, b) =>
        (b.instructions ?? 0) - (a.instructions ?? 0) ||
        (b.bytes ?? 0) - (a.bytes ?? 0) ||
        (b.irLines ?? 0) - (a.irLines ?? 0) ||
        compareText(a.symbol, b.symbol),
    ),
  };
}

/** The crates that hold a file of the user's, or that were compiled here and are not known to be dependencies. */
function findOwnCrates(set: RemarkSet, definitions: readonly Definition[], evidence: GenericsEvidence): Set<string> {
  const { estimates, packages } = evidence;
  const owners = new Map<string, SourceFile[]>();
  for (const { mangling, module, location } of definitions) {
    const source = sourceAt(set, location);
    if (source && mangling !== 'c++') append(owners, module[0], source);
  }
  const compiled = new Set(estimates.map(({ crate }) => crate));
  const members = [...(packages ?? [])].flatMap(([crate, role]) => (role === 'member' ? [crate] : []));
  const candidates = new Set([...owners.keys(), ...compiled, ...members]);
  return new Set(
    [...candidates].filter((crate) => {
      const sources = owners.get(crate)?.filter(({ owner }) => owner === 'user');
      if (!sources) return packages?.get(crate) !== 'dependency';
      // A dependency's relative paths can pass for the user's, but then not all of them exist.
      return sources.length > 0 && (compiled.has(crate) || sources.every(({ text }) => text !== 'missing'));
    }),
  );
}

function mergeDefinitions(definitions: readonly Definition[], { mergedInto, definitionOf }: Attachments): Definition[] {
  const standIn = (definition: Definition): Definition => {
    const next = mergedInto.get(definition);
    return next ? standIn(next) : definition;
  };
  for (const definition of mergedInto.keys()) {
    const { instances, byCrate } = standIn(definition);
    for (const instance of definition.instances) instances.push(instance);
    for (const [crate, list] of definition.byCrate) byCrate.set(`${crate} ${byCrate.size}`, list);
  }
  for (const [row, definition] of definitionOf) definitionOf.set(row, standIn(definition));
  return definitions.filter((definition) => !mergedInto.has(definition));
}

export function tabulateGenerics(set: Build, evidence: GenericsEvidence): Omit<GenericsTable, 'skipped'> {
  const functions = compiledFunctions(set, evidence);
  const { definitions, remainder } = groupByDefinition(set, functions);
  if (functions.padding) remainder.push({ ...PADDING, bytes: functions.padding });
  const counted = definitions.filter(({ instances }) => instances.some(({ copies }) => copies > 0));
  const attachments = attachEstimates(set, counted, evidence.estimates);
  for (const [legacy, v0] of unpairedDefinitions(set, definitions)) attachments.mergedInto.set(legacy, v0);
  const own = findOwnCrates(set, definitions, evidence);
  const items = collectEntries(mergeDefinitions(definitions, attachments), evidence, attachments).map((entry) =>
    describeEntry(set, entry, attachments, own),
  );
  return { items, remainder };
}
