// The filters on where a remark or finding is, and how hot. They select as the command line's flags do.
import type { VNode } from 'preact';
import type { Selection } from '../../src/analysis/selection.ts';
import { UserError } from '../../src/model/user-error.ts';
import { hasContent, hasProfile, index } from '../data/scripts.ts';
import type { Route } from '../route.ts';
import { SearchBox } from './controls.tsx';
import { escapeRegex } from './search.ts';

export const PLACE_FILTERS = ['function', 'file', 'hotness'];

/** A regex, or a name as it is shown: `operator[]`, or `vector<…>::push_back(…)`. */
function functionPattern(text: string): string {
  const asShown = escapeRegex(text).replaceAll('…', '.*');
  try {
    return `${asShown}|${new RegExp(text).source}`;
  } catch {
    return asShown;
  }
}

export function placeSelection({ function: name, file, hotness }: Route['params']): Selection {
  const digits = hotness?.replace(/[,_\s]/g, '');
  if (digits && !/^\d+$/.test(digits)) throw new UserError('The least hotness must be a whole number.');
  return {
    function: name && functionPattern(name),
    file: file?.trim() || undefined,
    minHotness: digits ? BigInt(digits) : undefined,
  };
}

/** What `select` gives, or why the filters cannot be used. */
export function attempt<T>(select: () => T, nothing: T): { found: T; problem?: string } {
  try {
    return { found: select() };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { found: nothing, problem: error.message };
  }
}

const MAX_SUGGESTIONS = 2000;
const fileNames = index.files
  .filter(hasContent)
  .slice(0, MAX_SUGGESTIONS)
  .map(({ name }) => name);

export const PlaceFilters = (): VNode => (
  <>
    <SearchBox param="function" placeholder="Function (regex)" hotkey={null} />
    <SearchBox param="file" placeholder="File or glob" hotkey={null} suggestions={fileNames} />
    {hasProfile && <SearchBox param="hotness" placeholder="Least hotness" hotkey={null} size="narrow" />}
  </>
);
