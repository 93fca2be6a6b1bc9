import { createRequire } from 'node:module';
import { type LocationId, NO_ARGUMENTS, NO_HOTNESS, NO_LOCATION, type StringId } from '../../model/ids.ts';
import type { Change } from '../../model/remark.ts';
import type { RemarkSink } from '../sink.ts';
import { MAX_POSITION, parseHotness } from './numbers.ts';
import { KIND_OF_TAG } from './tags.ts';

type Mapping = Record<string, unknown>;

class NotARemark extends Error {}

const isMapping = (value: unknown): value is Mapping =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

let yaml: typeof import('js-yaml') | undefined;

/** Reads one document from a writer other than LLVM's. Returns what is wrong with it, or null once it is added. */
export function readGeneralDocument(document: string, sink: RemarkSink): string | null {
  // PyYAML leaves out the first document's dashes.
  const [header, tag] = /^\uFEFF?(?:---\s+)?!(\w+)(?=\s)/.exec(document) ?? [];
  if (header === undefined) return 'not a remark record';
  const kind = KIND_OF_TAG.get(tag);
  if (!kind) return `unknown remark type !${tag}`;
  // Loaded here because compilers' own output never needs it.
  yaml ??= createRequire(import.meta.url)('js-yaml') as typeof import('js-yaml');
  try {
    const fields = yaml.load(document.slice(header.length), { schema: yaml.FAILSAFE_SCHEMA });
    if (!isMapping(fields)) return 'the record has no fields';
    const { pools } = sink;
    const type = pools.internType(kind, text(fields, 'Pass', sink), text(fields, 'Name', sink), change(fields));
    const args = Int32Array.from(argumentIds(fields.Args ?? [], sink));
    const list = pools.internArgumentList(args, args.length);
    sink.add(type, text(fields, 'Function', sink), location(fields, sink), list, hotness(fields, sink), NO_ARGUMENTS);
    return null;
  } catch (error) {
    if (error instanceof NotARemark) return error.message;
    if (error instanceof yaml.YAMLException) return `invalid YAML: ${error.reason}`;
    throw error;
  }
}

function text(mapping: Mapping, key: string, sink: RemarkSink): StringId {
  const value = mapping[key];
  if (typeof value !== 'string') throw new NotARemark(`${key} is ${value === undefined ? 'missing' : 'not text'}`);
  return sink.pools.strings.intern(value);
}

function location({ DebugLoc: place }: Mapping, sink: RemarkSink): LocationId {
  if (place === undefined) return NO_LOCATION;
  if (!isMapping(place)) throw new NotARemark('DebugLoc is not a mapping');
  const [line, column] = ['Line', 'Column'].map((key) => {
    const value = String(place[key]);
    if (!/^\d+$/.test(value) || Number(value) > MAX_POSITION) throw new NotARemark(`${key} is not a 32-bit number`);
    return Number(value);
  });
  return sink.pools.internLocation(sink.resolveFile(text(place, 'File', sink)), line, column);
}

function argumentIds(list: unknown, sink: RemarkSink): number[] {
  if (list === '') return [];
  if (!Array.isArray(list)) throw new NotARemark('Args is not a list');
  return list.map((argument: unknown) => {
    const keys = isMapping(argument) ? Object.keys(argument).filter((key) => key !== 'DebugLoc') : [];
    if (!isMapping(argument) || keys.length !== 1) throw new NotARemark('an argument must have one key');
    const { pools } = sink;
    return pools.internArgument(pools.strings.intern(keys[0]), text(argument, keys[0], sink), location(argument, sink));
  });
}

function hotness({ Hotness: value }: Mapping, sink: RemarkSink): typeof NO_HOTNESS {
  if (value === undefined) return NO_HOTNESS;
  const parsed = parseHotness(String(value));
  if (parsed === null) throw new NotARemark('Hotness is not an unsigned 64-bit number');
  return sink.pools.internHotness(parsed);
}

function change({ Added: added }: Mapping): Change {
  if (added === undefined) return null;
  return String(added).toLowerCase() === 'true' ? 'added' : 'removed';
}
