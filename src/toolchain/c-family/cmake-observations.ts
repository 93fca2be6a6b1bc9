import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { languageOf } from '../../model/source-file.ts';
import { pathWithin, realFile, realFolder } from '../../system/paths.ts';
import { readInLines } from '../../system/read-in-lines.ts';
import type { Glob, Looked } from '../capture/surroundings.ts';
import { digestOf, inputStamp } from '../capture/unit-cache.ts';
import type { PrivateCopy } from '../private-copy/private-copy.ts';
import type { CmakeModel } from './cmake-model.ts';

/** What a configure step looked at. CMake itself watches only the times of some of these files. */
export interface Observations {
  files: string[];
  /** Paths that it asked about. */
  tested: string[];
  globs: Glob[];
  /** A program can read anything. */
  runsPrograms: boolean;
}

const OBSERVING = /"cmd":"(file|execute_process|try_compile|try_run|if|elseif|include|aux_source_directory)"/i;
const READING = /^(READ|STRINGS|MD5|SHA\w+|SIZE|TIMESTAMP|COPY|COPY_FILE|INSTALL|ARCHIVE_EXTRACT)$/;
/** What `find_path`, `find_library` and `find_package` can come across. */
const FINDABLE = /\.(cmake|a|so|dylib|pc)$|\/CMakeLists\.txt$/;

/** Reads the trace of a configure step of `folder`, as `--trace-expand --trace-format=json-v1` writes it. */
export async function observe(
  trace: string,
  { inputs }: CmakeModel,
  source: string,
  folder: string,
): Promise<Observations> {
  const ownFiles = new Set(inputs.filter(({ isOwn }) => isOwn).map(({ path }) => path));
  const [files, tested] = [new Set(inputs.map(({ path }) => path)), new Set<string>()];
  const globs: Observations['globs'] = [];
  let runsPrograms = false;
  for await (const text of readInLines(trace)) {
    for (const line of text.split('\n').filter((line) => OBSERVING.test(line))) {
      const { cmd, args, file }: { cmd: string; args: string[]; file: string } = JSON.parse(line);
      const [command, words] = [cmd.toLowerCase(), args.flatMap((word) => word.split(';'))];
      const absolute = (word: string): string => resolve(dirname(file), word);
      if (command === 'file' ? READING.test(words[0]) : /^(execute|try)_/.test(command)) {
        for (const path of words.map(absolute)) if (realFile(path)) files.add(path);
      }
      if (
        command === 'file' &&
        words[0].startsWith('GLOB') &&
        (ownFiles.has(file) || words.some((word) => word.startsWith(source)))
      ) {
        for (const pattern of words.slice(2).filter((word) => /[*?[]/.test(word))) {
          // Outside a CMakeLists.txt, the folder that a relative pattern starts from is not known.
          const isPlaced = pattern.startsWith('/') || basename(file) === 'CMakeLists.txt';
          const isDeep = !isPlaced || words[0] === 'GLOB_RECURSE' || /[*?[].*\//.test(pattern);
          const start = isPlaced ? absolute(pattern.replace(/[^/]*[*?[].*/, '')) : source;
          globs.push({ folder: start, ending: pattern.replace(/.*[*?\]]/, ''), isDeep });
        }
      }
      if (!ownFiles.has(file)) continue;
      runsPrograms ||= command === 'execute_process';
      if (command === 'aux_source_directory') globs.push({ folder: absolute(words[0]), ending: '', isDeep: false });
      const asked = words.filter((_, i) => /^(EXISTS|IS_DIRECTORY)$/.test(words[i - 1]) || words[i + 1] === 'OPTIONAL');
      for (const word of asked) tested.add(absolute(word));
    }
  }
  const isOutside = (path: string): boolean => pathWithin(folder, path) === null;
  return {
    files: [...files].filter(isOutside),
    tested: [...tested].filter(isOutside),
    globs: [
      ...new Map(globs.filter((glob) => isOutside(glob.folder)).map((glob) => [JSON.stringify(glob), glob])).values(),
    ],
    runsPrograms,
  };
}

/** Changes when the configure step would see anything else. What builds have written in the copy does not count. */
export function stateOf(
  { files, tested, globs, runsPrograms }: Observations,
  copy: PrivateCopy,
  source: string,
): string {
  const isInCopy = (path: string): boolean => copy.pathOf(copy.originalOf(path)) !== copy.originalOf(path);
  // Editors and git keep files of their own there, which come and go.
  const isSignificant = (path: string): boolean => !/(^|\/)[.#]\w|~$/.test(pathWithin(source, path) ?? basename(path));
  const paths = copy.paths();
  const matches = ({ folder, ending, isDeep }: Observations['globs'][number]): string[] => {
    const start = `${copy.originalOf(folder)}/`;
    const names = isInCopy(folder)
      ? paths.filter((path) => path.startsWith(start) && isSignificant(path)).map((path) => path.slice(start.length))
      : realFolder(folder)
        ? readdirSync(folder, { recursive: isDeep, encoding: 'utf8' })
        : [];
    return names.filter((name) => name.endsWith(ending) && (isDeep || !name.includes('/')));
  };
  const isForPrograms = (path: string): boolean =>
    /\/\.git\/(HEAD|packed-refs|refs\/(heads|tags)\/.*)$/.test(path) || (isSignificant(path) && !languageOf(path));
  return digestOf(
    copy.generation,
    files.map((path) => (isInCopy(path) && copy.isGenerated(realFile(path) ?? path) ? 'generated' : inputStamp(path))),
    tested.map((path) => existsSync(copy.originalOf(path))),
    globs.map(matches),
    paths.filter((path) => (languageOf(path) || FINDABLE.test(path)) && isSignificant(path)),
    copy.files().filter(([path]) => /Presets\.json$/.test(path) || (runsPrograms && isForPrograms(path))),
  );
}

/** CMake and pkg-config read these by themselves. */
const SEARCH_PATHS = [
  'CMAKE_PREFIX_PATH',
  'CMAKE_INCLUDE_PATH',
  'CMAKE_LIBRARY_PATH',
  'PKG_CONFIG_PATH',
  'PKG_CONFIG_LIBDIR',
];
/** In a CMake file or a preset; or a package, for which `find_package` reads two. */
const READS_VARIABLE = /\b(?:ENV|p?env)\{(\w+)\}|\bENV\s+(\w+)|\b(?:find_package|FIND_PACKAGE)\s*\(\s*(\w+)/g;

/** The same by the user's own paths, with the variables that `ownFiles` mention. */
export function lookedAtIn(
  { files, tested, globs }: Observations,
  ownFiles: readonly string[],
  copy: PrivateCopy,
): Required<Omit<Looked, 'headers'>> {
  const texts = ownFiles
    .filter((path) => /\.(txt|cmake|json|in)$/.test(path) && realFile(path))
    .map((path) => readFileSync(path, 'latin1'));
  const mentioned = texts.flatMap((text) =>
    [...text.matchAll(READS_VARIABLE)].flatMap(([, braced, hinted, found]) =>
      found ? [`${found}_ROOT`, `${found.toUpperCase()}_ROOT`, `${found}_DIR`] : (braced ?? hinted),
    ),
  );
  return {
    variables: [...SEARCH_PATHS, ...mentioned],
    files: files.filter((path) => copy.originalOf(path) === path),
    tested: tested.map((path) => copy.originalOf(path)),
    globs: globs.map((glob) => ({ ...glob, folder: resolve(copy.originalOf(`${glob.folder}/`)) })),
  };
}
