import { TRACKED_KINDS } from '../../model/contents.ts';
import { groupBy } from '../../model/multimap.ts';
import { UserError } from '../../model/user-error.ts';
import type { Side } from '../diff/side.ts';
import { codeOf, isVerdict, NO_PLACE, type Site, standingOf } from '../diff/site.ts';
import { rustLegacyPath } from '../symbols/rust-legacy-path.ts';
import { compareText } from '../words.ts';

export const BASELINE_VERSION = 2;
const FORMAT = 'optlens-baseline';
const LOOPS = 'loops';
const CALL = 'call ';
/** Runs are expanded when read, so their sum is bounded. */
const MAX_SITES = 5_000_000;

export interface Baseline {
  version: number;
  /** Not known in version 1. */
  optimizer?: Side['optimizer'];
  sites: Site[];
}

const entryName = (site: Site): string => (site.topic === 'loop' ? LOOPS : CALL + site.subject);

/** Such as "not-vectorized [bounds-check panic]". A loop has brackets where its machine code was read. */
const outcomeOf = ({ verdict, contains }: Site): string => (contains ? `${verdict} [${contains.join(' ')}]` : verdict);

/** Such as "inlined x2: clamp(in[i])". */
function formatRuns(sites: Site[]): string[] {
  const runs: { site: Site; count: number }[] = [];
  for (const site of sites) {
    const last = runs.at(-1);
    if (last && outcomeOf(last.site) === outcomeOf(site) && codeOf(last.site) === codeOf(site)) last.count++;
    else runs.push({ site, count: 1 });
  }
  return runs.map(
    ({ site, count }) => `${outcomeOf(site)}${count > 1 ? ` x${count}` : ''}${codeOf(site) && `: ${codeOf(site)}`}`,
  );
}

/** An object with a member for each key of `sites`, sorted, and without those for which `valueFor` has nothing. */
function sortedObject<Value>(
  sites: Site[],
  keyOf: (site: Site) => string,
  valueFor: (sites: Site[]) => Value | null,
): Record<string, Value> | null {
  const groups = [...groupBy(sites, keyOf)].sort(([a], [b]) => compareText(a, b));
  const members = groups.map(([key, group]) => [key, valueFor(group)]).filter(([, value]) => value !== null);
  return members.length > 0 ? Object.fromEntries(members) : null;
}

/**
 * The verdict and code of each function's loops, and of its calls to each callee that is inlined somewhere in it, in
 * the order given. A list is written whole if any of it is selected, or a member that is left out could be taken for an
 * edit of another. Null if there is nothing to write.
 */
export function formatBaseline(
  sites: Site[],
  optimizer: Side['optimizer'],
  isSelected: (site: Site) => boolean = () => true,
): string | null {
  const isWorthKeeping = (site: Site): boolean => site.topic === 'loop' || standingOf(site.verdict) > 0;
  const entry = (group: Site[]): string[] | null =>
    group.some(isSelected) && group.some(isWorthKeeping) ? formatRuns(group) : null;
  const files = sortedObject(
    sites,
    (site) => site.file,
    (inFile) =>
      sortedObject(
        inFile,
        (site) => site.scope,
        (inScope) => sortedObject(inScope, entryName, entry),
      ),
  );
  return files && `${JSON.stringify({ format: FORMAT, version: BASELINE_VERSION, optimizer, files }, null, 2)}\n`;
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Whether optlens wrote this, even if a merge has since broken it. */
export const isBaseline = (text: string): boolean => text.includes(`"${FORMAT}"`);

export function refuseNewerBaseline(text: string, path: string): void {
  const version = Number(/"version"\s*:\s*(\d+)/.exec(text)?.[1]);
  if (version > BASELINE_VERSION) {
    throw new UserError(
      `the baseline ${path} has format version ${version}, which is newer than this optlens knows (${BASELINE_VERSION}). Upgrade optlens.`,
    );
  }
}

/** Version 1 kept the escapes of Rust's legacy symbols in its names. */
const upgradedName = (name: string): string => rustLegacyPath(name.split('::')).join('::');

export function parseBaseline(text: string, path: string): Baseline {
  refuseNewerBaseline(text, path);
  const damaged = (cause: string): UserError =>
    new UserError(`the baseline ${path} ${cause}. Restore it, or write it anew with --update.`);
  const members = (value: unknown, name: string): [string, unknown][] => {
    if (!isObject(value)) throw damaged(`has no object for ${name}`);
    return Object.entries(value);
  };
  let document: unknown;
  try {
    document = JSON.parse(text);
  } catch {
    throw damaged('is not valid JSON');
  }
  if (
    !isObject(document) ||
    document.format !== FORMAT ||
    (document.version !== 1 && document.version !== BASELINE_VERSION)
  ) {
    throw new UserError(`${path} is not an optlens baseline. Check --baseline.`);
  }

  const sites: Site[] = [];
  for (const [file, scopes] of members(document.files, '"files"')) {
    for (const [storedScope, entries] of members(scopes, file)) {
      const scope = upgradedName(storedScope);
      for (const [name, runs] of members(entries, scope)) {
        if (name !== LOOPS && !name.startsWith(CALL)) throw damaged(`has an unknown entry "${name}" in ${scope}`);
        const [topic, subject] =
          name === LOOPS ? (['loop', ''] as const) : (['call', upgradedName(name.slice(CALL.length))] as const);
        // Version 1 has a list's verdicts in one string, and no code.
        for (const run of Array.isArray(runs) ? runs.map(String) : String(runs).split(',')) {
          const [, verdict = '', kinds, count = '1', code] =
            /^([a-z-]+)(?: \[([a-z -]*)\])?(?: x([1-9]\d*))?(?:: (.+))?$/s.exec(run.trim()) ?? [];
          const readCode = code === undefined ? null : (): string => code;
          const contains = kinds === undefined ? null : TRACKED_KINDS.filter((kind) => kinds.split(' ').includes(kind));
          if (!isVerdict(verdict)) throw damaged(`has an unknown verdict "${run.trim()}" in ${scope}`);
          if (sites.length + Number(count) > MAX_SITES) throw damaged(`lists more than ${MAX_SITES} verdicts`);
          for (let i = 0; i < Number(count); i++) {
            sites.push({ index: sites.length, topic, verdict, contains, file, scope, subject, readCode, ...NO_PLACE });
          }
        }
      }
    }
  }
  if (sites.length === 0) throw damaged('lists nothing');
  const optimizer = (['gcc', 'llvm'] as const).find((name) => name === document.optimizer);
  return { version: document.version, optimizer, sites };
}
