import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, resolve } from 'node:path';
import { memo } from '../../model/memo.ts';
import { isSystemError } from '../../system/system-error.ts';
import { digestOf } from '../capture/unit-cache.ts';
import { type CompileCommand, parseArguments } from './invocation.ts';

/**
 * A dependency file lists the headers that were found, and not the places where none was. A new file in such a place
 * shadows a header, or changes what `__has_include` says. This is what it takes to notice that.
 */
export interface HeaderSearch {
  /** Where the command's flags have the compiler look. It also looks beside each file that it reads. */
  folders: string[];
  /** The names that `__has_include` may have been asked about. */
  probed: string[];
}

export const SEARCH_VARIABLES = ['CPATH', 'C_INCLUDE_PATH', 'CPLUS_INCLUDE_PATH'];

const SEARCH_FLAG = /^(?:-Wp,)?(?:-I|-isystem|-iquote|-idirafter|--include-directory=)(.*)/;
/** Libraries wrap the operator in macros of their own, and pass it names that other macros stand for. */
const PROBE = /(?:has_include\w*\s*\(\s*|#\s*define\s+\w+\s+(?=<|"[^"\n]*\.h))[<"]([^>"\n]+)[>"]/gi;

/** What is in a build's files and folders, each read once. */
export class FileSurvey {
  readonly listing = memo((folder: string): Set<string> => {
    try {
      return new Set(readdirSync(folder));
    } catch (error) {
      if (isSystemError(error)) return new Set();
      throw error;
    }
  });

  readonly listingDigest = memo((folder: string): string => digestOf([...this.listing(folder)]));

  readonly content = memo((path: string): { digest: string; probed: string[] } => {
    if (!existsSync(path)) return { digest: '', probed: [] };
    const bytes = readFileSync(path);
    const probed = [...bytes.toString('latin1').matchAll(PROBE)].map(([, name]) =>
      Buffer.from(name, 'latin1').toString(),
    );
    return { digest: createHash('sha1').update(bytes).digest('base64').slice(0, 16), probed };
  });

  searchOf({ flags, directory, env }: CompileCommand, inputs: readonly string[]): HeaderSearch {
    const named = parseArguments(flags).flatMap(({ words: [flag, value] }) =>
      SEARCH_FLAG.test(flag) ? (value ?? flag.replace(SEARCH_FLAG, '$1')) : [],
    );
    const fromEnvironment = SEARCH_VARIABLES.flatMap(
      (name) => (env[name] ?? process.env[name])?.split(delimiter) ?? [],
    );
    const defined = flags.flatMap((flag) => /=[<"](.+)[>"]$/.exec(flag)?.[1] ?? []);
    return {
      folders: [...named, ...fromEnvironment, '/usr/local/include'].map((folder) => resolve(directory, folder)),
      probed: [...new Set([...defined, ...inputs.flatMap((path) => this.content(path).probed)])],
    };
  }

  /** Every file that an `#include` of these inputs could have meant, and the folders whose listings say so. */
  candidates({ folders, probed }: HeaderSearch, inputs: readonly string[]): { found: string[]; listed: string[] } {
    // How a header was spelled is not known, so each tail of its path counts.
    const tails = inputs.flatMap((path) => path.split('/').map((_, i, parts) => parts.slice(i + 1)));
    const names: NameTree = new Map();
    for (const parts of [...tails, ...probed.map((name) => name.split('/'))]) addName(names, parts);
    const [found, listed] = [new Set<string>(), new Set<string>()];
    const visit = (folder: string, tree: NameTree): void => {
      listed.add(folder);
      const listing = this.listing(folder);
      for (const [name, below] of tree) {
        if (name === '..') visit(dirname(folder), below);
        else if (!listing.has(name)) continue;
        else if (below.size === 0) found.add(`${folder}/${name}`);
        else visit(`${folder}/${name}`, below);
      }
    };
    for (const folder of new Set([...folders, ...inputs.map((path) => resolve(dirname(path)))])) visit(folder, names);
    return { found: [...found], listed: [...listed] };
  }
}

type NameTree = Map<string, NameTree>;

function addName(tree: NameTree, parts: readonly string[]): void {
  let node = tree;
  for (const part of parts) {
    if (part === '.' || part === '') continue;
    const below = node.get(part) ?? new Map();
    node.set(part, below);
    node = below;
  }
}
