import type { VNode } from 'preact';
import { ownershipOf } from '../../src/analysis/ownership.ts';
import { selectRows } from '../../src/analysis/select.ts';
import type { Selection } from '../../src/analysis/selection.ts';
import type { RemarkSet } from '../../src/model/build.ts';
import type { Ids, LocationId, Row, StringId } from '../../src/model/ids.ts';
import { memoById } from '../../src/model/memo.ts';
import { KINDS, type Kind } from '../../src/model/remark.ts';
import { BOOKKEEPING_PASSES, type Outcome, outcomeOf } from '../../src/model/report/report-index.ts';
import { UserError } from '../../src/model/user-error.ts';
import { fileNamed, hasProfile, index } from '../data/scripts.ts';
import { href, type Route, useRoute } from '../route.ts';
import { Choice, listIn, SearchBox, Switch, ToggleGroup } from '../ui/controls.tsx';
import type { Tone } from '../ui/parts.tsx';
import { searchableTexts, searchRemarks } from './search.ts';

export const OUTCOME_TONES: Record<Outcome, Tone> = { missed: 'bad', passed: 'good', analysis: 'info' };
export const toneOfKind = (kind: Kind): Tone => OUTCOME_TONES[outcomeOf(kind)];

export const KIND_LABELS: Record<Kind, string> = {
  passed: 'passed',
  missed: 'missed',
  analysis: 'analysis',
  'analysis-fp-commute': 'fp-commute',
  'analysis-aliasing': 'aliasing',
  failure: 'failure',
};

const exactly = (text?: string): string | undefined =>
  text === undefined ? undefined : `^${text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}$`;

export const remarksOfFunction = (symbol: string): string => href('remarks', { function: exactly(symbol) });

/** A glob or a file's whole name selects as `--file` does. Other text is looked for anywhere in the path. */
const isGlob = (text: string): boolean => fileNamed(text) !== undefined || /[*?]/.test(text);

/** The test for a file filter that is no glob; null for any other. */
export function pathTest(set: RemarkSet, text = ''): ((location: LocationId) => boolean) | null {
  if (text === '' || isGlob(text)) return null;
  const matches = memoById((path: StringId) => searchableTexts(set)(path).includes(text.toLowerCase()));
  return (location) => matches(set.remarks.pools.pathAt(location)) === 1;
}

/** The URL's filters in the command line's terms. */
export function selectionIn(params: Route['params']): Selection {
  const { kind, pass, name, file, hotness } = params;
  if (hotness && !/^\d+$/.test(hotness)) throw new UserError('The least hotness must be a whole number.');
  // Naming a pass or a remark asks for it, bookkeeping or not.
  const showsAll = [params.bookkeeping, pass, name].some((param) => param !== undefined);
  return {
    kinds: kind ? (listIn(kind) as Kind[]) : undefined,
    pass: exactly(pass),
    name: exactly(name),
    omit: showsAll ? undefined : BOOKKEEPING_PASSES,
    function: params.function,
    file: file && isGlob(file) ? file : undefined,
    minHotness: hotness ? BigInt(hotness) : undefined,
  };
}

/** What `select` gives, or why the filters cannot be used. */
export function attempt<T>(select: () => T, nothing: T): { found: T; problem?: string } {
  try {
    return { found: select() };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { found: nothing, problem: error.message.replace(/^--/, '') };
  }
}

export const REMARK_FILTERS = ['q', 'kind', 'pass', 'name', 'bookkeeping', 'function', 'file', 'hotness'];

export function filterRemarks(set: RemarkSet, params: Route['params']): Ids<Row> {
  const { rows } = selectRows(set, selectionIn(params));
  const isInFile = pathTest(set, params.file);
  const { userLocation } = ownershipOf(set);
  return searchRemarks(set, isInFile ? rows.filter((row) => isInFile(userLocation(row))) : rows, params.q ?? '');
}

const distinct = (texts: string[]): string[] => [...new Set(texts)].sort();

/** The filters on a remark's type, which the table and the source view share. */
export function TypeFilters(): VNode {
  const { pass } = useRoute().params;
  const kinds = KINDS.filter((kind) => index.types.some((type) => type.kind === kind));
  const names = index.types.filter((type) => pass === undefined || type.pass === pass).map(({ name }) => name);
  return (
    <>
      <ToggleGroup
        param="kind"
        options={kinds.map((kind) => ({ value: kind, label: KIND_LABELS[kind], tone: toneOfKind(kind) }))}
      />
      <Choice param="pass" label="Pass" options={distinct(index.types.map((type) => type.pass))} />
      <Choice param="name" label="Name" options={distinct(names)} />
      {index.types.some((type) => BOOKKEEPING_PASSES.includes(type.pass)) && (
        <Switch param="bookkeeping" title="Also show instruction mixes, size changes and frame layouts">
          bookkeeping
        </Switch>
      )}
    </>
  );
}

/** The filters on where a remark or finding is, and how hot. */
export const PlaceFilters = (): VNode => (
  <>
    <SearchBox param="function" placeholder="Function (regex)" hotkey={null} />
    <SearchBox param="file" placeholder="File" hotkey={null} />
    {hasProfile && <SearchBox param="hotness" placeholder="Least hotness" hotkey={null} size="narrow" />}
  </>
);
