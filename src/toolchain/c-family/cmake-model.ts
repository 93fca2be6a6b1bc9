import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** A target that compiles something. Its paths are absolute. */
export interface Target {
  name: string;
  /** The folders of its sources and of its build. */
  folders: string[];
  sources: string[];
  artifacts: string[];
}

/** What CMake's file API says of a configured tree. */
export interface CmakeModel {
  /** Named if the generator makes several. */
  configuration: string | null;
  targets: Target[];
  /** The files that the configure step read. Those of CMake itself are not `isOwn`. */
  inputs: { path: string; isOwn: boolean }[];
}

interface Reference {
  jsonFile: string;
}
interface Paths {
  source: string;
  build: string;
}
interface Index {
  cmake: { generator: { multiConfig: boolean } };
  reply: Record<string, Reference>;
}
interface CodeModel {
  paths: Paths;
  configurations: { name: string; targets?: Reference[] }[];
}
interface TargetReply {
  name: string;
  paths: Paths;
  sources?: { path: string; compileGroupIndex?: number }[];
  artifacts?: { path: string }[];
}

const QUERIES = ['codemodel-v2', 'cmakeFiles-v1'];
const PREFERRED = [/^release$/i, /^relwithdebinfo$/i, /^minsizerel$/i, /rel/i, /^(?!debug$)/i];

/** The configuration that is most likely to be the one that ships. */
export const shippedConfiguration = (names: readonly string[]): string =>
  PREFERRED.map((pattern) => names.find((name) => pattern.test(name))).find(Boolean) ?? names[0];

/** Has the next configure step of `folder` describe the project. */
export function askForModel(folder: string): void {
  const queries = join(folder, '.cmake/api/v1/query');
  mkdirSync(queries, { recursive: true });
  for (const name of QUERIES) writeFileSync(join(queries, name), '');
}

export function readModel(folder: string): CmakeModel {
  const replies = join(folder, '.cmake/api/v1/reply');
  const read = <T>({ jsonFile }: Reference): T => JSON.parse(readFileSync(join(replies, jsonFile), 'utf8'));
  const latest = readdirSync(replies)
    .filter((name) => name.startsWith('index-'))
    .sort()
    .at(-1);
  const { cmake, reply } = read<Index>({ jsonFile: latest ?? '' });
  const { paths, configurations } = read<CodeModel>(reply[QUERIES[0]]);
  const chosen = shippedConfiguration(configurations.map(({ name }) => name));
  const targets = (configurations.find(({ name }) => name === chosen)?.targets ?? []).map((reference): Target => {
    const { name, paths: own, sources = [], artifacts = [] } = read<TargetReply>(reference);
    return {
      name,
      folders: [resolve(paths.source, own.source), resolve(paths.build, own.build)],
      sources: sources.filter((source) => 'compileGroupIndex' in source).map(({ path }) => resolve(paths.source, path)),
      artifacts: artifacts.map(({ path }) => resolve(paths.build, path)),
    };
  });
  const { inputs } = read<{ inputs: { path: string; isCMake?: boolean; isGenerated?: boolean }[] }>(reply[QUERIES[1]]);
  return {
    configuration: cmake.generator.multiConfig ? chosen : null,
    targets: targets.filter(({ sources }) => sources.length > 0),
    inputs: inputs
      .filter(({ isGenerated }) => !isGenerated)
      .map(({ path, isCMake }) => ({ path: resolve(paths.source, path), isOwn: !isCMake })),
  };
}
